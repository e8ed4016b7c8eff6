"""The CPU time of a proof, now and in release 1.0. The two checkers take turns, proof by proof.

python benchmarks/proof_times.py             # the attempts that release 1.0 was developed on
python benchmarks/proof_times.py FOLDER      # a folder as for proofs.py
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from measuring import PYTHON, environment, released, released_python
from proofs import from_folder, from_tests

# Imports are not counted. Only some proofs need SymPy, and the first of them would pay for it.
TIMER = """
import json, sys, time
import sympy
from mclib.proofs import check
for line in sys.stdin:
    problem, proof = json.loads(line)
    start = time.process_time()
    check(problem, proof)
    print(time.process_time() - start, flush=True)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    folder = parser.parse_args().folder
    attempts = from_folder(folder) if folder else from_tests(released())
    with ExitStack() as stack:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tempfile.gettempdir()}
        timers = {
            name: stack.enter_context(
                subprocess.Popen([python, "-c", TIMER], env=environment(python), text=True, **options)
            )
            for name, python in {"release 1.0": released_python(), "now": PYTHON}.items()
        }
        seconds = {name: [] for name in timers}
        for attempt in attempts:
            for name, timer in timers.items():
                print(json.dumps([attempt["problem"], attempt["proof"]]), file=timer.stdin, flush=True)
                seconds[name].append(float(timer.stdout.readline() or sys.exit(f"{name} stopped")))
    print(f"{f'{len(attempts)} proofs, CPU s':24}{'median':>9}{'slowest':>9}{'all':>9}")
    rows = {name: [of(each) for of in (statistics.median, max, sum)] for name, each in seconds.items()}
    rows["ratio"] = [now / then for then, now in zip(*rows.values(), strict=True)]
    for name, row in rows.items():
        print(f"{name:24}" + "".join(f"{figure:9.3f}" for figure in row))
    slowest = max(zip(seconds["now"], (attempt["id"] for attempt in attempts), strict=True))[1]
    print(f"The slowest now is {slowest}.")


if __name__ == "__main__":
    main()
