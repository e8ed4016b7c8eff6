"""The commands that make and try out sheets: `init`, `release`, `update`, `gradescope` and `score`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import typer

from mclib._errors import CourseError
from mclib.cli._printing import fields_of, notes, out_of, say, section, tell
from mclib.cli._shared import COURSE, SHEET, UNCONFINED, YES, argument, flag, open_class, option
from mclib.files.trees import list_files
from mclib.files.writing import write_whole


def init(
    folder: Path = argument("DIR", "Where to make the class folder."),
    book_url: str | None = option("URL", "Where you publish the site, so that sheets link to it."),
) -> None:
    """Make a class folder: an nbgrader course with the sheets."""
    from mclib.grading import new_class

    names = new_class.init(folder, book_url)
    print(f"Made the class folder {folder}, with the sheets {', '.join(names)}.")
    handout, source = folder / "release" / names[0], folder / "source"
    print(f"Hand out {handout}. Keep {source} private: it has the solutions.")


def release(
    sheet: str = SHEET,
    instructor: str | None = option("NAME", "Your name, for the sheet. The class remembers it."),
    timeout: float | None = option("SECONDS", "The time limit of a cell, as for grade."),
    course: Path = COURSE,
) -> None:
    """Bring a sheet's text up to date, test it, search it for secrets, and fill release/."""
    from mclib.grading import release as releasing
    from mclib.grading.updating import corrections_are_waiting

    classroom = open_class(course)
    done = releasing.release(classroom, sheet, instructor=instructor, timeout=timeout, say=tell)
    for notice in done.notices:
        tell(notice)
    tasks = [outline for notebook in done.sheet.notebooks for outline in notebook.outlines]
    several = len(done.sheet.notebooks) > 1
    section("Tasks", [[task.notebook * several, task.title, f"{task.max_score:g}"] for task in tasks])
    section("Files for students", [[file] for file in done.files])
    points = sum(task.max_score for task in tasks)
    say(f"Version {done.version} of {sheet}, for {points:g} points, is in {classroom.release(sheet)}.")
    say("Its tests give the solutions all their points, and the blank sheet none.")
    if not done.due:
        say(f"It names no deadline. Set one with `mclib deadline {sheet} TIME`, and release it again.")
    if done.changes:
        section("Changed since students handed in", [[change] for change in done.changes])
        say(f"Run `mclib grade {sheet}` to bring their scores up to date.")
    if corrections_are_waiting(classroom, sheet):
        say(f"The course has corrections to this sheet waiting. `mclib update {sheet}` shows them.")


def update(
    sheet: str | None = argument("[SHEET]", "By default, every sheet.", None),
    take: list[str] | None = option("TASK", "Replace your version by the course's."),
    keep_tasks: bool = flag("--keep-tasks", "Add, drop, move and reweight no task."),
    diff: bool = flag("--diff", "Show the lines of every difference."),
    yes: bool = YES,
    course: Path = COURSE,
) -> None:
    """Take the installed course's corrections into a class, and keep your own edits."""
    from mclib.authoring.corrections import Resolution
    from mclib.authoring.sheets import sheet_names
    from mclib.grading.updating import apply_update, plan_update

    if take and not sheet:
        raise CourseError("With --take, name the sheet too.")
    classroom = open_class(course)
    names = [sheet] if sheet else [name for name in sheet_names() if name in classroom.sheets()]
    updates = [plan_update(classroom, name, take or (), keep_tasks) for name in names]
    for each in updates:
        for resolution in Resolution:
            found = [correction for correction in each.corrections if correction.resolution is resolution]
            lines = [c.lines if diff or resolution is Resolution.BOTH else [] for c in found]
            section(f"{each.sheet}: {resolution}", [[c.piece, c.summary] for c in found], lines)
        if each.fixed and each.is_waiting:
            notes([f"{each.sheet} is in use, so it keeps its tasks, their order and their points."])
    absent = [name for name in sheet_names() if not sheet and name not in names]
    notes([f"The course also has {name}. `mclib update {name}` adds it." for name in absent])
    if not (waiting := [each for each in updates if each.is_waiting]):
        notes(["No corrections are waiting."])
    elif yes or typer.confirm("\nUpdate?", abort=True, err=True):
        for each in waiting:
            notes(apply_update(classroom, each))
            say(f"Updated {each.sheet}, and changed no mark. Now run `mclib release {each.sheet}`.")


def gradescope(
    sheet: str = SHEET, out: Path = option("FILE", "The zip to write.", ...), course: Path = COURSE
) -> None:
    """Write a sheet's autograder for Gradescope."""
    from mclib.lms.gradescope.autograder import write_autograder

    write_autograder(open_class(course), sheet, out)
    say(f"Upload {out} under Configure Autograder. Keep it private: it has the solutions.")


def score(
    sheet: str = argument("SHEET", "A sheet such as 03-losses, or a source notebook's path."),
    submission: Path = argument("FILE", "A notebook, a zip or a folder."),
    out: Path | None = option("DIR", "Write the feedback page here."),
    as_json: bool = flag("--json", "Print the result as JSON."),
    course: Path | None = option("DIR", "Take the sheet from this class, which stays as it is."),
    unconfined: bool = UNCONFINED,
) -> None:
    """Grade one file, with no class folder."""
    from mclib.lms.alone import grade_alone, sheet_without_class

    if not submission.exists():
        raise CourseError(f"There is no file or folder {submission}.")
    files = list_files(submission) if submission.is_dir() else {submission.name: submission}
    with redirect_stdout(sys.stderr), sheet_without_class(sheet, course) as (template, name):
        graded = grade_alone(template, name, files, unconfined=unconfined, say=tell)
    result = graded.result
    for file, page in graded.pages.items() if out else ():
        write_whole(Path(out or "", file), page)
    if as_json:
        tasks = [
            fields_of(task, "name", "score", "max_score") | {"feedback": graded.checks.get(task.key, "")}
            for task in result.tasks
        ]
        whole = fields_of(result, "status", "score", "max_score", "notes")
        typer.echo(json.dumps(whole | {"tasks": tasks}, indent=2))
        return
    say(result.status if result.score is None else f"{result.status}, {out_of(result)}")
    scored = [task for task in result.tasks if task.score is not None]
    said = [[] if t.share >= 1 else graded.checks.get(t.key, "").splitlines() for t in scored]
    section("", [[task.name, f"{task.score:g} / {task.max_score:g}"] for task in scored], said)
    notes(result.notes)
