"""How the notes put what happened while a notebook ran."""

from .options import Options


def is_doubtful(kind: str, detail: str) -> bool:
    """Points lost after this may be the machine's doing. It sends SIGKILL when it is short of memory."""
    return kind in ("path", "absent", "pool", "network", "module", "overtime") or "SIGKILL" in detail


def is_circumstantial(kind: str, detail: str) -> bool:
    """Other limits, or other installed packages, could give another result."""
    return is_doubtful(kind, detail) or kind in ("timeout", "memory", "disk", "files", "processes", "judge")


def describe(kind: str, detail: str, options: Options) -> str:
    """The end of a sentence that starts with the cell's name."""
    limits = options.sandbox
    quoted = f" (`{detail.replace('`', ' ')}`)" if detail else ""
    return {
        "timeout": f"ran past the time limit of {options.timeout:g} s, and was stopped",
        "overtime": "could not be run, because the notebook had used up its total time",
        "ended": f"ended or crashed Python ({detail}); the other cells were run without it",
        "exit": "called `exit()`, and stopped there; the other cells were run",
        "memory": f"ran out of memory (the limit is {limits.memory_mb} MB), and was stopped",
        "disk": f"wrote more than {limits.disk_mb} MB to disk, and was stopped",
        "files": f"made more than {limits.files} files, and was stopped",
        "processes": f"ran more than {limits.processes} processes, and was stopped",
        "output": "gave too much output, which was cut",
        "input": "called `input()`, which fails because nobody can answer during grading",
        "install": f"tried to install a package{quoted}, which was not done",
        "command": f"has a shell command{quoted}, which was not run",
        "path": f"used a path outside the submission's folder{quoted}, which was refused",
        "absent": f"looked for a file that is not there{quoted}",
        "pool": "uses `multiprocessing`, which works only where the sheet itself uses it",
        "network": "tried to use the network or another part of the system, which was refused",
        "module": f"imports a module that could not be found{quoted}",
        "judge": f"could not be judged, because the check itself failed{quoted}",
    }[kind]
