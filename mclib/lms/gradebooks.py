"""Filling in the instructor's own Canvas gradebook export or Moodle grading worksheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mclib._errors import CourseError
from mclib.lms.names import squash, words
from mclib.lms.roster import Roster
from mclib.lms.table import Row, read_number

_ASSIGNMENT = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    maximum: float | None
    decimal_mark: str

    def show(self, points: float) -> str:
        return f"{points:.2f}".replace(".", self.decimal_mark)


def find_grade_column(roster: Roster, sheet: str, others: Sequence[str], wanted: str | None) -> GradeColumn:
    columns = roster.columns
    if roster.kind == "canvas":
        index = _canvas_column(roster, sheet, others, wanted)
        above = [row for row in columns.body if row not in roster.rows and not columns.get(row, "canvas")]
        maxima = [row.text(index) for row in above]
    else:
        index = _moodle_column(roster, wanted)
        maxima = [columns.get(row, "maximum") for row in roster.rows]
    maximum = next((number for text in maxima if (number := read_number(text)) is not None), None)
    shown = maxima + [row.text(index) for row in columns.body]
    comma = any(re.fullmatch(r"[\d. ]+,\d\d?", text) for text in shown)
    return GradeColumn(index, columns.header.text(index), maximum, "," if comma else ".")


def why_locked(roster: Roster, column: GradeColumn, row: Row) -> str | None:
    """Why the platform's entry for a student must stand."""
    entry = row.text(column.index).upper()
    if roster.kind == "canvas" and entry in ("EX", "N/A"):
        return "Excused in Canvas (EX)." if entry == "EX" else "Not assigned in Canvas, or anonymous (N/A)."
    if squash(roster.columns.get(row, "changeable")) in ("no", "nein", "non"):
        return "The grade is locked in Moodle."
    return None


def fill(roster: Roster, column: GradeColumn, points: Mapping[Row, float]) -> bytes:
    changed = {
        row: column.show(value)
        for row, value in points.items()
        if read_number(row.text(column.index)) != read_number(column.show(value))
    }
    return roster.columns.table.filled(column.index, changed)


def _canvas_column(roster: Roster, sheet: str, others: Sequence[str], wanted: str | None) -> int:
    headers = roster.columns.header.texts
    found = {index: match for index, text in enumerate(headers) if (match := _ASSIGNMENT.fullmatch(text))}
    # With grading periods, a total is headed `Current Score (2026)`.
    found = {
        i: m for i, m in found.items() if not re.search(r"(Current|Final) (Score|Points|Grade)$", m["title"])
    }
    if not found:
        raise CourseError(
            f"{roster.file_name} has no assignment's column. Publish the assignment in Canvas, export the "
            "gradebook again, and pass it with --roster."
        )
    if wanted is not None:
        fits = [i for i, m in found.items() if wanted.casefold() in map(str.casefold, (m[0], *m.groups()))]
    else:
        titles = {index: _title_words(match["title"]) for index, match in found.items()}
        fits = [index for index, title in titles.items() if title == _title_words(sheet)]
        fits = fits or [index for index, title in titles.items() if _names(title, sheet)]
        if not fits and len(found) == 1 and not _is_graded(roster, min(found)):
            fits = [index for index, title in titles.items() if not any(_names(title, o) for o in others)]
    if len(fits) == 1:
        return fits[0]
    problem = (
        "No single column is called " + repr(wanted) if wanted else f"Which column is {sheet}'s is not clear"
    )
    choices = "".join(f"\n  {headers[index]}" for index in fits or found)
    raise CourseError(
        f"{problem} in {roster.file_name}. Give --column with its title or its number:{choices}"
    )


def _is_graded(roster: Roster, index: int) -> bool:
    """As last week's column is, in an export made before this assignment was published."""
    return 2 * sum(read_number(row.text(index)) is not None for row in roster.rows) >= len(roster.rows)


def _title_words(title: str) -> list[str]:
    return [word.lstrip("0") if word.isdecimal() else word for word in words(title)]


def _names(title: list[str], sheet: str) -> bool:
    """`Sheet 3: Losses` and `Losses` name `03-losses`; `Homework 3` and `Quiz 2: Losses` do not."""
    own = _title_words(sheet)
    if any(title[start : start + len(own)] == own for start in range(len(title))):
        return True
    topic = {word for word in own if word.isalpha()}
    numbers = {word for word in title if word.isdecimal()}
    numbered = own[:1] != [] and own[0].isdecimal()
    return numbered and bool(topic) and topic <= set(title) and (not numbers or own[0] in numbers)


def _moodle_column(roster: Roster, wanted: str | None) -> int:
    columns = roster.columns
    headers = [text.casefold() for text in columns.header.texts]
    if wanted is not None and wanted.casefold() in headers:
        return headers.index(wanted.casefold())
    if {"scale", "skala", "bareme", "escala"} & set(map(squash, headers)):
        raise CourseError(f"{roster.file_name} grades on a scale. Set the assignment's grade type to Point.")
    if wanted is None and "grade" in columns.roles:
        return columns.roles["grade"]
    choices = "".join(f"\n  {text}" for text in columns.header.texts)
    raise CourseError(
        f"Which column of {roster.file_name} takes the grade? Give --column with one of:{choices}"
    )
