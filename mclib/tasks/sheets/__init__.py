"""The tasks of the sheets: their visible cases and the mistakes that they recognise.

Notebooks that were handed out name the tasks and the functions that make their cases, such as
`softmax.digits_case`, so those stay. The rest is internal.
"""
