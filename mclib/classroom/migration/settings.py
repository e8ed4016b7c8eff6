"""Mend an `nbgrader_config.py` that imports `mclib.grading.stubs`, as releases 1.0 and 1.1 wrote it."""

from pathlib import Path

from mclib.files.writing import write_whole

_BEFORE, _NOW = b"mclib.grading.stubs", b"mclib.authoring.release_steps"
_FEEDBACK = b"""

# nbgrader's own feedback pages would show students the hidden tests, and their errors.
from mclib.authoring.release_steps import FEEDBACK_STEPS

c.GenerateFeedback.preprocessors = FEEDBACK_STEPS
"""


def mend_settings(path: Path) -> None:
    """Rewrite the import, and add the feedback's steps if they are lacking. All else stays byte for byte."""
    text = path.read_bytes()
    if _BEFORE in text:
        has_feedback = any(
            line.lstrip().startswith(b"c.GenerateFeedback.preprocessors") for line in text.splitlines()
        )
        write_whole(path.resolve(), text.replace(_BEFORE, _NOW) + (b"" if has_feedback else _FEEDBACK))
