"""Group the students who gave the same answer to a task: the same in all that a marker looks at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, TaskScore
from mclib.files.labels import Cell, grade_id, role_of
from mclib.files.notebooks import read_json
from mclib.files.trees import digest, digest_files, files_ending
from mclib.grading.autograded import answer_cells, as_typed, kept
from mclib.grading.repair.code import bound_names, statements
from mclib.grading.sheet import Sheet, SheetNotebook


@dataclass(frozen=True)
class Answer:
    """One answer to a task, and all who gave it and have the same mark. See `code_of` for `code`.

    `text` is the answer alone. `cells` also hold the student's other cells that bear on it.
    """

    task: TaskScore
    text: str
    is_code: bool
    code: str
    results: tuple[Result, ...]
    cells: Sequence[Cell] = ()
    tests: Sequence[Cell] = ()

    @property
    def remarks(self) -> list[str]:
        """Why it waits, and what a person has made of it so far."""
        concerns = (concern for result in self.results for concern in result.concerns)
        doubts = (each.text for each in concerns if not set(each.cells).isdisjoint(self.task.keys))
        mark, comment = self.results[0].mark_on(self.task), self.results[0].comment_on(self.task)
        earlier = ["" if mark is None else f"Marked by hand: {mark:g}.", comment and f"Comment: {comment}"]
        return [*dict.fromkeys(doubts), *filter(None, earlier)]

    @property
    def transcript(self) -> str:
        """Its cells and their outputs as plain text."""
        parts = []
        for cell in self.cells:
            parts.append(as_typed(cell).strip("\n"))
            for output in cell.get("outputs", ()):
                text = output.get("data", {}).get("text/plain") or output.get("text", output.get("ename", ""))
                parts.append(f"Output: {''.join(text).rstrip()}")
        return "\n\n".join(filter(None, parts))


def code_of(sheet: str, result: Result, tasks: Sequence[TaskScore], text: object, around: object = ()) -> str:
    """Name what a marker sees, in three parts: the answer with its scores, all around it, and its marks.

    Tables hold these codes, and those of earlier releases only the first part.
    """
    marks = [result.marks[key] for task in tasks for key in task.keys if key in result.marks]
    scored = digest(sheet, *(task.key for task in tasks), text, [(mark.auto, mark.points) for mark in marks])
    said = [(result.comment_on(task), task in result.tasks_in_question) for task in tasks]
    decided = digest([(mark.manual, mark.extra) for mark in marks], said)
    return f"a{scored[:12]}-{digest(around)[:6]}-{decided[:6]}"  # with a letter, a spreadsheet sees no number


def work_in(code: str) -> str:
    return "-".join(code.split("-")[:2])


def distinct_answers(
    classroom: Classroom,
    sheet: Sheet,
    results: Iterable[Result],
    tasks_of: Callable[[Result], Iterable[TaskScore]],
    only_text: bool = False,
) -> list[Answer]:
    """List the answers to some tasks, in the sheet's order. Those that differ only in spacing are one.

    With `only_text` they lack their cells, which for a whole class would fill the memory.
    """
    first: dict[str, Answer] = {}
    givers: dict[str, list[Result]] = {}
    for result in results:
        for answer in _answers(classroom, sheet, result, {task.key: task for task in tasks_of(result)}):
            first.setdefault(answer.code, replace(answer, cells=(), tests=()) if only_text else answer)
            givers.setdefault(answer.code, []).append(result)
    order = [outline.key for notebook in sheet.notebooks for outline in notebook.outlines]
    answers = (replace(answer, results=tuple(givers[code])) for code, answer in first.items())
    return sorted(answers, key=lambda answer: (order.index(answer.task.key), -len(answer.results)))


def _answers(
    classroom: Classroom, sheet: Sheet, result: Result, wanted: dict[str, TaskScore]
) -> Iterator[Answer]:
    folder = classroom.autograded(result.work, sheet.name)
    for notebook in sheet.notebooks if result.score is not None else ():
        if not any(task.notebook == notebook.name for task in wanted.values()):
            continue
        path = folder / f"{notebook.name}.ipynb"
        everything = read_json(path)["cells"] if path.is_file() else []
        by_id = {grade_id(cell): cell for cell in everything}
        added, modules = _added_cells(notebook, everything), digest_files(files_ending(folder, ".py"))
        for source, own in answer_cells(notebook, everything).items():
            if not (task := wanted.get(notebook.task_key(source))):
                continue
            others = [cell for cell in added if cell not in own]
            # The answer to a blank task may stand anywhere.
            cells = [*_helpers(own, others), *own] if task.answered else [*own, *others]
            tests = [by_id[test.id] for test in source.tests if test.id in by_id]
            proper = [cell for cell in own if _is_answer_proper(cell)]
            text = "\n\n".join(filter(None, (as_typed(cell).strip("\n") for cell in proper)))
            is_code = any(cell["cell_type"] == "code" for cell in proper)
            # Where the text is not all of it, such as beside a picture, only the same file is the same.
            is_whole = text and "![" not in text and "<img" not in text
            words = [*map(_without_spacing, proper)] if is_whole else result.grading.inputs.submission
            around = [*map(_without_spacing, cells), *map(_outputs, cells + tests), is_code and modules]
            code = code_of(sheet.name, result, [task], words, around)
            yield Answer(task, text, is_code, code, (), cells, tests)


def _is_answer_proper(cell: Cell) -> bool:
    """Whether it is no code that merely stands beside an answer or tries it out."""
    return cell["cell_type"] != "code" or role_of(cell) == "answer" or bool(kept(cell).get("part_of"))


def _added_cells(notebook: SheetNotebook, cells: list[Cell]) -> list[Cell]:
    """Return the cells that the student added, or that were plain and are changed."""
    plain = (cell for cell in cells if not grade_id(cell))
    return [cell for cell in plain if (text := as_typed(cell).strip()) and text not in notebook.texts]


def _helpers(answer: list[Cell], others: list[Cell]) -> list[Cell]:
    """Return those of the `others` that define a name which the answer needs, directly or not."""
    code = [cell for cell in answer if cell["cell_type"] == "code"] if others else []
    used = {name for cell in code for found in statements(as_typed(cell)) for name in found.uses}
    needed = [cell for cell in others if cell["cell_type"] == "code" and used & bound_names(as_typed(cell))]
    return [*_helpers(needed, [cell for cell in others if cell not in needed]), *needed] if needed else []


def _without_spacing(cell: Cell) -> list[str]:
    lines = map(str.rstrip, as_typed(cell).splitlines())
    return [*filter(None, lines)] if cell["cell_type"] == "code" else as_typed(cell).split()


def _outputs(cell: Cell) -> object:
    """Return what a cell showed, but for its count and the line numbers of an error."""
    return [[*map(output.get, ("text", "data", "ename", "evalue"))] for output in cell.get("outputs", ())]
