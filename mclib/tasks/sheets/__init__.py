"""The tasks of the five sheets: their visible cases and the mistakes that they recognise.

Notebooks that were handed out name the tasks and `softmax.digits_case`, so those stay. The rest is internal.
"""
