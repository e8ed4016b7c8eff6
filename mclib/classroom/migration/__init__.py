"""One-way steps that bring a stored class to today's form. If one is killed, the next run finishes it.

`settings` runs before the class's configuration is read, and the others after it.
"""
