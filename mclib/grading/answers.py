"""Group the students who gave the same answer to a task."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, TaskScore
from mclib.files.labels import Cell
from mclib.files.notebooks import read_json
from mclib.files.trees import digest
from mclib.grading.autograded import answer_cells
from mclib.grading.sheet import Sheet


@dataclass(frozen=True)
class Answer:
    """One answer to a task, and all who gave it. `code` changes whenever a mark on it might have to."""

    task: TaskScore
    text: str
    is_code: bool
    code: str
    results: tuple[Result, ...]

    @property
    def doubts(self) -> list[str]:
        concerns = (concern for result in self.results for concern in result.concerns)
        return [
            *dict.fromkeys(each.text for each in concerns if not set(each.cells).isdisjoint(self.task.keys))
        ]


def distinct_answers(
    classroom: Classroom,
    sheet: Sheet,
    results: Iterable[Result],
    tasks_of: Callable[[Result], Iterable[TaskScore]],
) -> list[Answer]:
    """List the answers to some tasks, in the sheet's order. Those that differ only in spacing are one."""
    first: dict[str, Answer] = {}
    givers: dict[str, list[Result]] = {}
    for result in results:
        for answer in _answers(classroom, sheet, result, {task.key: task for task in tasks_of(result)}):
            first.setdefault(answer.code, answer)
            givers.setdefault(answer.code, []).append(result)
    order = [outline.key for notebook in sheet.notebooks for outline in notebook.outlines]
    answers = (replace(answer, results=tuple(givers[code])) for code, answer in first.items())
    return sorted(answers, key=lambda answer: (order.index(answer.task.key), -len(answer.results)))


def _answers(
    classroom: Classroom, sheet: Sheet, result: Result, wanted: dict[str, TaskScore]
) -> Iterator[Answer]:
    for notebook in sheet.notebooks if result.score is not None else ():
        if not any(task.notebook == notebook.name for task in wanted.values()):
            continue
        path = classroom.autograded(result.work, sheet.name) / f"{notebook.name}.ipynb"
        for source, cells in answer_cells(
            notebook, read_json(path)["cells"] if path.is_file() else []
        ).items():
            if task := wanted.get(notebook.task_key(source)):
                texts = ["".join(cell["source"]).strip("\n") for cell in cells]
                # Where the text is not all of it, such as beside a picture, only the same file is the same.
                whole = any(texts) and not any("![" in text or "<img" in text for text in texts)
                work = [*map(_without_spacing, cells)] if whole else result.grading.inputs.submission
                scores = [(mark.auto, mark.points) for key in task.keys if (mark := result.marks.get(key))]
                code = "a" + digest(sheet.name, task.key, work, scores)[:12]  # a spreadsheet sees no number
                is_code = any(cell["cell_type"] == "code" for cell in cells)
                yield Answer(task, "\n\n".join(filter(None, texts)), is_code, code, ())


def _without_spacing(cell: Cell) -> list[str]:
    text = "".join(cell["source"])
    return (
        [*filter(None, map(str.rstrip, text.splitlines()))] if cell["cell_type"] == "code" else text.split()
    )
