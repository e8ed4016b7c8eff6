"""Tables to and from spreadsheets. One cell of a table that was read can change, and no other byte moves.

The `csv` module cannot say where a cell stood or how it was quoted, hence the small scanner here.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mclib._errors import CourseError
from mclib.files.text import NAME_PAGES, Decoded, decode, spreadsheet_text
from mclib.files.trees import MB

MAX_TABLE_MB = 20
_TITLE_ROWS = 30
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class TableCell:
    text: str
    start: int
    end: int
    typed: str = ""  # with its own spaces and line breaks


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: tuple[TableCell, ...]

    def text(self, column: int | None) -> str:
        """The cell's text; empty where the table has no such column or the row stops short."""
        return self.cells[column].text if column is not None and column < len(self.cells) else ""

    def typed(self, column: int | None) -> str:
        if column is None or not self.text(column):
            return ""
        return self.cells[column].typed.replace("\r\n", "\n").strip()

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True)
class Table:
    source: Decoded
    delimiter: str
    rows: tuple[TableRow, ...]  # without the blank ones
    open_quote: int | None  # the line of a quotation mark that never closes

    def notes(self, name: str) -> list[str]:
        """Tell the reader of a file whose encoding had to be guessed."""
        if self.source.encoding.startswith("utf"):
            return []
        return [
            f"{name} is not Unicode, and was read as {self.source.encoding}. If its letters come out wrong, "
            "save it as CSV UTF-8."
        ]

    def filled(self, column: int, values: Mapping[TableRow, str]) -> bytes:
        """The file again, with new values in one column."""
        source, pieces, position = self.source.text, [], 0
        for row in sorted(values, key=lambda row: row.line):
            absent = max(0, column + 1 - len(row.cells))
            last = row.cells[-1]
            cell = TableCell("", last.end, last.end) if absent else row.cells[column]
            value = values[row]
            if self.delimiter in value or source[cell.start : cell.end].startswith('"'):
                value = '"' + value.replace('"', '""') + '"'
            pieces += [source[position : cell.start], self.delimiter * absent, value]
            position = cell.end
        return self.source.encode("".join([*pieces, source[position:]]))

    def without(self, rows: Collection[TableRow]) -> bytes:
        text = self.source.text
        for row in sorted(rows, key=lambda row: -row.line):
            text = text[: row.cells[0].start] + re.sub(r"\A(\r\n?|\n)", "", text[row.cells[-1].end :])
        return self.source.encode(text)


def written(rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file in which text stays text. Without the byte-order mark, Excel garbles accents."""

    def shown(value: object) -> str:
        return f"{value:.10g}" if isinstance(value, int | float) else spreadsheet_text(str(value or ""))

    csv.writer(file := io.StringIO()).writerows(map(shown, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")


def read_table_file(path: Path) -> bytes:
    """No more of it than `readings` needs to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_MB * MB + 1)
    except OSError as error:
        raise CourseError(f"Cannot read the table {path}: {error.strerror}.") from None


def readings(data: bytes, name: str, code_pages: Sequence[str] = NAME_PAGES) -> Iterator[Table]:
    """The table under each delimiter. Only a caller who knows the headers can tell which is right."""
    if len(data) > MAX_TABLE_MB * MB:
        raise CourseError(f"{name} is larger than {MAX_TABLE_MB} MB, which is the limit for a table.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise CourseError(f"{name} is a workbook, a zip or a PDF, not a text table. Save it as CSV.")
    source = decode(data, code_pages)
    if not source.is_text:
        raise CourseError(f"{name} is damaged, or is not a text table. Save it again as CSV.")
    for delimiter in _DELIMITERS:
        if delimiter == "," or delimiter in source.text:
            yield _scan(source, delimiter)


def possible_headers(
    data: bytes, name: str, code_pages: Sequence[str] = NAME_PAGES
) -> Iterator[tuple[Table, int]]:
    """Each row near the top, under each delimiter: a table may have a title above its header."""
    for table in readings(data, name, code_pages):
        if not table.rows:
            raise CourseError(f"{name} is empty.")
        yield from ((table, index) for index in range(min(len(table.rows), _TITLE_ROWS)))


def stated(text: str) -> str:
    """A cell's text, or nothing if it only says that there is nothing, as `N/A` or a formula's error does."""
    return "" if re.fullmatch(r"(?i)[-–—?]*|#?n/a|null|nan|none|#[a-z/0]+[!?]", text) else text


def read_number(text: str) -> float | None:
    """A number with a decimal point or comma; None for anything else."""
    match = re.fullmatch(r"(-?\d+(?:[., ]\d{3})*?)(?:[.,](\d+))?", text)
    return float(re.sub(r"[., ]", "", match[1]) + "." + (match[2] or "0")) if match else None


def _scan(decoded: Decoded, delimiter: str) -> Table:
    source, mark = decoded.text, re.escape(delimiter)
    cell_pattern = re.compile(
        rf'(?: *"(?P<quoted>(?:[^"]|"")*+)" *|(?P<bare>[^{mark}\r\n]*))(?P<end>{mark}|\r\n?|\n|\Z)'
    )
    rows: list[TableRow] = []
    cells: list[TableCell] = []
    line, row_start, open_quote = 1, 0, None
    for match in cell_pattern.finditer(source):
        bare = match["bare"]
        if bare is not None and bare.lstrip().startswith('"') and bare.count('"') % 2:
            open_quote = open_quote or line
        text = match["quoted"].replace('""', '"') if bare is None else bare
        cells.append(TableCell(_clean(text), match.start(), match.start("end"), text))
        if match["end"] != delimiter:
            if any(cell.text for cell in cells):
                rows.append(TableRow(line, tuple(cells)))
            line += len(re.findall(r"\r\n?|\n", source[row_start : match.end()]))
            cells, row_start = [], match.end()
    return Table(decoded, delimiter, tuple(rows), open_quote)


def _clean(text: str) -> str:
    text = " ".join(re.sub("[\u200b\ufeff\x00\x1a\x80-\x9f]", "", text).split())
    # ="007" is how exports keep a spreadsheet from dropping leading zeros.
    return text[2:-1] if re.fullmatch(r'="[^"]*"', text) else text
