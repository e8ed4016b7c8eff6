"""The tasks of the five sheets: their visible cases and the mistakes that they recognise."""
