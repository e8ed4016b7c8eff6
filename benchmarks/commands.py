"""An instructor's commands, now and in release 1.0.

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
from measuring import PYTHON, ROOT, Cost, environment, measure, released_python

STUDENT = "synthetic-0100"
# The floor under every command. mclib keeps this slow and needless package out in the same way.
IMPORT = ["timeit", "-n1", "-r1", "import sys; sys.modules['rfc3987_syntax'] = None; import nbgrader"]
Side = tuple[str, Path]  # a name, and its Python


def graded_class(side: Side, students: int) -> Path:
    folder = ROOT / "_build" / "classes" / f"{side[0]}-{students}"
    if not folder.exists():
        shutil.rmtree(draft := folder.with_name("draft"), ignore_errors=True)
        make = [Path(__file__).with_name("grading.py"), "--make", draft, "--sheet", LIGHT]
        subprocess.run([PYTHON, *make, "--students", str(students)], env=environment(), check=True)
        measure(draft, ["mclib.cli", "grade", LIGHT], python=side[1])
        draft.rename(folder)
    return folder


def compare(title: str, sides: list[Side], cost_of: Callable[[Side, int], Cost], repeats: int = 3) -> None:
    """The sides take turns, and each is shown at its best."""
    runs = [[cost_of(side, number) for side in sides] for number in range(repeats)]
    then, now = (min(costs, key=lambda cost: cost.wall) for costs in zip(*runs, strict=True))
    wall = f"{then.wall:8.2f}{now.wall:8.2f}{now.wall / then.wall:8.2f}"
    cpu = f"{then.cpu:8.2f}{now.cpu:8.2f}{now.cpu / then.cpu:8.2f}"
    print(f"{title:30}{wall}{cpu}{now.megabytes:9.0f}", flush=True)


def on_a_class(sides: list[Side], students: int, scratch: Path) -> None:
    copies = {side: scratch / f"{side[0]}-{students}" for side in sides}
    for side, copy in copies.items():
        shutil.copytree(graded_class(side, students), copy)

    def run(side: Side, command: str, *options: str) -> Cost:
        return measure(copies[side], ["mclib.cli", command, LIGHT, *options], python=side[1])

    def first_report(side: Side, number: int) -> Cost:
        shutil.rmtree(copies[side] / "reports", ignore_errors=True)
        return run(side, "report")

    cases = {
        "report, the first": first_report,
        "report, again": lambda side, _: run(side, "report"),
        "export": lambda side, _: run(side, "export", "--to", "csv", "--out", "upload"),
        "grade, no change": lambda side, _: run(side, "grade"),
        "review of one": lambda side, n: run(side, "review", STUDENT, "--task", "fit", "--points", f"1.{n}"),
    }
    for title, cost_of in cases.items():
        compare(f"{students:>5}: {title}", sides, cost_of, repeats=3 if students < 1000 else 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, nargs="*", default=[200, 2000])
    parser.add_argument("--demo", action="store_true")
    options = parser.parse_args()
    sides = [("release-1.0", released_python()), ("now", PYTHON)]
    print(f"{'':30}{'wall s':^24}{'CPU s':^24}\n{'':30}" + "     1.0     now   ratio" * 2 + "  peak MB")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        def afresh(command: str) -> Callable[[Side, int], Cost]:
            def cost_of(side: Side, number: int) -> Cost:
                os.environ["MCLIB_CACHE"] = str(scratch / f"cache-{side[0]}")
                return measure(scratch, ["mclib.cli", command, f"{side[0]}-{number}"], python=side[1])

            return cost_of

        if options.demo:
            compare("demo", sides, afresh("demo"), repeats=1)
            return
        compare("import nbgrader, alone", sides, lambda side, _: measure(scratch, IMPORT, python=side[1]))
        compare("init", sides, afresh("init"))
        for students in options.students:
            on_a_class(sides, students, scratch)


if __name__ == "__main__":
    main()
