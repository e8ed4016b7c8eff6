"""The tasks of release 1.0.0, which the sheets of its classes name. They must go on marking as they did.

Today's tasks are in `solutions/`, and their checks travel in the sheets themselves.
"""
