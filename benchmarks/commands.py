"""An instructor's commands on a small and on a large class, side by side.

python benchmarks/commands.py            # init, and the commands on graded classes of 200 and 2,000
python benchmarks/commands.py --demo     # the demo, with an empty cache

The graded classes take minutes to make, so they are kept in `_build/classes/`. Each run works on a copy.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from grading_classes import LIGHT
from measuring import PYTHON, ROOT, Cost, environment, measure

STUDENT = "synthetic-0001"
REPEATS = 3
# The floor under every command. mclib keeps this slow and needless package out in the same way.
IMPORT = ["timeit", "-n1", "-r1", "import sys; sys.modules['rfc3987_syntax'] = None; import nbgrader"]


def graded_class(students: int) -> Path:
    folder = ROOT / "_build" / "classes" / str(students)
    if not folder.exists():
        shutil.rmtree(draft := folder.with_name("draft"), ignore_errors=True)
        make = [Path(__file__).with_name("grading.py"), "--make", draft, "--sheet", LIGHT]
        subprocess.run([PYTHON, *make, "--students", str(students)], env=environment(), check=True)
        run(draft, "grade")
        draft.rename(folder)
    return folder


def run(folder: Path, command: str, *options: str) -> Cost:
    return measure(folder, ["mclib.cli", command, LIGHT, *options])


def first_report(folder: Path, turn: int) -> Cost:
    shutil.rmtree(folder / "reports", ignore_errors=True)
    return run(folder, "report")


CASES: dict[str, Callable[[Path, int], Cost]] = {
    "report, the first": first_report,
    "report, again": lambda folder, _: run(folder, "report"),
    "export": lambda folder, _: run(folder, "export", "--to", "csv", "--out", "upload"),
    "grade, no change": lambda folder, _: run(folder, "grade"),
    "review of one": lambda folder, turn: run(
        folder, "review", STUDENT, "--task", "fit", "--points", f"1.{turn}"
    ),
}


def compare(scratch: Path, sizes: list[int]) -> None:
    """Print each command's least CPU time on both classes, which take turns."""
    folders = [shutil.copytree(graded_class(size), scratch / str(size)) for size in sizes]
    print(f"\n{'CPU s, by students':24}{sizes[0]:8}{sizes[1]:8}   ratio  peak MB")
    for title, cost_of in CASES.items():
        turns = [[cost_of(folder, turn) for folder in folders] for turn in range(REPEATS)]
        small, large = (min(costs, key=lambda cost: cost.cpu) for costs in zip(*turns, strict=True))
        ratio = large.cpu / small.cpu
        print(f"{title:24}{small.cpu:8.2f}{large.cpu:8.2f}{ratio:8.2f}{large.megabytes:9.0f}", flush=True)


def show(title: str, cost: Cost) -> None:
    print(f"{title}: {cost.wall:.2f} s, {cost.cpu:.2f} CPU s, {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, nargs=2, default=[200, 2000], metavar=("FEW", "MANY"))
    parser.add_argument("--demo", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["MCLIB_CACHE"] = str(scratch / "cache")
        if options.demo:
            show("demo", measure(scratch, ["mclib.cli", "demo", "demo"]))
            return
        show("import nbgrader, alone", measure(scratch, IMPORT))
        show("init", measure(scratch, ["mclib.cli", "init", "class"]))
        compare(scratch, options.students)


if __name__ == "__main__":
    main()
