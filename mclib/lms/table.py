"""Tables to and from spreadsheets, and what each column holds, as far as its header tells.

What is kept of a table that was read stays as it was saved. The `csv` module cannot say where a cell stood
or how it was quoted, hence the small scanner here.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.people import squash
from mclib.files.text import NAME_PAGES, Decoded, decode, spreadsheet_text
from mclib.files.trees import MB

MAX_TABLE_MB = 20
_TITLE_ROWS = 30
_DELIMITERS = ",;\t|"
_QUOTED = r' *"(?:[^"]|"")*+" *'

# What a column holds, and its headers. Where a table has several of them, the first one counts.
_HEADERS = {
    "canvas": "canvas id, canvas user id, lms user id",
    "brightspace": "brightspace id, d2l id",
    "id": """sis user id, student id, id number, student number, student no, matriculation number,
        matrikelnummer, matrikelnr, id-nummer, matricule, numéro d'identification, numéro étudiant,
        número de id, matricola, studentnummer, sis id, sid, user id, id, identifier, identifiant,
        identificador""",
    "login": """sis login id, username, login, login id, netid, user, benutzername, anmeldename,
        nom d'utilisateur, nombre de usuario, gebruikersnaam""",
    "email": """email, email address, mail, e-mail-adresse, adresse de courriel, adresse e-mail, courriel,
        dirección de correo, correo, correo electrónico, indirizzo email, e-mailadres, endereço de email""",
    "name": """full name, student, student name, name, vollständiger name, nom complet, nombre completo,
        nome completo, volledige naam, nom, nombre, nome, naam""",
    "first": "first name, given name, first, forename, vorname, prénom, voornaam",
    "last": """last name, surname, family name, last, nachname, familienname, nom de famille, apellidos,
        apellido, apellido(s), cognome, achternaam, sobrenome""",
    "submitted": """last modified (submission), zuletzt geändert (abgabe), última modificación (entrega),
        dernière modification (travail remis), submitted at, submission time, date submitted, timestamp,
        submitted, handed in""",
    "graded": "last modified (grade), zuletzt geändert (bewertung)",
    "status": "status, statut, estado, stato",
    "due": "due date, fälligkeitsdatum, abgabetermin",
    "group": """group, group name, team, team name, pair, gruppe, gruppenname, groupe, équipe, grupo,
        gruppo, groep, group number, group no, team number""",
    "group id": "canvas group id, group id, team id, group code",
    "section": "section, sections, tutorial, tutorial group, tutorium, übungsgruppe, sección, sezione",
    "grade": "grade, bewertung, note, calificación, valutazione, cijfer, nota",
    "maximum": "maximum grade, bestwertung, note maximale, calificación máxima, nota máxima",
    "changeable": """grade can be changed, bewertung kann geändert werden, la note peut être modifiée,
        la calificación puede ser cambiada""",
}
_ROLES = {role: [squash(header) for header in headers.split(",")] for role, headers in _HEADERS.items()}
IDENTIFYING = {"canvas", "id", "login", "email", "name", "last"}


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
    """No more of it than `readings_of` needs to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_MB * MB + 1)
    except OSError as error:
        raise CourseError(f"Cannot read the table {path}: {error.strerror}.") from None


def readings_of(data: bytes, name: str, code_pages: Sequence[str] = NAME_PAGES) -> list["Columns"]:
    """Read a table with each delimiter, and each row near the top as its header. The caller chooses."""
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
    return [_with_header(name, table, header) for table in tables for header in table.rows[:_TITLE_ROWS]]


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


@dataclass(frozen=True)
class Columns:
    file_name: str
    table: Table
    header: TableRow
    body: tuple[TableRow, ...]
    roles: Mapping[str, int]
    labels: list[str]  # the headers, squashed

    @property
    def width(self) -> int:
        return len(self.header.cells)

    def get(self, row: TableRow, role: str) -> str:
        return row.text(self.roles.get(role))

    @property
    def notes(self) -> list[str]:
        """Tell the reader of a file whose encoding had to be guessed."""
        encoding, advice = self.table.source.encoding, "If its letters come out wrong, save it as CSV UTF-8."
        guessed = f"{self.file_name} is not Unicode, and was read as {encoding}. {advice}"
        return [] if encoding.startswith("utf") else [guessed]

    @contextmanager
    def at(self, row: TableRow) -> Iterator[None]:
        """Refuse the whole table for an error in this row, and name the line."""
        try:
            yield
        except CourseError as error:
            said = f"{self.file_name}, line {row.line}: {error} Nothing was changed."
            raise CourseError(" ".join([said, *self.notes])) from None

    def check_shape(self, *single: str, exact: bool) -> None:
        """Refuse a row that has slipped, and two columns that could each hold an id or a `single` role."""
        name, table, header = self.file_name, self.table, self.header
        if table.open_quote and table.open_quote >= header.line:
            raise CourseError(f"{name}, line {table.open_quote}: a quotation mark opens and is never closed.")
        width = max(index for index, text in enumerate(header.texts) if text) + 1
        for row in self.body:
            if any(row.texts[width if exact else self.width :]):
                raise CourseError(
                    f"{name}, line {row.line}: the row has more cells than the header's {width}. If a name "
                    f"holds {table.delimiter!r}, put it in double quotes."
                )
        for role in self.roles.keys() & {*IDENTIFYING, *single}:
            column = self.roles[role]
            rivals = _ROLES[role] if role in single else [self.labels[column]]
            for twin in (index for index, label in enumerate(self.labels) if label and label in rivals):
                if any(row.text(twin) != row.text(column) for row in self.body):
                    both = " and ".join(map(repr, dict.fromkeys([header.text(column), header.text(twin)])))
                    problem = f"two columns called {both} differ"
                    raise CourseError(f"{name}, line {header.line}: {problem}. Rename or remove one.")


def participant_number(identifier: str) -> str | None:
    """123, from Moodle's `Participant 123` or `Teilnehmer/in123`."""
    match = re.fullmatch(r"(\D+?) ?(\d+)", identifier)
    return match[2] if match else None


def _with_header(file_name: str, table: Table, header: TableRow) -> Columns:
    labels = [squash(text) for text in header.texts]
    roles = {}
    for role, known in _ROLES.items():
        if found := [labels.index(label) for label in known if label in labels]:
            roles[role] = found[0]
    roles |= _loosely_named(header, roles)
    # Beside `Vorname`, a bare `Name` is the family name; beside `Apellidos`, `Nombre` is the given one.
    is_bare = "name" in roles and labels[roles["name"]] in ("name", "nom", "nombre", "nome", "naam")
    if is_bare and ("first" in roles) != ("last" in roles):
        roles["last" if "first" in roles else "first"] = roles.pop("name")
    body = tuple(row for row in table.rows if row.line > header.line and row.texts != header.texts)
    return Columns(file_name, table, header, body, roles, labels)


def _loosely_named(header: TableRow, roles: dict[str, int]) -> dict[str, int]:
    """`University ID` or `Campus e-mail`, where no better column is known and only one is so called."""
    patterns = {"email": r".*e-?mail.*", "id": r"(?!section|course|class|group|assignment).*[ _-]id"}
    found = {}
    for role, pattern in patterns.items():
        fits = [c for c, text in enumerate(header.texts) if re.fullmatch(pattern, text.casefold())]
        fits = [column for column in fits if column not in roles.values() and "@" not in header.text(column)]
        if role not in roles and len(fits) == 1 and len(header.cells) > 1:
            found[role] = fits[0]
    return found
