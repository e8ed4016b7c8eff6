"""Which of a gradebook's assignments is this sheet, going by their titles."""

import re
from collections.abc import Collection, Mapping

from mclib._errors import CourseError
from mclib.classroom.names import words
from mclib.lms.columns import Columns
from mclib.lms.delivery import SheetNames
from mclib.lms.table import TableRow, read_number


def choose_column(
    columns: Columns,
    found: Mapping[int, re.Match[str]],
    students: Collection[TableRow],
    expected: SheetNames,
    wanted: str | None,
    advice: str,
) -> int:
    """`found` are the assignments' headers, with a `title` and perhaps an `id`. `advice` is for none."""
    headers, sheet, others = columns.header.texts, expected.sheet, expected.other_sheets
    if not found:
        raise CourseError(
            f"{columns.file_name} has no assignment's column. {advice}, and pass it with --roster."
        )
    if wanted is not None:
        fits = [
            i
            for i, m in found.items()
            if wanted.casefold() in map(str.casefold, (m[0], m["title"], m.groupdict().get("id") or m[0]))
        ]
    else:
        titles = {index: _title_words(match["title"]) for index, match in found.items()}
        fits = [index for index, title in titles.items() if title == _title_words(sheet)]
        fits = fits or [index for index, title in titles.items() if _names(title, sheet)]
        if not fits and len(found) == 1 and not _is_graded(students, min(found)):
            fits = [index for index, title in titles.items() if not any(_names(title, o) for o in others)]
    if len(fits) == 1:
        return fits[0]
    problem = (
        "No single column is called " + repr(wanted) if wanted else f"Which column is {sheet}'s is not clear"
    )
    choices = "".join(f"\n  {headers[index]}" for index in fits or found)
    raise CourseError(
        f"{problem} in {columns.file_name}. Give --column with its title or its number:{choices}"
    )


def _is_graded(students: Collection[TableRow], index: int) -> bool:
    """As last week's column is, in an export made before this assignment was published."""
    return 2 * sum(read_number(row.text(index)) is not None for row in students) >= len(students)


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
