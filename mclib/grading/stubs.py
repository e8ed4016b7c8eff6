"""The `nbgrader_config.py` of every class folder imports `RELEASE_STEPS` from here, so this name stays."""

from mclib.authoring.release_steps import RELEASE_STEPS

__all__ = ["RELEASE_STEPS"]
