"""What each column of a table holds, as far as its header tells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mclib._errors import CourseError
from mclib.classroom.people import squash
from mclib.files.text import NAME_PAGES
from mclib.lms.table import Table, TableRow, tables_of

_TITLE_ROWS = 30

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


def readings_of(data: bytes, name: str, code_pages: Sequence[str] = NAME_PAGES) -> list["Columns"]:
    """Read a table with each delimiter, and each row near the top as its header. The caller chooses."""
    tables = tables_of(data, name, code_pages)
    return [_with_header(name, table, header) for table in tables for header in table.rows[:_TITLE_ROWS]]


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
