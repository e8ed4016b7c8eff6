"""Tables to and from spreadsheets.

What is kept of a table that was read stays as it was saved. The `csv` module cannot say where a cell stood
or how it was quoted, hence the small scanner here.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.people import squash
from mclib.files.text import Decoded, decode, spreadsheet_text
from mclib.files.trees import MB

MAX_TABLE_MB = 20
_DELIMITERS = ",;\t|"
_QUOTED = r' *"(?:[^"]|"")*+" *'


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: tuple[str, ...]  # as they were saved, with any quotation marks
    texts: tuple[str, ...]
    span: slice = field(compare=False)  # in the file's text, with the line's end

    def text(self, column: int | None) -> str:
        """The cell's text; empty where the table has no such column or the row stops short."""
        return self.texts[column] if column is not None and column < len(self.texts) else ""

    @property
    def is_footer(self) -> bool:
        """A total or a comment, such as people add under a table."""
        first = next(text for text in self.texts if text)
        looks_it = squash(first) in ("total", "summe", "gesamt", "average") or first.startswith("# ")
        return looks_it and not any("@" in text for text in self.texts)

    def typed(self, column: int | None) -> str:
        """The cell's text with its own spaces and line breaks."""
        if column is None or not self.text(column):
            return ""
        return _unquoted(self.cells[column]).replace("\r\n", "\n").strip()


@dataclass(frozen=True)
class Table:
    source: Decoded
    delimiter: str
    rows: tuple[TableRow, ...]  # without the blank ones
    open_quote: int | None  # the line of a quotation mark that never closes

    def excerpt(self, columns: Collection[int], column: int, values: Mapping[TableRow, str]) -> bytes:
        """The file with only some columns, and only the rows that have one of the `values` for `column`."""
        lines = []
        for row, value in values.items():
            cells = dict(enumerate(row.cells))
            is_quoted = self.delimiter in value or cells.get(column, "").startswith('"')
            if value != row.text(column):
                cells[column] = f'"{value}"' if is_quoted else value
            lines.append(self.delimiter.join(cells.get(index, "") for index in sorted({*columns, column})))
        ending = "\r\n" if self.source.text[self.rows[0].span].endswith("\r\n") else "\n"
        return self.source.encode("".join(line + ending for line in lines))

    def without(self, rows: Collection[TableRow]) -> bytes:
        text = self.source.text
        for row in sorted(rows, key=lambda row: -row.line):
            text = text[: row.span.start] + text[row.span.stop :]
        return self.source.encode(text)


def written(rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file in which text stays text. Without the byte-order mark, Excel garbles accents."""

    def shown(value: object) -> str:
        return f"{value:.10g}" if isinstance(value, int | float) else spreadsheet_text(str(value or ""))

    csv.writer(file := io.StringIO()).writerows(map(shown, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", "replace")


def read_table_file(path: Path) -> bytes:
    """No more of it than `tables_of` needs to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_MB * MB + 1)
    except OSError as error:
        raise CourseError(f"Cannot read the table {path}: {error.strerror}.") from None


def tables_of(data: bytes, name: str, code_pages: Sequence[str]) -> list[Table]:
    """Read a file's bytes with each delimiter that it may have."""
    if len(data) > MAX_TABLE_MB * MB:
        raise CourseError(f"{name} is larger than {MAX_TABLE_MB} MB, which is the limit for a table.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise CourseError(f"{name} is a workbook, a zip or a PDF, not a text table. Save it as CSV.")
    source = decode(data, code_pages)
    if not source.is_text:
        raise CourseError(f"{name} is damaged, or is not a text table. Save it again as CSV.")
    tables = [_scan(source, each) for each in _DELIMITERS if each == "," or each in source.text]
    if not all(table.rows for table in tables):
        raise CourseError(f"{name} is empty.")
    return tables


def stated(text: str) -> str:
    """A cell's text, or nothing if it only says that there is nothing, as `N/A` or a formula's error does."""
    return "" if re.fullmatch(r"(?i)[-–—?]*|#?n/a|null|nan|none|#[a-z/0]+[!?]", text) else text


def read_number(text: str) -> float | None:
    """A number with a decimal point or comma; None for anything else."""
    match = re.fullmatch(r"(-?\d+(?:[., ]\d{3})*?)(?:[.,](\d+))?([Ee][+-]\d\d)?", text)
    return float(f"{re.sub('[., ]', '', match[1])}.{match[2] or 0}{match[3] or ''}") if match else None


def _scan(decoded: Decoded, delimiter: str) -> Table:
    source, mark = decoded.text, re.escape(delimiter)
    rows, cells = [], []
    line, start, open_quote = 1, 0, None
    for match in re.finditer(rf"(?:{_QUOTED}|(?P<bare>[^{mark}\r\n]*))(?P<end>{mark}|\r\n?|\n|\Z)", source):
        if (bare := match["bare"]) and bare.lstrip().startswith('"') and bare.count('"') % 2:
            open_quote = open_quote or line
        cells.append(source[match.start() : match.start("end")])
        if match["end"] != delimiter:
            if any(texts := tuple(_clean(_unquoted(cell)) for cell in cells)):
                rows.append(TableRow(line, tuple(cells), texts, slice(start, match.end())))
            line += len(re.findall(r"\r\n?|\n", source[start : match.end()]))
            cells, start = [], match.end()
    return Table(decoded, delimiter, tuple(rows), open_quote)


def _unquoted(cell: str) -> str:
    return cell.strip()[1:-1].replace('""', '"') if '"' in cell and re.fullmatch(_QUOTED, cell) else cell


def _clean(text: str) -> str:
    text = " ".join(re.sub("[\u200b\ufeff\x00\x1a\x80-\x9f]", "", text).split())
    # ="007" is how exports keep a spreadsheet from dropping leading zeros.
    return text[2:-1] if re.fullmatch(r'="[^"]*"', text) else text
