"""What the checker refuses to read, and how it counts its work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_CHARACTERS = 50_000
MAX_STEPS = 200
MAX_NESTING = 40
MAX_DEPTH = 100  # of an expression with its definitions unfolded
MAX_DIGITS = 200
MAX_EXPONENT = 1_000_000
MAX_BITS = 100_000  # of a number that arithmetic produces
MAX_FREE_INDICES = 6
MAX_READINGS = 40  # that are tried, of one side of a relation

# Work is counted in units of about one operation on a term, so a verdict does not depend on the machine.
STEP_WORK = 400_000
PROOF_WORK = 2_000_000
FINGERPRINT_WORK = 1_000_000
SAMPLE_WORK = 40_000
REFUTER_STEP_WORK = 160_000
REFUTER_WORK = 1_500_000
BACKSTOP_SECONDS = 300


class Invalid(Exception):
    """The text is not a problem or a proof. `line` counts from 1."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line


class Refusal(Invalid):
    """The text could be read, but breaks a rule."""


class Misfit(Invalid):
    """The shapes of two vectors or matrices do not fit."""


class TooLong(Invalid):
    """A proof has too many steps for any of it to be checked."""


class OutOfWork(Exception):
    """The work allowed is used up, or an object grew too large."""


class Budget:
    """Units of work for a whole proof, handed out a step at a time."""

    def __init__(self, total: int, per_step: int) -> None:
        self.total = total
        self.per_step = per_step
        self.used = 0
        self._deadline = time.monotonic() + BACKSTOP_SECONDS
        self.next_step()

    def next_step(self) -> None:
        in_time = time.monotonic() < self._deadline
        self._stop = min(self.total, self.used + self.per_step) if in_time else 0

    def attempt(self, *failures: type[Exception]) -> suppress:
        """Make a block the next step, which is abandoned if its work runs out or it raises `failures`."""
        self.next_step()
        return suppress(OutOfWork, *failures)

    @contextmanager
    def portion(self, units: int, *failures: type[Exception]) -> Iterator[None]:
        """Abandon the block once it has used `units`, so that one strategy cannot starve the next."""
        stop, self._stop = self._stop, min(self._stop, self.used + units)
        try:
            with suppress(*failures):
                yield
        except OutOfWork:
            if self.used > stop:
                raise
        finally:
            self._stop = stop

    def spend(self, units: int = 1) -> None:
        self.used += units
        if self.used > self._stop:
            raise OutOfWork
