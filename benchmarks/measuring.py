"""What the benchmarks share: the cost of a command.

CPU time is that of the command and all its descendants; memory is the peak of the largest process.
Runs on Linux and macOS.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = Path(sys.executable)


@dataclass
class Cost:
    wall: float = 0.0
    cpu: float = 0.0
    megabytes: float = 0.0


def environment() -> dict[str, str]:
    """The same conditions for both sides of a comparison."""
    variables = os.environ | {
        # nbgrader finds `alembic`, and Jupyter its kernel, on the path.
        "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
        "OPENBLAS_NUM_THREADS": "1",  # mclib does this for itself; it is only fair to stock nbgrader
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    return variables


def measure(folder: Path, *commands: list[str]) -> Cost:
    """Run `python -m COMMAND` in the folder for each command, and add up the costs."""
    cost = Cost()
    for command in commands:
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            child = subprocess.Popen(
                [PYTHON, "-m", *command], cwd=folder, env=environment(), stdout=log, stderr=log
            )
            _, child.returncode, usage = os.wait4(child.pid, 0)
            cost.wall += time.perf_counter() - started
            if child.returncode:
                log.seek(0)
                sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()[-3000:]}")
        cost.cpu += usage.ru_utime + usage.ru_stime
        cost.megabytes = max(cost.megabytes, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return cost
