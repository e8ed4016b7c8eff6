"""Tables as spreadsheets save them, read so that one cell can be rewritten and no other byte moves.

The `csv` module cannot say where a cell stood or how it was quoted, hence the small scanner here.
"""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mclib._errors import CourseError

MAX_TABLE_MB = 20
_DELIMITERS = ",;\t|"
_BOM = "\ufeff"


@dataclass(frozen=True)
class Cell:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[Cell, ...]

    def text(self, column: int | None) -> str:
        """The cell's text; empty where the table has no such column or the row stops short."""
        return self.cells[column].text if column is not None and column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


@dataclass(frozen=True)
class Table:
    source: str
    encoding: str
    delimiter: str
    rows: tuple[Row, ...]  # without the blank ones
    open_quote: int | None  # the line of a quotation mark that never closes

    def filled(self, column: int, values: Mapping[Row, str]) -> bytes:
        """The file again, with new values in one column."""
        pieces, position = [], 0
        for row in sorted(values, key=lambda row: row.line):
            absent = max(0, column + 1 - len(row.cells))
            last = row.cells[-1]
            cell = Cell("", last.end, last.end) if absent else row.cells[column]
            value = values[row]
            if self.delimiter in value or self.source[cell.start : cell.end].startswith('"'):
                value = '"' + value.replace('"', '""') + '"'
            pieces += [self.source[position : cell.start], self.delimiter * absent, value]
            position = cell.end
        return "".join([*pieces, self.source[position:]]).encode(self.encoding, "surrogateescape")


def readings(data: bytes, name: str) -> Iterator[Table]:
    """The table under each delimiter. Only a caller who knows the headers can tell which is right."""
    if len(data) > MAX_TABLE_MB * 2**20:
        raise CourseError(f"{name} is larger than {MAX_TABLE_MB} MB, which is too large for a class list.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise CourseError(f"{name} is a workbook, a zip or a PDF, not a text table. Save it as CSV.")
    source, encoding = _decode(data, name)
    for delimiter in _DELIMITERS:
        if delimiter == "," or delimiter in source:
            yield _scan(source, encoding, delimiter)


def read_number(text: str) -> float | None:
    """A number with a decimal point or comma; None for anything else."""
    match = re.fullmatch(r"(-?\d+(?:[., ]\d{3})*?)(?:[.,](\d+))?", text)
    return float(re.sub(r"[., ]", "", match[1]) + "." + (match[2] or "0")) if match else None


def _decode(data: bytes, name: str) -> tuple[str, str]:
    """The text, with its byte-order mark, and the codec that turns it back into the same bytes."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        if encoding != "utf-8" or data.startswith(codecs.BOM_UTF8):
            raise CourseError(f"{name} is damaged near byte {error.start}. Save it again as CSV.") from None
        return data.decode("cp1252", "surrogateescape"), "cp1252"


def _scan(source: str, encoding: str, delimiter: str) -> Table:
    mark = re.escape(delimiter)
    cell_pattern = re.compile(
        rf'(?: *"(?P<quoted>(?:[^"]|"")*+)" *|(?P<bare>[^{mark}\r\n]*))(?P<end>{mark}|\r\n?|\n|\Z)'
    )
    rows: list[Row] = []
    cells: list[Cell] = []
    line, row_start, open_quote = 1, 0, None
    for match in cell_pattern.finditer(source, len(source) - len(source.lstrip(_BOM))):
        bare = match["bare"]
        if bare is not None and bare.lstrip().startswith('"') and bare.count('"') % 2:
            open_quote = open_quote or line
        text = match["quoted"].replace('""', '"') if bare is None else bare
        cells.append(Cell(_clean(text), match.start(), match.start("end")))
        if match["end"] != delimiter:
            if any(cell.text for cell in cells):
                rows.append(Row(line, tuple(cells)))
            line += len(re.findall(r"\r\n?|\n", source[row_start : match.end()]))
            cells, row_start = [], match.end()
    return Table(source, encoding, delimiter, tuple(rows), open_quote)


def _clean(text: str) -> str:
    text = " ".join(re.sub("[\u200b\ufeff\x00\x1a\udc80-\udcff]", "", text).split())
    # ="007" is how exports keep a spreadsheet from dropping leading zeros.
    return text[2:-1] if re.fullmatch(r'="[^"]*"', text) else text
