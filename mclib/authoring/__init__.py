"""From what an author writes to what students get: tasks, their cells and checks, and the student wheel.

Start reading at `task.Task`, and then at `preparing.prepare`.
"""
