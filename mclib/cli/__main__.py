"""`python -m mclib.cli` is `mclib`, for a shell whose PATH lacks it."""

from mclib.cli import main

main()
