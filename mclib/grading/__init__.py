"""Grading a class: repair, run, judge, record, feedback.

This file imports nothing, because the process that runs students' code imports it too.
`mclib.grading.grader.grade` grades a sheet, and `mclib.grading.results` reads how it went.
"""
