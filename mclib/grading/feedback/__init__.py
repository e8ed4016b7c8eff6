"""The page that a student gets back for each notebook."""

from .writer import refresh_feedback

__all__ = ["refresh_feedback"]
