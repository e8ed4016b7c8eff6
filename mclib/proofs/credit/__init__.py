"""Marks for a proof, by a scheme that its author wrote on model proofs.

The prover says which steps hold, and knows nothing of points. This layer recognises the scheme's milestones
among those steps, by their values at a few fixed points. It can never make a false step true.
"""
