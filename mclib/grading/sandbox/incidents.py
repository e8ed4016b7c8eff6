"""What can happen to a cell besides a plain error, and whose doing each is."""

from enum import Enum, auto


class Cause(Enum):
    CODE = auto()  # the student's own
    LIMIT = auto()  # the student's own, but another limit could give another result
    ENVIRONMENT = auto()  # it may well work on the student's computer
    MACHINE = auto()  # ours, and perhaps passing: the result is never kept


class Incident(Enum):
    """`wording` ends a sentence that starts with the cell's name. `error` is shown if we stopped the cell."""

    EXIT = Cause.CODE, "called `exit()`, and stopped there; the other cells were run"
    OUTPUT = Cause.CODE, "gave too much output, which was cut"
    INPUT = Cause.CODE, "called `input()`, which fails because nobody can answer during grading"
    INSTALL = Cause.CODE, "tried to install a package{detail}, which was not done"
    COMMAND = Cause.CODE, "has a shell command{detail}, which was not run"
    WILDCARD = Cause.CODE, "met an object that is equal to everything, so it proves nothing"
    ENDED = Cause.CODE, "ended or crashed Python{detail}; the other cells were run without it", "ProcessEnded"
    TIMEOUT = Cause.LIMIT, "ran past the time limit of {timeout:g} s, and was stopped", "CellTimeoutError"
    MEMORY = (
        Cause.LIMIT,
        "ran out of memory (the limit is {limits.memory_mb} MB), and was stopped",
        "MemoryError",
    )
    DISK = Cause.LIMIT, "wrote more than {limits.disk_mb} MB to disk, and was stopped", "LimitError"
    FILES = Cause.LIMIT, "made more than {limits.files} files, and was stopped", "LimitError"
    PROCESSES = Cause.LIMIT, "ran more than {limits.processes} processes, and was stopped", "LimitError"
    OVERTIME = (
        Cause.ENVIRONMENT,
        "was not run, as the notebook had used up its total time",
        "CellTimeoutError",
    )
    PATH = Cause.ENVIRONMENT, "used a path outside the submission's folder{detail}, which was refused"
    ABSENT = Cause.ENVIRONMENT, "looked for a file that is not there{detail}"
    POOL = Cause.ENVIRONMENT, "uses `multiprocessing`, which works only where the sheet itself uses it"
    NETWORK = Cause.ENVIRONMENT, "tried to use the network or another part of the system, which was refused"
    MODULE = Cause.ENVIRONMENT, "imports a module that could not be found{detail}"
    KERNEL = Cause.ENVIRONMENT, "uses a feature of Jupyter that the grader does not have{detail}"
    VERSION = (
        Cause.ENVIRONMENT,
        "failed{detail}, perhaps only because the grader has another version of Python",
    )
    WASM = Cause.ENVIRONMENT, "failed{detail}, perhaps only because it was run in WebAssembly"
    SYSTEM = Cause.MACHINE, "met a fault of the grading computer{detail}"
    BUSY = Cause.MACHINE, "was stopped early, as the grading computer was short of time", "CellTimeoutError"
    KILLED = Cause.MACHINE, "was ended by the grading computer, which may have been short of memory", "Killed"
    JUDGE = Cause.MACHINE, "could not be judged, because the check itself failed{detail}"

    def __init__(self, cause: Cause, wording: str, error: str = "") -> None:
        self.cause, self.wording, self.error = cause, wording, error

    def may_be_ours(self, is_native: bool) -> bool:
        """Whether the same code might have run elsewhere. WebAssembly is slow, and has a small stack."""
        is_cramped = not is_native and (self.cause is Cause.LIMIT or self is Incident.ENDED)
        return is_cramped or self.cause in (Cause.ENVIRONMENT, Cause.MACHINE)

    @property
    def stopped(self) -> str:
        """What the cell's error says. It names no limit, since a check may pass it on."""
        return {
            Cause.CODE: "the code ended Python itself",
            Cause.LIMIT: f"the code passed the grader's limit ({self.name.lower()}), and was stopped",
        }.get(self.cause, f"the code {self.wording}")
