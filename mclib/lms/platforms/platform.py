"""What a learning platform has to say of its downloads, its table of students, and its uploads."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from mclib._errors import CourseError
from mclib.classroom.people import IdKind, People, Person, words
from mclib.classroom.records import HandIn
from mclib.lms.columns import IDENTIFYING, Columns
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.table import TableRow, read_number

Headers = dict[int, re.Match[str]]  # by column
Named = list[tuple[re.Match[str], Entry]]


@dataclass(frozen=True)
class Sorted:
    """A download, sorted by student."""

    platform: "Platform"
    attempts: tuple[Delivery, ...]
    unplaced: tuple[tuple[str, str], ...]  # a file, and why


@dataclass(frozen=True)
class RowFacts:
    """What a table says of one student's submission. Times are as it writes them."""

    submitted: str = ""
    extensions: tuple[str, ...] = ()
    draft: bool = False


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    maximum: float | None
    decimal_mark: str

    @classmethod
    def of(cls, columns: Columns, index: int, maxima: list[str]) -> "GradeColumn":
        """`maxima` are the cells that may state the maximum."""
        if unclear := [text for text in maxima if re.fullmatch(r"[1-9]\d{0,2}[.,]000", text)]:
            problem = f"The maximum {unclear[0]} in {columns.file_name} is unclear"
            raise CourseError(f"{problem}. Write it in digits only.")
        maximum = next((number for text in maxima if (number := read_number(text)) is not None), None)
        shown = maxima + [row.text(index) for row in columns.body]
        comma = any(re.fullmatch(r"[\d. ]+,\d\d?", text) for text in shown)
        return cls(index, columns.header.text(index), maximum, "," if comma else ".")

    def show(self, points: float) -> str:
        return f"{points:.2f}".replace(".", self.decimal_mark)


class Platform:
    """It takes grades in an excerpt of its own table. The defaults are those of one that has none."""

    name: str  # as a sentence spells it; in lower case, it is the value of `--to`
    id_kind: IdKind  # what its downloads call a student by
    row_ids: tuple[IdKind, ...] = ()  # each row of its table has one of these
    id_mark = ""  # what its table puts before an id
    own_table: str  # what that is called, and where to find it
    telling_table = "a roster with usernames"  # the file that tells namesakes apart
    misfit = ""  # why to refuse a {download} of which nobody is in its own table, the {roster}
    above_maximum = ""  # what it does with such grades, if it does not simply take them
    upload_note = ""
    upload_roles: tuple[str, ...] = ()  # the columns by which it knows a row
    upload_headers: tuple[str, ...] = ()  # and others that it needs, squashed

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        """Sort a download by student. There is no attempt if no file is named as this platform names them."""
        raise NotImplementedError

    def recognise(self, columns: Columns) -> Mapping[str, int] | None:
        """The roles of a table's columns, if it is this platform's own. Its headers name some already."""
        return columns.roles if columns.roles.keys() & IDENTIFYING else None

    def is_test_student(self, person: Person) -> bool:
        return False

    def facts(self, columns: Columns, row: TableRow) -> RowFacts:
        return RowFacts(columns.get(row, "submitted").strip("-"))

    def _sorted(self, attempts: Iterable[Delivery], others: Iterable[Entry]) -> Sorted:
        why = f"it is not named as {self.name} names a submission"
        return Sorted(self, tuple(attempts), tuple((entry.name, entry.refusal or why) for entry in others))

    def feedback_name(self, person: Person, hand_in: HandIn | None, page: str) -> str | None:
        """A page's name in the zip, if there is one. `hand_in` is the student's, or else their group's."""
        fits = hand_in and hand_in.reply and hand_in.kind in (self.id_kind, IdKind.GROUP)
        return hand_in.reply + page if hand_in and fits else None

    def upload_columns(self, columns: Columns) -> set[int]:
        """What an upload needs beside our column. Any other could undo a change made since the download."""
        named = {i for i, label in enumerate(columns.labels) if label in self.upload_headers}
        return named | {index for role, index in columns.roles.items() if role in self.upload_roles}

    def grade_column(
        self, columns: Columns, students: Collection[TableRow], expected: SheetNames, wanted: str | None
    ) -> GradeColumn:
        """The column for this sheet, or the one that is `wanted` by its title."""
        raise CourseError(f"{columns.file_name} is no platform's table of grades.")

    def refusal(self, columns: Columns, column: GradeColumn, row: TableRow, points: float) -> str | None:
        """Why the platform's entry for a student must stand, or why it would not take these points."""
        return None


def by_name(pattern: re.Pattern[str], entries: list[Entry], *same: str) -> tuple[list[Named], list[Entry]]:
    """Gather the entries whose paths have a matching part that agrees in the groups `same`; and the others.

    The part may lie under any wrapping folders. An entry keeps of its path what follows that part.
    """
    found, others = defaultdict(list), []
    for entry in entries:
        for depth, part in enumerate(entry.parts):
            if match := pattern.fullmatch(part):
                own = (*([match["file"]] if match["file"] else []), *entry.parts[depth + 1 :])
                found[match.group(*same)].append((match, replace(entry, parts=own or (part,))))
                break
        else:
            others.append(entry)
    return [*found.values()], others


class GradebookPlatform(Platform):
    """Its table has a column for each assignment, and this sheet's is found by its title."""

    header: re.Pattern[str]  # of an assignment's column: a `title`, and perhaps an `id` and a `maximum`
    no_column: str  # what to do about a table that has none

    def assignments(self, columns: Columns) -> Headers:
        """Find the assignments' headers."""
        headers = enumerate(map(self.header.fullmatch, columns.header.texts))
        return {index: header for index, header in headers if header}

    def grade_column(
        self, columns: Columns, students: Collection[TableRow], expected: SheetNames, wanted: str | None
    ) -> GradeColumn:
        found = self.assignments(columns)
        if not found:
            advice = f"{self.no_column}, and pass it with --roster."
            raise CourseError(f"{columns.file_name} has no assignment's column. {advice}")
        if wanted is None:
            fits = _titled_as_sheet(found, students, expected)
        else:
            fits = [index for index, header in found.items() if _is_called(header, wanted)]
        if len(fits) != 1:
            unclear = f"Which column is {expected.sheet}'s is not clear"
            problem = f"No single column is called {wanted!r}" if wanted else unclear
            choices = "".join(f"\n  {columns.header.text(index)}" for index in fits or found)
            advice = "Give --column with its title or its number"
            raise CourseError(f"{problem} in {columns.file_name}. {advice}:{choices}")
        (index,) = fits
        return GradeColumn.of(columns, index, self.maxima(columns, students, index))

    def maxima(self, columns: Columns, students: Collection[TableRow], index: int) -> list[str]:
        """The texts that may state a column's maximum."""
        return [self.assignments(columns)[index]["maximum"] or ""]


def _is_called(header: re.Match[str], name: str) -> bool:
    """By its header, title or id. An earlier header with the same id counts, as titles change."""
    id, earlier = header.groupdict().get("id"), header.re.fullmatch(name)
    is_renamed = bool(id and earlier and earlier["id"] == id)
    return is_renamed or name.casefold() in (header[0].casefold(), header["title"].casefold(), id)


def _titled_as_sheet(found: Headers, students: Collection[TableRow], expected: SheetNames) -> list[int]:
    titles = {index: _title_words(header["title"]) for index, header in found.items()}
    fits = [index for index, title in titles.items() if title == _title_words(expected.sheet)]
    fits = fits or [index for index, title in titles.items() if _names(title, expected.sheet)]
    if fits or len(found) > 1:
        return fits
    ((index, title),) = titles.items()
    # Last week's column has grades, in an export made before this assignment was published.
    is_graded = 2 * sum(read_number(row.text(index)) is not None for row in students) >= len(students)
    return [] if is_graded or any(_names(title, other) for other in expected.other_sheets) else [index]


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
