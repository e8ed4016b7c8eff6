"""Task types, and the tasks of the course."""
