"""Moodle: its download of all submissions, and its grading worksheet.

A worksheet's headers are translated, but its columns keep their order in every language: identifier, name,
address, status, three dates if there are overrides, the group if there are teams, grade, maximum,
workflow state if there is one, whether the grade can be changed, time of submission, and time of grading.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from mclib._errors import CourseError
from mclib.classroom.people import IdKind, People, Person, as_file_name, squash, words
from mclib.classroom.records import HandIn
from mclib.lms.columns import Columns, participant_number
from mclib.lms.download import Delivery, Entry, SheetNames
from mclib.lms.platforms.platform import GradeColumn, Platform, RowFacts, Sorted, by_name
from mclib.lms.table import TableRow, read_number

_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.DOTALL)
_PARTICIPANT_WORDS = ("participant", "teilnehmer", "partecipante", "deelnemer")
_DRAFT = re.compile(r"(?i)draft|entwurf|brouillon|borrador|bozza|rascunho|concept")
_DATED = re.compile(r"\d{4}.*\d[:.]\d\d")
_NO = words(
    "no nein non nao nee nej nei nie ne nu nem ei ez tidak khong "
    "нет ні не hayır οχι いいえ 否 아니오 아니요 לא لا"
)
_SAMPLED = 200  # rows


class Moodle(Platform):
    name, id_kind = "Moodle", IdKind.PARTICIPANT
    row_ids = (IdKind.PARTICIPANT,)
    own_table = "this assignment's grading worksheet (Submissions, then Download grading worksheet)"
    telling_table = own_table
    misfit = (
        "No participant in {download} is in {roster}. Moodle numbers them anew for each assignment: "
        "pass this assignment's grading worksheet, freshly downloaded, with --roster."
    )
    upload_note = (
        "Upload the grades before the feedback. Moodle skips a row that has changed since the "
        "worksheet was downloaded, as by an earlier upload: then pass a new worksheet as --roster, "
        'or tick "Allow updating records that have been modified more recently".'
    )

    def sort(self, entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
        found, others = by_name(_NAME, entries, "id", "name")
        attempts = []
        for files in found:
            match = max((match for match, _ in files), key=lambda match: "_assignsubmission_file" in match[0])
            reply = match[0][: match.start("file")] if match["file"] else match[0] + "/"
            kind = self.id_kind if match["id"] else IdKind.GROUP  # the default team has no number
            own = tuple(entry for _, entry in files)
            attempts.append(Delivery(kind, match["id"] or match["name"], match["name"], own, reply=reply))
        return self._sorted(attempts, others)

    def recognise(self, columns: Columns) -> Mapping[str, int] | None:
        sample = columns.body[:_SAMPLED]
        rows = [row for row in sample if sum(map(bool, row.texts)) > 1 and not row.is_footer]
        values = [[row.text(column) for row in rows] for column in range(columns.width)]
        participant = _first(values, _are_participants)
        if participant is None or participant_number(columns.header.text(participant)):
            return None
        named = {role: column for role, column in columns.roles.items() if column != participant}
        roles = {"participant": participant, **_by_position(values)}
        # In a language that we do not know, a worksheet shows by its two times: of submission and of grading.
        two_times = "submitted" in roles and _first(values, _are_times, roles["submitted"] + 1) is not None
        if not two_times and not squash(values[participant][0]).startswith(_PARTICIPANT_WORDS):
            return None
        # Under blind marking there is neither a name nor an address.
        if email := _first(values, lambda texts: any(re.fullmatch(r"\S+@\S+", text) for text in texts)):
            roles["email"] = email
            if email > participant + 1 and not named.keys() & {"first", "last"}:
                roles["name"] = participant + 1
        if roles.get("group") in named.values():
            del roles["group"]
        return roles | named

    def facts(self, columns: Columns, row: TableRow) -> RowFacts:
        """The status is several remarks between dashes, and the only one with a date is an extension."""
        before_grade = row.texts[: columns.roles.get("grade", 0)]
        status = columns.get(row, "status") or next((text for text in before_grade if " - " in text), "")
        remarks = [remark.strip(" -") for remark in status.split(" - ")]
        times = [re.sub(r"^\D*[:：]\s*", "", text) for text in (*remarks, columns.get(row, "due"))]
        extensions = tuple(filter(_DATED.search, times))
        return replace(super().facts(columns, row), extensions=extensions, draft=bool(_DRAFT.match(status)))

    def feedback_name(self, person: Person, hand_in: HandIn | None, page: str) -> str | None:
        """Moodle gives a file to one participant, so each member of a group needs their own."""
        number = person.ids.get(self.id_kind)
        if hand_in and hand_in.reply and (hand_in.kind, hand_in.who) == (self.id_kind, number):
            return hand_in.reply + page
        name = as_file_name(person.name.replace("_", " ") or "Participant")
        return f"{name}_{number}_assignsubmission_file/{page}" if number else None

    def grade_column(
        self, columns: Columns, students: Collection[TableRow], expected: SheetNames, wanted: str | None
    ) -> GradeColumn:
        headers = [text.casefold() for text in columns.header.texts]
        if wanted is not None and wanted.casefold() in headers:
            index = headers.index(wanted.casefold())
        elif {"scale", "skala", "bareme", "escala", "scala", "schaal"} & set(columns.labels):
            raise CourseError(f"{columns.file_name} grades on a scale. Set its grade type to Point.")
        elif wanted is None and "grade" in columns.roles:
            index = columns.roles["grade"]
        else:
            choices = "".join(f"\n  {text}" for text in columns.header.texts)
            question = f"Which column of {columns.file_name} takes the grade?"
            raise CourseError(f"{question} Give one as --column:{choices}")
        return GradeColumn.of(columns, index, [columns.get(row, "maximum") for row in students])

    def upload_columns(self, columns: Columns) -> set[int]:
        """It needs the time of grading, and changes only the grade and the comments. Those stay out."""
        times = (i for i in range(columns.width) if _are_times([row.text(i) for row in columns.body]))
        graded = columns.roles.get("graded", columns.roles.get("submitted", -1) + 1)
        return {*columns.roles.values(), *times, graded}

    def refusal(self, columns: Columns, column: GradeColumn, row: TableRow, points: float) -> str | None:
        word = columns.get(row, "changeable")
        counts = Counter(columns.get(each, "changeable") for each in columns.body[:_SAMPLED])
        usual = max(counts, key=lambda each: (bool(each) and squash(each) not in _NO, counts[each]))
        if squash(word) in _NO or word not in ("", usual):  # in any language, the usual word is yes
            return "The grade is locked in Moodle."
        if points < 0 or (column.maximum is not None and round(points, 2) > column.maximum):
            return f"Moodle would skip {column.show(points)}, as it takes only grades from 0 to the maximum."
        return None


def _by_position(values: list[list[str]]) -> dict[str, int]:
    """The columns around the maximum, which is one number in every row, with the grade to its left."""
    for maximum in range(2, len(values)):
        is_one_number = len(set(values[maximum])) == 1 and read_number(values[maximum][0]) is not None
        are_grades = all(read_number(text or "0") is not None for text in values[maximum - 1])
        submitted = _first(values, _are_times, maximum + 2) if is_one_number and are_grades else None
        if submitted is None or submitted > maximum + 3:
            continue
        grade, changeable = maximum - 1, submitted - 1
        roles = {"grade": grade, "maximum": maximum, "changeable": changeable, "submitted": submitted}
        dates = [_are_times([text or "-" for text in texts]) for texts in values[: maximum - 1]]
        overrides = [c for c in range(2, len(dates) - 1) if dates[c - 2 : c + 2] == [False, True, True, True]]
        # Before the grade stands the status, a date or the group. Only a download can confirm a group.
        is_status = any(" - " in text or text.endswith(" -") for text in values[maximum - 2])
        if maximum > 3 and not dates[-1] and not is_status:
            roles["group"] = maximum - 2
        return roles | ({"due": overrides[-1]} if overrides else {})
    return {}


def _first(values: list[list[str]], test: Callable[[list[str]], bool], start: int = 0) -> int | None:
    return next((column for column in range(start, len(values)) if test(values[column])), None)


def _are_participants(texts: list[str]) -> bool:
    numbers = [participant_number(text) for text in texts]
    return all(numbers) and len({text.casefold().rstrip("0123456789 ") for text in texts}) == 1


def _are_times(texts: list[str]) -> bool:
    return any(texts) and all(text in ("", "-") or re.search(r"\d[:.]\d\d", text) for text in texts)
