"""The floor under any grader: the CPU seconds that a class's cells take by themselves.

    python benchmarks/grading_floor.py NOTEBOOK...

The first notebook is run once to warm this process. Each is then run in a fork, with no confinement,
judge, gradebook or feedback, so use it on the benchmark's synthetic notebooks only.
"""

import gc
import json
import os
import sys
from pathlib import Path

os.environ.update(MPLBACKEND="module://matplotlib_inline.backend_inline", OPENBLAS_NUM_THREADS="1")

from mclib.grading.sandbox.child.shell import make_shell


def run(path: str) -> None:
    for cell in json.loads(Path(path).read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            shell.execute("".join(cell["source"]))


if __name__ == "__main__":
    report = os.dup(1)
    shell = make_shell()
    shell.attach()
    run(sys.argv[1])
    shell.reset()
    if "sympy" in sys.modules:  # or every student would find the first one's results remembered
        sys.modules["sympy"].core.cache.clear_cache()
    gc.freeze()
    seconds = 0.0
    for path in sys.argv[1:]:
        if (pid := os.fork()) == 0:
            run(path)
            os._exit(0)
        usage = os.wait4(pid, 0)[2]
        seconds += usage.ru_utime + usage.ru_stime
    os.write(report, f"{seconds}\n".encode())
