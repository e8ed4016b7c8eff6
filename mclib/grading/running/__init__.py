"""Running a notebook's cells in a confined process, and our tasks' checks in a second one.

In the grader: `settings`, `libraries`, `readable`, `launcher`, `process`, `session` and `reports`.
In the processes it starts: `server`, `warm`, `worker`, `shell`, `capture`, `confine`, `syscalls` and `guard`.
Both sides use `wire`. The second group must never import nbgrader or read the course.
"""
