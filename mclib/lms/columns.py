"""Finding a class list's header row, and what each of its columns holds."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mclib._errors import CourseError
from mclib.lms.names import squash
from mclib.lms.table import Row, Table, read_number, readings

Kind = Literal["canvas", "moodle", "plain"]

# What a column holds, and its headers. Where a table has several of them, the first one counts.
_HEADERS = {
    "canvas": "canvas id, canvas user id, lms user id",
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
        dernière modification (travail remis), submitted at, submission time, date submitted, timestamp""",
    "status": "status, statut, estado, stato",
    "group": "group, gruppe, groupe, grupo, gruppo, groep",
    "grade": "grade, bewertung, note, calificación, valutazione, cijfer, nota",
    "maximum": "maximum grade, bestwertung, note maximale, calificación máxima, nota máxima",
    "changeable": """grade can be changed, bewertung kann geändert werden, la note peut être modifiée,
        la calificación puede ser cambiada""",
}
_ROLES = {role: [squash(header) for header in headers.split(",")] for role, headers in _HEADERS.items()}
_IDENTIFYING = {"canvas", "id", "login", "email", "name", "last"}
_PARTICIPANT = re.compile(r"(\D+?) ?(\d+)")
_PARTICIPANT_WORDS = ("participant", "teilnehmer", "partecipante", "deelnemer")
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Columns:
    table: Table
    kind: Kind
    header: Row
    body: tuple[Row, ...]
    roles: dict[str, int]

    def get(self, row: Row, role: str) -> str:
        return row.text(self.roles.get(role))


def find_columns(data: bytes, name: str) -> Columns:
    """Of every delimiter and every row near the top, the reading that explains the most columns."""
    tables = list(readings(data, name))
    if not tables[0].rows:
        raise CourseError(f"{name} is empty.")
    candidates = [
        columns
        for table in tables
        for index in range(min(len(table.rows), _TITLE_ROWS))
        if (columns := _with_header(table, index))
    ]
    if not candidates:
        raise CourseError(
            f"{name} has no header row that names a student. It needs a column called id, username, email "
            f"or name; its first row is: {', '.join(tables[0].rows[0].texts)[:200]}"
        )
    best = max(candidates, key=lambda columns: (len(columns.roles), len(columns.header.cells)))
    _check_shape(best, name)
    return best


def participant_number(identifier: str) -> str | None:
    """123, from Moodle's `Participant 123` or `Teilnehmer/in123`."""
    match = _PARTICIPANT.fullmatch(identifier)
    return match[2] if match else None


def is_footer(row: Row) -> bool:
    """A total or a comment, such as people add under a table."""
    first = next(text for text in row.texts if text)
    looks_it = squash(first) in ("total", "summe", "gesamt", "average") or first.startswith("# ")
    return looks_it and not any("@" in text for text in row.texts)


def _with_header(table: Table, index: int) -> Columns | None:
    header = table.rows[index]
    labels = [squash(text) for text in header.texts]
    roles = {}
    for role, known in _ROLES.items():
        if found := [labels.index(label) for label in known if label in labels]:
            roles[role] = found[0]
    roles |= _loosely_named(header, roles)
    if "name" in roles and ("first" in roles) != ("last" in roles):
        # Beside `Vorname`, a bare `Name` is the family name; beside `Apellidos`, `Nombre` is the given one.
        bare = labels[roles["name"]] in ("name", "nom", "nombre", "nome", "naam")
        if bare:
            roles["last" if "first" in roles else "first"] = roles.pop("name")
    body = tuple(row for row in table.rows[index + 1 :] if row.texts != header.texts)
    kind: Kind = "plain"
    if "id" in labels and _is_canvas(labels, header):
        kind, roles = "canvas", {role: roles[role] for role in ("name", "first", "last") if role in roles}
        named = {"canvas": "id", "id": "sisuserid", "login": "sisloginid", "email": "email"}
        roles |= {role: labels.index(label) for role, label in named.items() if label in labels}
    elif worksheet := _worksheet_roles(header, body, roles):
        kind, roles = "moodle", worksheet
    elif not roles.keys() & _IDENTIFYING:
        return None
    return Columns(table, kind, header, body, roles)


def _loosely_named(header: Row, roles: dict[str, int]) -> dict[str, int]:
    """`University ID` or `Campus e-mail`, where no better column is known and only one is so called."""
    patterns = {"email": r".*e-?mail.*", "id": r"(?!section|course|class|group|assignment).*[ _-]id"}
    found = {}
    for role, pattern in patterns.items():
        fits = [c for c, text in enumerate(header.texts) if re.fullmatch(pattern, text.casefold())]
        fits = [column for column in fits if column not in roles.values() and "@" not in header.text(column)]
        if role not in roles and len(fits) == 1 and len(header.cells) > 1:
            found[role] = fits[0]
    return found


def _is_canvas(labels: list[str], header: Row) -> bool:
    if {"sisloginid", "sisuserid"} & set(labels):
        return True
    has_assignment = any(re.search(r"\(\d+\)$", text) for text in header.texts)
    return has_assignment and bool({"student", "lastname"} & set(labels))


def _worksheet_roles(header: Row, body: tuple[Row, ...], named: dict[str, int]) -> dict[str, int] | None:
    """Moodle translates a worksheet's headers but keeps their order, so the values tell the columns."""
    width = len(header.cells)
    body = tuple(row for row in body[:200] if sum(map(bool, row.texts)) > 1 and not is_footer(row))

    def first(test: Callable[[list[str]], object], start: int = 0) -> int | None:
        return next((c for c in range(start, width) if test([row.text(c) for row in body])), None)

    participant = first(_are_participants)
    if participant is None or participant_number(header.text(participant)):
        return None
    roles = {role: column for role, column in named.items() if column != participant}
    maximum = first(lambda values: len(set(values)) == 1 and re.fullmatch(r"\d+[.,]\d+", values[0]), 2)
    maximum = roles.get("maximum", maximum)
    submitted = first(_are_times, maximum + 1) if maximum is not None else None
    # In a language that we do not know, a worksheet shows by its two times: of submission and of grading.
    two_times = submitted is not None and first(_are_times, submitted + 1) is not None
    if not two_times and not squash(body[0].text(participant)).startswith(_PARTICIPANT_WORDS):
        return None
    found = {
        "participant": participant,
        "maximum": maximum,
        "submitted": submitted,
        "email": first(lambda values: any(re.fullmatch(r"\S+@\S+", value) for value in values)),
    }
    if maximum is not None and all(read_number(row.text(maximum - 1) or "0") is not None for row in body):
        found["grade"] = maximum - 1
    # Under blind marking there is neither a name nor an address.
    if (found["email"] or 0) > participant + 1 and not roles.keys() & {"first", "last"}:
        found["name"] = participant + 1
    return {role: column for role, column in found.items() if column is not None} | roles


def _are_participants(values: list[str]) -> bool:
    matches = [_PARTICIPANT.fullmatch(value) for value in values]
    return all(matches) and len({match[1].casefold() for match in matches if match}) == 1


def _are_times(values: list[str]) -> bool:
    return any(values) and all(value in ("", "-") or re.search(r"\d[:.]\d\d", value) for value in values)


def _check_shape(columns: Columns, name: str) -> None:
    """A row that has slipped would give one student another's id, so it stops everything."""
    table, header = columns.table, columns.header
    if table.open_quote and table.open_quote >= header.line:
        raise CourseError(f"{name}, line {table.open_quote}: a quotation mark opens and is never closed.")
    width = max(index for index, text in enumerate(header.texts) if text) + 1
    for row in columns.body:
        if any(row.texts[len(header.cells) :]) or (columns.kind != "plain" and any(row.texts[width:])):
            raise CourseError(
                f"{name}, line {row.line}: the row has more cells than the header's {width}. If a name "
                f"holds {table.delimiter!r}, put it in double quotes."
            )
    labels = [squash(text) for text in header.texts]
    for role in columns.roles.keys() & _IDENTIFYING:
        column = columns.roles[role]
        twins = [c for c, label in enumerate(labels) if label and label == labels[column]]
        if any(row.text(twin) != row.text(column) for row in columns.body for twin in twins):
            raise CourseError(
                f"{name} has two columns called {header.text(column)!r} that differ. Rename or remove one."
            )
