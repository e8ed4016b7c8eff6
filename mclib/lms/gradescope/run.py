"""Grade the one submission in Gradescope's folder, and write its `results.json`.

What students see at once comes from a run without the hidden tests, so nothing in it can quote them.
"""

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from time import time as now
from typing import Any

from mclib.classroom.results import Result, Status
from mclib.classroom.times import instants
from mclib.files.trees import list_files
from mclib.files.writing import write_whole
from mclib.lms.alone import Graded, grade_alone, hidden_tasks

_FAILED = (
    "FAILED: your file could not be graded. Gradescope needs a number, but this 0 is not your grade. "
    "Hand in the notebook again, as the file that ends in .ipynb, or write to your instructor."
)
_REVIEW = "REVIEW: a person still has to look at this submission, so the score may change."
_WITHHELD = "Some checks have hidden cases. Those results, and your score, appear when grades are published."
_UNFINISHED = "FAILED: the grading did not finish. This 0 is not your grade: write to your instructor."
_FIRST_SHARE = 1 / 3  # of the time, for the run without the hidden tests


def main(base: Path, seconds: float = 540) -> None:
    """Grade within `seconds`. Gradescope ends a run after 600, and shows whatever result is there by then."""
    started, path = now(), base / "results" / "results.json"
    unfinished = {"score": 0, "output": _UNFINISHED, "extra_data": {"status": Status.FAILED}, "tests": []}
    unfinished["stdout_visibility"] = "hidden"
    write_whole(path, json.dumps(unfinished))
    # A submission runs as another user. The metadata holds the results of earlier submissions.
    for private in (base / "source", base / "results", *base.glob("submission_metadata.json")):
        private.chmod(0o700)
    template = base / "source" / "class"
    (sheet,) = (path.name for path in (template / "source").iterdir() if path.is_dir())
    time, due = _times(base / "submission_metadata.json")
    files = list_files(base / "submission")
    # The container is the sandbox here: it holds one student's work, and is thrown away.
    grade = partial(
        grade_alone, template, sheet, files, time=time, extended_to=due, own_user=True, unconfined=True
    )
    withheld = hidden_tasks(template, sheet)
    shown = grade(hidden=False, ends=started + seconds * (_FIRST_SHARE if withheld else 1))
    whole = grade(ends=started + seconds) if withheld else shown
    write_whole(path, json.dumps(_results(shown, whole, withheld)))


def _times(path: Path) -> tuple[datetime | None, datetime | None]:
    """When it was handed in, and the latest due date that Gradescope has for one of its authors."""

    def utc(text: str | None) -> datetime | None:
        return instants(datetime.fromisoformat(text), UTC)[0] if text else None

    facts = json.loads(path.read_bytes()) if path.exists() else {}
    dates = [utc((each.get("assignment") or {}).get("due_date")) for each in (facts, *facts.get("users", ()))]
    return utc(facts.get("created_at")), max(filter(None, dates), default=None)


def _results(shown: Graded, whole: Graded, withheld: set[str]) -> dict[str, Any]:
    result = whole.result
    # Many doubts arise only where points are lost, so one from the hidden tests would tell their result.
    status = Status.FAILED if result.status is Status.FAILED else shown.result.status
    lines = {Status.FAILED: [_FAILED], Status.REVIEW: [_REVIEW]}.get(status, [])
    lines += _notes(shown.result, with_penalty=not withheld)
    if withheld and result.score is not None:
        lines.append(_WITHHELD)
    tests = [*_tests(shown, whole, withheld)] if result.score is not None else []
    later = "after_published" if withheld else "visible"
    if result.penalty:
        tests.append(_test("Late penalty", result.lateness.note or "", later, -result.penalty))
    notes = [_REVIEW] * (result.status is Status.REVIEW) + _notes(result, with_penalty=False)
    if more := [note for note in notes if note not in lines]:
        tests.append(_test("Notes from grading", "\n".join(more), later))
    return {
        "score": result.score or 0,
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status},
        "tests": tests,
    }


def _notes(result: Result, *, with_penalty: bool) -> list[str]:
    """The penalty is a share of the score, so it would give that away."""
    return [note for note in result.notes if with_penalty or note != result.lateness.note]


def _tests(shown: Graded, whole: Graded, withheld: set[str]) -> Iterator[dict[str, Any]]:
    for seen, task in zip(shown.result.tasks, whole.result.tasks, strict=True):
        source, visibility = (whole, "after_published") if task.key in withheld else (shown, "visible")
        if task.key in withheld:
            recorded = {f"{each.notebook}/{each.task}" for each in shown.result.findings if each.recorded}
            status = {"status": "passed" if seen.share >= 1 or task.key in recorded else "failed"}
            title = f"{task.title}: the checks in your notebook"
            yield _test(title, shown.checks.get(task.key, ""), "visible") | status
        waiting = [_REVIEW] if any(each.key == task.key for each in source.result.tasks_in_question) else []
        output = "\n\n".join(filter(None, [*waiting, source.checks.get(task.key)]))
        yield _test(task.title, output, visibility, task.score or 0, task.max_score)


def _test(name: str, output: str, visibility: str, score: float = 0, out_of: float = 0) -> dict[str, Any]:
    texts = {"name": name, "name_format": "text", "output": output, "output_format": "text"}
    return {**texts, "score": score, "max_score": out_of, "visibility": visibility}


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(float, sys.argv[2:]))
