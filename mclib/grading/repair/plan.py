"""Repair one notebook, and say what was done."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from mclib.authoring.cells import VERSION_CELL
from mclib.authoring.numbering import version_in
from mclib.authoring.release_steps import with_points
from mclib.authoring.task import Kind
from mclib.classroom.records import Concern, Doubt
from mclib.files.labels import grade_id
from mclib.files.notebooks import Document, NotebookCell, SavedRun
from mclib.grading.repair.code import expected, statements, unfenced
from mclib.grading.repair.definitions import Spare, Supplier
from mclib.grading.repair.matching import is_untouched, match_cells, squeeze
from mclib.grading.repair.placing import PlannedCell, arrange, in_order
from mclib.grading.sheet import SKIPPED, SheetCell, SheetNotebook, SheetTask

NO_COST = "This cost no points."  # a repair never lowers a score


@dataclass(eq=False)
class Plan:
    """`alternatives` are other orders worth a try if points are lost. The first moves nothing at all."""

    notebook: SheetNotebook
    python: str | None = None  # the version that the student ran it with
    items: list[PlannedCell] = field(default_factory=list)
    alternatives: list[list[PlannedCell]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    from_older_sheet: set[SheetTask] = field(default_factory=set)

    def answer_to(self, task: SheetTask) -> list[PlannedCell]:
        """Return the cells that answer a task: its own, and those in which its answer was found."""
        first = task.answers_and_tests[0]
        return [i for i in self.items if first in i.answers or (i.cell in task.answers and not i.fixed)]

    def work_by_task(self) -> dict[SheetTask, list[PlannedCell]]:
        """Return each task's answer, with any cells that the student added just below or above it."""
        beside: dict[PlannedCell, SheetTask] = {}
        for order in (self.items, reversed(self.items)):
            task = None
            for item in order:
                text = item.source.strip()
                if item.cell or (text and text in self.notebook.texts):
                    task = item.cell and self.notebook.task_of.get(item.cell)
                elif task and text and not item.answers:
                    beside.setdefault(item, task)
        work = {task: self.answer_to(task) for task in self.notebook.tasks}
        for item, task in beside.items():
            work[task] = sorted([*work[task], item], key=self.items.index)
        return work

    def redefined_below(self, task: SheetTask) -> str | None:
        """A name that a task asks for, and that a cell of the student's defines again after its tests."""
        wanted = expected(self.notebook)
        names = {name for cell in task.answers for name in wanted.names.get(cell, ())}
        last = max(position for position, item in enumerate(self.items) if item.cell in task.tests)
        later = [each for each in self.items[last:] if each.is_code and not (each.cell or each.borrowed)]
        return min((name for item in later for name in wanted.defined_by(item.source) & names), default=None)

    def doubt(self, kind: Doubt, text: str, cells: Iterable[SheetCell]) -> None:
        self.concerns.append(Concern(kind, text, tuple(map(self.notebook.key, cells))))

    def note(self, cells: Iterable[str], text: str) -> None:
        """Say what was repaired. `text` has a place for the cells' names."""
        if names := [f"`{name[:40]}`" for name in dict.fromkeys(cells)]:
            more = f" and {len(names) - 6} more" if len(names) > 6 else ""
            self.notes.append(f"{text.format(', '.join(names[:6]) + more)} {NO_COST}")


def repair(notebook: SheetNotebook, document: Document) -> Plan:
    plan = Plan(notebook, document.python)
    cells, rejoined = _rejoin(document.cells)
    plan.note(rejoined, "A cell was split in the middle of a statement, at {}, so we joined it again.")
    positions = match_cells(notebook, cells)
    items, spares = _items(notebook, cells, positions)
    missing = [cell for cell in notebook.cells if cell not in positions]
    deleted = [cell for cell in missing if cell.type == "code" and cell.role == "plain"]
    spares += [Spare(cell.source, "a cell of the sheet that had been deleted") for cell in deleted]
    spares += [Spare(_given_code(cell), "the sheet") for cell in missing if cell.id and not cell.fixed]
    anchors = in_order(items)
    _describe(plan, cells, positions, anchors)
    items += [_from_sheet(cell, absent=True) for cell in notebook.by_id.values() if cell not in positions]
    plan.items = arrange(notebook, items, anchors, late=True)
    others = [arrange(notebook, items, kept, late=False) for kept in (set(positions), anchors)]
    supplier = Supplier(notebook, plan.items, spares)
    for task in notebook.tasks:
        for text, is_guess in supplier.serve(task):
            if is_guess:
                plan.doubt(Doubt.REPAIR, text, task.scored)
            elif (note := f"{text} {NO_COST}") not in plan.notes:
                plan.notes.append(note)
    orders = dict.fromkeys(tuple(item for item in order if item.is_code) for order in (plan.items, *others))
    plan.alternatives = [list(order) for order in orders][1:]
    _gather_manual_answers(plan)
    return plan


def _rejoin(cells: Sequence[NotebookCell]) -> tuple[list[NotebookCell], list[str]]:
    """Join two code cells where one is broken, and the two together are whole."""
    joined: list[NotebookCell] = []
    names = []
    for cell in cells:
        first = joined[-1] if joined else cell
        if joined and first.type == cell.type == "code" and cell.grade_id in (None, first.grade_id):
            whole = f"{first.source.rstrip()}\n{cell.source}"
            if _is_cut(first.source, cell.source) and statements(whole):
                joined[-1] = replace(first, source=whole, intact=False, saved=None)
                names.append(first.grade_id or first.source.strip().partition("\n")[0])
                continue
        joined.append(cell)
    return joined, names


def _is_cut(first: str, second: str) -> bool:
    if not statements(first):
        return any(line.partition("#")[0].strip() for line in first.splitlines())
    indented = second.lstrip("\n")[:1].isspace()
    returns = bool(re.search(r"\breturn\b", second)) and "def " not in second
    return statements(first)[-1].deferred and indented and returns


def _items(
    notebook: SheetNotebook, cells: Sequence[NotebookCell], positions: dict[SheetCell, int]
) -> tuple[list[PlannedCell], list[Spare]]:
    """What the student added to a cell that comes from the sheet is kept: text as a cell, code as a spare."""
    sheet_cells = {position: cell for cell, position in positions.items()}
    items, spares, guesses = [], [], []
    for position, cell in enumerate(cells):
        known = sheet_cells.get(position)
        copy_of = None if known else notebook.by_id.get(cell.grade_id or "")
        is_edited = known and not (cell.intact or cell.source in known.versions)
        if known and known.fixed:
            items.append(_from_sheet(known, saved=cell.saved if is_untouched(cell.source, known) else None))
            if is_edited and known.type == "code" and (code := _added_code(cell, known)):
                spares.append(Spare(code, f"the read-only cell `{known.id}`", guess=known.role == "test"))
        elif known and known.role == "answer":
            items.append(_answer(cell, known))
            continue
        elif not (copy_of and _repeats(cell, copy_of)):
            runs = SKIPPED not in cell.tags
            items.append(PlannedCell(cell.type, cell.source, known, runs, cell.attachments, saved=cell.saved))
            if copy_of and copy_of.role == "answer":
                items[-1].answers.add(notebook.task_of[copy_of].answers[0])
            if cell.type != "code" and (known is None or known.type == "code"):
                guesses.append(Spare(unfenced(cell.source), "a text cell", guess=True))
        if known and is_edited and known.type == "markdown" and (text := _added_text(cell, known)):
            added = PlannedCell("markdown", text, attachments=cell.attachments, borrowed=not known.fixed)
            items.append(added)
    return items, spares + guesses


def _from_sheet(cell: SheetCell, saved: SavedRun | None = None, absent: bool = False) -> PlannedCell:
    """A deleted answer comes back as its stub, to be marked, but must not run over the student's work."""
    runs = cell.fixed and cell.runs
    return PlannedCell(cell.type, cell.source, cell, runs, cell.attachments, saved=saved, absent=absent)


def _answer(cell: NotebookCell, known: SheetCell) -> PlannedCell:
    source = unfenced(cell.source) if known.type == "code" != cell.type else cell.source
    is_as_given = source in known.versions if known.type == "code" else is_untouched(source, known)
    answered = bool(source.strip()) and not (cell.intact or is_as_given)
    return PlannedCell(known.type, source, known, known.runs, cell.attachments, answered, cell.saved)


def _given_code(cell: SheetCell) -> str:
    """The imports and helpers that a stub comes with."""
    solution = statements(cell.solution)
    return "\n".join(statement.text for statement in statements(cell.released) if statement in solution)


def _added_code(cell: NotebookCell, known: SheetCell) -> str:
    given = {statement for version in known.versions for statement in statements(version)}
    return "\n".join(statement.text for statement in statements(cell.source) if statement not in given)


def _added_text(cell: NotebookCell, known: SheetCell) -> str:
    given = {squeeze(line) for version in known.versions for line in version.splitlines()}
    lines = cell.source.splitlines()
    if given - {""} - set(map(squeeze, lines)) and not known.fixed:
        return ""  # reworded, by the student or since the release; a plain cell is kept as it is anyway
    return "\n".join(line for line in lines if not line.strip() or squeeze(line) not in given).strip()


def _repeats(cell: NotebookCell, original: SheetCell) -> bool:
    """A copy or a piece of a test adds nothing to the whole test, which runs anyway."""
    return original.role == "test" and any(squeeze(cell.source) in squeeze(v) for v in original.versions)


def _describe(
    plan: Plan, cells: Sequence[NotebookCell], positions: dict[SheetCell, int], anchors: set[SheetCell]
) -> None:
    known = plan.notebook.by_id
    found = {cell: cells[positions[cell]] for cell in known.values() if cell in positions}
    counts = Counter(cell.grade_id for cell in cells if cell.grade_id)
    if found and not counts.keys() & known.keys():
        text = "The notebook had lost the hidden labels of its cells, so we recognised them by their content."
        plan.notes.append(f"{text} {NO_COST}")
    else:
        unlabelled = [cell.id for cell, theirs in found.items() if theirs.grade_id != cell.id]
        plan.note(unlabelled, "We found {} in a new cell, and recognised it by its content.")
    copied = (name for name in known if counts[name] > 1)
    plan.note(copied, "We found {} copied or split, and kept every part.")
    ours = {*map(grade_id, plan.notebook.handout["cells"])}
    strange = (name for name in counts if name not in ours)
    plan.note(strange, "The sheet has no {}, so we ran it as an ordinary cell.")
    if (imprint := known.get(VERSION_CELL)) in found:
        own, now = version_in(found[imprint].source), version_in(imprint.released)
        if 0 < own < now:
            plan.notes.append(f"This is work on version {own} of the sheet. It was graded by version {now}.")
    lacking = (c.id for c in known.values() if c.fixed and c not in found and c.id != VERSION_CELL)
    plan.note(lacking, "The notebook lacks {}, so we took it from the sheet.")
    changed = [c for c, theirs in found.items() if not is_untouched(theirs.source, c)]
    edited = (c.id for c in changed if c.fixed and not found[c].intact)
    plan.note(edited, "The read-only {} had been edited, so we restored it from the sheet.")
    retyped = (c.id for c, theirs in found.items() if theirs.type != c.type)
    plan.note(retyped, "The cell type of {} had been changed, so we changed it back.")
    moved = (c.id for c in found if c.fixed and c not in anchors)
    plan.note(moved, "We found {} out of place, and put it back in the sheet's order.")
    # A cell that still has its checksum, and is not the sheet's, is as an earlier release had it.
    intact = (c for c in changed if found[c].intact)
    outdated = {c for c in intact if with_points(found[c].source, c.points or 0) != c.released}
    older = {cell for cell in outdated if cell.type == "code"}
    for task in plan.notebook.tasks:
        if task.kind is Kind.PROOF and outdated.isdisjoint(plan.notebook.statement_of(task)):
            older -= {*task.tests}  # the problem is the same, and only its routes differ
        deleted = [cell for cell in task.answers if cell not in found and cell.role == "answer"]
        is_new = deleted and found.keys().isdisjoint(task.tests)
        older_setup = any(c.role == "locked" and c.index < task.answers_and_tests[-1].index for c in older)
        if is_new or older_setup or older.intersection(task.answers_and_tests):
            plan.from_older_sheet.add(task)
        elif deleted:
            plan.notes.append(f"The cell for the answer `{deleted[0].id}` had been deleted.")


def _gather_manual_answers(plan: Plan) -> None:
    """Work that stands beside its place must reach the person who marks it, and not be taken for a blank."""
    notebook = plan.notebook
    blank = []
    for task in notebook.tasks:
        for cell in task.answers:
            item = next(item for item in plan.items if item.cell is cell)
            if cell.role == "task":
                for own in _beside(plan.items, item, 1):
                    own.answers.add(cell)
            elif cell.type == "markdown":
                _gather_text(plan, item, cell)
            elif cell.points is not None:
                _gather_code(plan, item, cell)
            if cell.role == "answer" and not any(i.answered or i.cell is None for i in plan.answer_to(task)):
                blank.append((task, item))
    strays = [item for item in plan.items if item.cell is None and _has_work(item) and not item.answers]
    for task, item in blank:
        manual = item.cell is not None and item.cell.points is not None
        following = plan.items[plan.items.index(item) :] if manual else _beside(plan.items, item, 1)
        near = [own for own in following if own in strays]
        kind = item.type if manual else "markdown"
        if task.scored and any(own.type == kind and not own.borrowed for own in near):
            text = f"`{task.name}` is blank, but a cell that the student added may be its answer."
            plan.doubt(Doubt.REPAIR, text, task.scored)
    # Text typed into a plain cell is still in that cell; the copy was only needed to find it.
    plan.items = [item for item in plan.items if not (item.borrowed and item.type == "markdown")]


def _gather_text(plan: Plan, item: PlannedCell, cell: SheetCell) -> None:
    parts = [own for own in plan.items if cell in own.answers and own.type == "markdown"]
    if not item.answered:
        nearby = _beside(plan.items, item, -1) + _beside(plan.items, item, 1)
        parts += [own for own in nearby if _is_prose(own) and not own.answers and own not in parts]
    written = [own for own in plan.items if own in parts or (own is item and item.answered)]
    texts = dict.fromkeys(own.source for own in written if not is_untouched(own.source, cell))
    if parts and texts:
        if not item.answered:
            plan.notes.append(f"We found the answer to `{cell.id}` in another cell. {NO_COST}")
        item.source, item.answered = "\n\n".join(texts), True
        item.attachments = {name: data for own in written for name, data in own.attachments.items()}
    plan.items = [own for own in plan.items if own not in parts or own.type != "markdown"]
    for own in _beside(plan.items, item, 1):
        if item.answered and own.type == "markdown":
            own.answers.add(cell)


def _gather_code(plan: Plan, item: PlannedCell, cell: SheetCell) -> None:
    wanted = expected(plan.notebook)
    own_code = [own for own in plan.items if own.cell is None and own.type == "code" and not own.borrowed]
    nearby = _beside(plan.items, item, 1) + ([] if item.answered else _beside(plan.items, item, -1))
    for own in own_code:
        defines = wanted.defined_by(own.source) & wanted.names[cell]
        if not is_untouched(own.source, cell) and (cell in own.answers or defines or own in nearby):
            own.answers.add(cell)
            if not item.answered:
                item.answered = True
                plan.notes.append(f"We found the answer to `{cell.id}` in another cell. {NO_COST}")


def _beside(items: list[PlannedCell], item: PlannedCell, direction: int) -> list[PlannedCell]:
    """The student's own cells next to `item`, as far as the next cell of the sheet."""
    onwards = items[items.index(item) :: direction][1:]
    found = [*takewhile(lambda other: other.cell is None, onwards)]
    return [own for own in found[::direction] if _has_work(own)]


def _has_work(item: PlannedCell) -> bool:
    return bool(item.source.strip()) and "colab.research.google.com" not in item.source  # Colab's badge


def _is_prose(item: PlannedCell) -> bool:
    """Text, or a code cell that holds only comments or is not Python at all."""
    return item.type != "code" or all(s.text[:1] in "'\"" for s in statements(item.source))
