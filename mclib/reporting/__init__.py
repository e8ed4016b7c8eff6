"""The pages that grading leaves: each student's feedback, and the instructor's report. None has a script."""
