"""Running a notebook's cells in a confined process, and our tasks' checks in a second one.

`host` is the grader's side, and `child` runs in the processes that it starts. Both use the rest.
"""
