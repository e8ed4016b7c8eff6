"""How much of the argument is on the page.

The kernel says whether a step holds. This layer only chooses what the prover may lean on and puts a value on
the outcome, so it can lower a mark but never make a false step true. It knows no model proof: it measures the
student's steps against the goal.
"""
