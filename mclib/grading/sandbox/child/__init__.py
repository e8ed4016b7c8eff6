"""What runs inside the sandbox. It never imports nbgrader, and never reads the course."""
