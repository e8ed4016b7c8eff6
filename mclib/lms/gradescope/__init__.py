"""Gradescope: `autograder` writes the zip, and `run` is what its `run_autograder` starts."""
