"""Grading a class on one sheet: find and repair each submission, run it confined, score it and record that.

This file imports nothing, because the process that runs students' code imports it too.
Start reading at `grader.grade`.
"""
