"""`mclib grade` beside `nbgrader autograde` and `generate_feedback`, on two copies of one class.

python benchmarks/grading.py                             # 100 students, a general assignment
python benchmarks/grading.py --sheet 03-losses
python benchmarks/grading.py --students 100 1000 --no-stock    # time and memory against class size
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from grading_classes import GENERAL, make_class
from measuring import Cost, environment, measure

SCORES = """
    SELECT submitted_assignment.student_id, base_cell.name, grade.auto_score FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


def scores(folder: Path) -> set[tuple]:
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        return set(database.execute(SCORES))


def floor(folder: Path) -> float:
    notebooks = sorted(map(str, folder.glob("autograded/*/*/*.ipynb")))
    script = str(Path(__file__).with_name("grading_floor.py"))
    return float(subprocess.check_output([sys.executable, script, *notebooks], cwd=folder))


def compare(scratch: Path, students: int, options: argparse.Namespace) -> None:
    def show(name: str, cost: Cost) -> None:
        each = cost.cpu / students
        print(f"{name:24}{cost.wall:9.1f}{cost.cpu:9.1f}{each:15.3f}{cost.megabytes:9.0f}", flush=True)

    ours, theirs = scratch / "ours", scratch / "stock"
    wishes = ["--sheet", options.sheet, "--students", str(students), *["--own-proofs"] * options.own_proofs]
    subprocess.run([sys.executable, __file__, "--make", ours, *wishes], check=True)
    if options.stock:
        shutil.copytree(ours, theirs)
    print(f"\n{options.sheet}, {students} students, {options.jobs} jobs")
    print(f"{'':24}{'wall s':>9}{'CPU s':>9}{'CPU s/student':>15}{'peak MB':>9}")
    command = ["mclib.cli", "grade", options.sheet, "--jobs", str(options.jobs)]
    cost = measure(ours, command)
    show("mclib grade", cost)
    show("  again, nothing changed", measure(ours, command))
    if options.floor:
        seconds = floor(ours)
        print(f"{'the cells alone':24}{'':9}{seconds:9.1f}{seconds / students:15.3f}", flush=True)
    if options.stock:
        stock = measure(
            theirs, *(["nbgrader", step, options.sheet] for step in ("autograde", "generate_feedback"))
        )
        show("stock nbgrader", stock)
        print(f"{stock.wall / cost.wall:.1f} times less wall time, {stock.cpu / cost.cpu:.1f} times less CPU")
        print(f"{len(scores(ours) - scores(theirs))} of {len(scores(ours))} cell scores differ from stock's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sheet", default=GENERAL, help="general, or a sheet of the course")
    parser.add_argument("--students", type=int, nargs="+", default=[100])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--stock", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--floor", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--own-proofs", action="store_true", help="no two proofs have the same text")
    parser.add_argument("--make", type=Path, metavar="DIR", help="only make the class, in DIR")
    options = parser.parse_args()
    os.environ.update(environment())
    if options.make:
        make_class(options.make, options.sheet, options.students[0], options.own_proofs)
        return
    for students in options.students:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch), students, options)


if __name__ == "__main__":
    main()
