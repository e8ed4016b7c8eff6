"""The `nbgrader_config.py` of every class folder imports `RELEASE_STEPS` from here, so this name stays."""

from mclib.course.release_steps import RELEASE_STEPS

__all__ = ["RELEASE_STEPS"]
