"""Examine a finished handout, whatever made it. If it holds a secret, the caller writes nothing."""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from nbformat import NotebookNode
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring import markers
from mclib.authoring.blocks import contents, is_like_notation
from mclib.authoring.cells import PACKED
from mclib.authoring.keys import model_answer
from mclib.authoring.markers import HIDDEN_TEST, PUBLIC, SOLUTION, Line, place_of
from mclib.authoring.notation import read_edited
from mclib.authoring.task import tasks_in
from mclib.files.contents import texts_in
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.trees import Files
from mclib.tasks.packing import tells_its_answer, unpacked_text

# The fewest characters that count. A sheet's own text may well say `result = True` as an example.
_IN_A_FILE, _IN_A_CELL = 9, 18
_LISTED = 10
_ADVICE = (
    "Take the secret out, or move the file out of the sheet's folder. "
    f"If students are meant to see a cell as it is, give it the tag `{PUBLIC}`."
)
_DISTINCTIVE = 40  # characters. Less, such as `return 2 * x`, counts only with the name that it defines.
_MOST = 0.8  # a text holds a passage if it has this share of it
_LAYOUT = str.maketrans("–−", "--", " \t\r\n\xa0\\'\"‘’“”,")
_NO_SECRET = re.compile(r'\s*(import |from \S+ import |pass$|super\(|raise NotImplementedError|"{3}.*"{3}$)')
_LINK = re.compile(r"""(?:\]\(|<img [^>]*src=["'])(?:\./)?([^)"' ]+)""")
_ONE_CASE = re.compile(r"assert|\b(hidden|Case|unpack)\(")


@dataclass(frozen=True)
class SecretLines:
    """Some secret lines, squeezed so that any copy is found, and the start of their function."""

    what: str  # names them for the author
    lines: frozenset[str]
    function: str = ""

    @property
    def size(self) -> int:
        return sum(map(len, self.lines)) + len(self.function)

    def is_in(self, squeezed: str) -> bool:
        found = sum(len(line) for line in self.lines if line in squeezed)
        return found >= _MOST * sum(map(len, self.lines)) > 0 and self.function in squeezed


class Examiner:
    """Knows the secrets of one sheet. Notebooks and files are keyed by their names."""

    def __init__(self, sources: Mapping[str, NotebookNode], config: Config) -> None:
        """Read the secrets. Raises CourseError, naming the line, at a marker or a task with a slip in it."""
        self._markers = [*markers.markers_of(config)]
        self._secrets: list[SecretLines] = []
        self._links: list[tuple[set[str], str]] = []  # by source: its secrets' links, and its public text
        for name, source in sources.items():
            marked = [*markers.marked_cells(name, source.cells, self._markers)]
            self._secrets += _secrets_of(source.cells, marked)
            lines = [line for cell in marked for line in cell]
            linked = {_loosely(unquote(f)) for line in lines if line.what for f in _LINK.findall(line.text)}
            self._links.append((linked, normalize("NFC", unquote(_part(lines, "")))))

    def examine(self, notebooks: Mapping[str, NotebookNode], files: Files) -> None:
        """Raise CourseError, and name each place, if the students' `notebooks` or `files` hold a secret."""
        leaks = [leak for name, notebook in notebooks.items() for leak in self._in_notebook(name, notebook)]
        leaks += filter(None, map(self._in_file, files, files.values()))
        if leaks:
            listed = [f"  {leak}." for leak in leaks[:_LISTED]]
            more = [f"  And {len(leaks) - _LISTED} more."] if leaks[_LISTED:] else []
            raise CourseError("\n".join(["Students would get what is secret:", *listed, *more, _ADVICE]))

    def _in_notebook(self, name: str, notebook: NotebookNode) -> Iterator[str]:
        for cell in (cell for cell in notebook.cells if not markers.is_public(cell)):
            rest = json.dumps({key: cell[key] for key in cell if key != "source"}, ensure_ascii=False)
            whole = "\n".join([cell.source, rest, *map(unpacked_text, PACKED.findall(cell.source))])
            texts = (text for _, text in texts_in(name, whole.encode(errors="replace")))
            if found := self._marker_in(cell.source) or self._secret_in("".join(texts), _IN_A_CELL):
                yield f"{place_of(name, cell)}: {found}"
            elif points_of(cell) and any(map(tells_its_answer, PACKED.findall(cell.source))):
                yield f"{place_of(name, cell)}: a question's answer. `mclib release` hides it"
        if found := self._secret_in(json.dumps(notebook.metadata, ensure_ascii=False), _IN_A_CELL):
            yield f"{name}, in its metadata: {found}"

    def _in_file(self, name: str, path: Path) -> str | None:
        loose, exact = _loosely(name), normalize("NFC", name)
        if any(loose in linked and exact not in shown for linked, shown in self._links):
            return f"{name}: only a solution or a mark scheme shows this file"
        try:
            for place, text in texts_in(name, path.read_bytes()):
                if found := self._secret_in(text, _IN_A_FILE) or self._marker_in(text):
                    return f"{place}: {found}"
        except ValueError as error:
            return f"{error}, so it could hold anything"
        return None

    def _marker_in(self, text: str) -> str | None:
        """Find a marker or a block of a task. It shows a copy of a source, of whichever version."""
        pairs = [marker for marker in self._markers if marker.begin in text and marker.end in text]
        for number, line in enumerate(text.split("\n"), 1):
            is_marker = any(marker.begin in line for marker in pairs) or markers.is_like_a_marker(line)
            if is_marker or is_like_notation(line):
                return f"the start or the end of a secret, in line {number}: “{line.strip()[:60]}”"
        return None

    def _secret_in(self, text: str, least: int) -> str | None:
        squeezed = _squeeze(text)
        found = (each.what for each in self._secrets if each.size >= least and each.is_in(squeezed))
        return next(found, None)


def secret_pictures(cell: NotebookNode, shown: str) -> list[str]:
    """Return the attachments of an answer that the text which is `shown` to students does not use."""
    names = cell.get("attachments", {}) if role_of(cell) == "answer" else {}
    return [name for name in names if name not in unquote(shown)]


def _loosely(file: str) -> str:
    """Spell a file's name in one way. On Windows and macOS, a link finds it under any of the others."""
    return normalize("NFC", file).casefold().replace("\\", "/")


def _squeeze(text: str) -> str:
    """Drop white space, quotes, commas and backslashes, which differ from one copy to the next."""
    return text.translate(_LAYOUT).replace("**", "")


def _secrets_of(source: list[NotebookNode], marked: list[list[Line]]) -> Iterator[SecretLines]:
    """Yield a notebook's solutions, other right answers, hidden tests and mark schemes."""
    cells = [*zip(source, marked, strict=True)]
    # What students are given on purpose: a start with a bug in it, and tests that a hidden one repeats.
    starts = _squeeze("".join(cell.metadata.get("mclib", {}).get("start", "") for cell in source))
    tests = _squeeze("".join(_part(lines, "") for cell, lines in cells if role_of(cell) == "test"))
    for cell, lines in cells:
        for what in sorted({line.what for line in lines} - {""}):
            of, text = f"the {what} of `{grade_id(cell)}`", _part(lines, what).split("\n")
            given = starts + tests if what == HIDDEN_TEST else starts
            if what == SOLUTION and cell.cell_type == "code":
                yield from _of_code(of, lines, given)
            if what == HIDDEN_TEST:
                yield from (_passage(of, [line], given) for line in filter(_ONE_CASE.search, text))
            is_proof = what == SOLUTION and 'r"""' in _part(lines, "")
            if (whole := _passage(of, text, given)).size >= _DISTINCTIVE or is_proof:
                yield whole
        for rubric in contents(cell.source, "rubric") if role_of(cell) == "answer" else ():
            parts = {"rubric": rubric, "model answer": model_answer(cell.source)}
            passages = (_passage(f"the {k} of `{grade_id(cell)}`", parts[k].split("\n"), "") for k in parts)
            yield from (passage for passage in passages if passage.size >= _DISTINCTIVE)
        for picture in secret_pictures(cell, _part(lines, "")):
            data = map("".join, cell.attachments[picture].values())
            yield _passage(f"the solution's picture {picture}, attached to `{grade_id(cell)}`", data, "")
    for task in (task for task in tasks_in(source) if task.answers and task.tests):
        with contextlib.suppress(CourseError):  # a release says what is wrong with the notes
            for answer in read_edited(task).secret.right:
                lines = [Line(SOLUTION, text) for text in answer.code.split("\n")]
                yield from _of_code(f"a right answer to `{task.name}`", lines, starts)


def _part(lines: list[Line], what: str) -> str:
    return "\n".join(line.text for line in lines if line.what == what)


def _of_code(what: str, lines: list[Line], given: str) -> Iterator[SecretLines]:
    """Yield a passage for each function of an answer, and for what stands above the first."""
    bodies, function = defaultdict[str, list[str]](list), ""
    for line in lines:
        start = re.match(r"(\s*)def \w+\(", line.text)
        is_a_helper = start and start[1] and line.what  # defined inside the solution of another function
        if start and not is_a_helper:
            function = _squeeze(start[0])
        elif line.what:
            bodies[function].append(line.text)
    for function, body in bodies.items():
        passage = _passage(what, body, given)
        assigns = any(re.match(r"\w+=[^=]", line) for line in passage.lines)
        if passage.size >= _DISTINCTIVE:  # a copy in a scratch cell may lack its `return`
            yield _passage(what, (line.replace("return ", "") for line in body), given)
        elif function or assigns:
            yield replace(passage, function=function)


def _passage(what: str, lines: Iterable[str], given: str) -> SecretLines:
    """Make a passage of some lines, without their comments, and without those that are `given`."""
    squeezed = (_squeeze(re.sub(r"(^|\s)#.*", "", line)) for line in lines if not _NO_SECRET.match(line))
    return SecretLines(what, frozenset(line for line in squeezed if line not in given))
