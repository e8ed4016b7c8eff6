"""A class folder and all that it remembers: who is in it, deadlines, marks, and each student's result.

Nothing here runs a notebook. `results` derives every status when it is read, and `review` records what a
person decides. `records` lists all that the sidecar stores.
"""
