"""What a marker is told of a task: its question, its model answers, and the items that earn its points."""

from collections.abc import Sequence
from dataclasses import dataclass

from mclib.authoring.cells import PACKED, points_text, text_cell
from mclib.authoring.keys import Items, model_answer, rubric_of
from mclib.authoring.notation import read_edited, without_markers
from mclib.authoring.task import Kind
from mclib.classroom.folder import Classroom
from mclib.grading.answers import Answer
from mclib.grading.sheet import SheetNotebook, SheetTask
from mclib.grading.sheet_source import load_sheet
from mclib.proofs import Scheme
from mclib.tasks import ProofTask, unpack


@dataclass(frozen=True)
class Briefing:
    """`models` are each a cell's type and text. An answer earns its best sum on one of the `routes`."""

    notebook: SheetNotebook
    task: SheetTask
    models: list[tuple[str, str]]
    routes: list[Items]

    @property
    def question(self) -> str:
        parts = [text.strip() for _, text in self.notebook.question(self.task, for_marker=True)]
        return "\n\n".join(filter(None, [self.task.heading, *parts]))

    @property
    def rubric_lines(self) -> list[str]:
        """The items that a student is told of, earned or not. A proof's would give its route away."""
        items = self.routes[0] if self.routes and self.task.kind is Kind.WRITTEN else []
        return [f"{phrase} ({points_text(round(points, 2))})" for phrase, points in items]


def briefings(classroom: Classroom, sheet: str, answers: Sequence[Answer]) -> dict[str, Briefing]:
    """Return one for each task that has an answer, by its key."""
    keys = {answer.task.key for answer in answers}
    notebooks = load_sheet(classroom, sheet).notebooks if keys else ()
    tasks = {notebook.task_key(task): (notebook, task) for notebook in notebooks for task in notebook.tasks}
    return {key: _briefing(*tasks[key]) for key in tasks if key in keys}


def _briefing(notebook: SheetNotebook, task: SheetTask) -> Briefing:
    models = [(cell.type, without_markers(cell.solution)) for cell in task.answers if cell.solution]
    checks = [unpack(text) for test in task.tests for text in PACKED.findall(test.source)[:1] if text]
    schemes = [Scheme.from_json(c.scheme) for c in checks if isinstance(c, ProofTask) and c.scheme]
    routes = [
        [(each.phrase, each.points * task.total / sum(m.points for m in route)) for each in route]
        for scheme in schemes
        for route in scheme.routes
    ]
    if task.kind is Kind.WRITTEN and models and (rubric := rubric_of(task.name, models[0][1], task.total)):
        models, routes = [("markdown", model_answer(models[0][1]))], [rubric]
    if len(routes) > 1:
        solved = task.with_parts(lambda cell: text_cell(cell.id, cell.solution or cell.source))
        models = [("code", task.cell(model)) for model in read_edited(solved).secret.models]
    return Briefing(notebook, task, models, routes)
