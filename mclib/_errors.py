"""The error that commands show without a traceback."""


class CourseError(Exception):
    """Something the user can put right. The message names the cause and says what to do."""
