"""Pack a task's checks into its test cells."""

import contextlib
import io
import os
import re
from collections.abc import Sequence
from unittest.mock import patch

from nbformat import NotebookNode

from mclib import proofs
from mclib._errors import CourseError
from mclib.authoring import cases
from mclib.authoring.blocks import Block, contents
from mclib.authoring.cells import HIDE, PACKED, SHOW, own
from mclib.authoring.keys import option_lines, question_block, read_question, require_same_options
from mclib.authoring.notation import read_edited, without_markers
from mclib.authoring.task import Kind, Task, statement_cell, tasks_in, with_numbers
from mclib.files.labels import grade_id, points_of
from mclib.files.trees import digest
from mclib.tasks import ProofTask
from mclib.tasks.packing import FORMAT, pack, unpack
from mclib.tasks.questions.question import BLANK

Stored = dict[str, Sequence[Sequence[str]]]  # the packed checks of a task, by the digest of their source

_NAME = re.compile(r"(?m)^(?:def |class )?(\w+)(?:\(| =|,|:)")  # that a line defines
_AS_TYPED = "<details><summary>The problem as typed, with the names to use</summary>"
_PROBLEM = re.compile(
    rf"^(?:(?:> .*\n)+\n{_AS_TYPED}\n\n)?(?P<block>(?P<fence>```+|~~~+) *\w+ +problem\b(?s:.*?)\n(?P=fence))"
    r"(?:\n\n</details>)?",
    re.MULTILINE,
)


def write_checks(
    task: Task[NotebookNode], above: Sequence[NotebookNode], tasks: Sequence[Task], stored: Stored
) -> list[str]:
    """Bring a task's checks and its starting text up to date, and return notices for the author.

    `above` are the sheet's cells above the answer, and `tasks` all its tasks. Cases and schemes are made
    anew only if `stored` lacks them.
    """
    notices, start = [], task.public.start and task.cell(task.public.start)
    try:
        if block := question_block(with_numbers(task.secret.notes, tasks)):
            start = _write_question(task, block)
        elif task.kind is Kind.PROOF:
            _write_scheme(task, tasks[: tasks.index(task)], stored)
        elif task.secret.cases:
            notices = _write_cases(task, above, stored)
    except (cases.Fault, ValueError) as error:
        test = task.tests[min(getattr(error, "test", 0), len(task.tests) - 1)]
        raise CourseError(f"The test `{grade_id(test)}` cannot be made: {error}") from error
    if start:
        own(task.answers[0])["start"] = start
    else:
        task.answers[0].metadata.get("mclib", {}).pop("start", None)
    return [f"In `{task.name}`, {notice}." for notice in notices]


def refresh_schemes(cells: Sequence[NotebookNode]) -> None:
    """Pack each proof's scheme anew if its model proofs differ from those of the last release.

    So a route that is added to the source counts at the next grading, and so do the model proofs of a sheet
    that was released with no scheme.
    """
    for task in tasks_in(cells):
        statement = statement_cell(task)
        if statement and contents(statement.source, "problem") and task.answers and task.tests:
            edited, test = read_edited(task), task.tests[0]
            if own(test).get("made_from") != _scheme_key(edited):
                _fill(test, _packed_proof(edited))


def with_typeset_problem(statement: str, problem: str) -> str:
    """Show a statement's problem as mathematics, and fold its source away."""
    typeset = proofs.typeset_problem(problem).to_markdown()
    return _PROBLEM.sub(lambda old: f"{typeset}\n\n{_AS_TYPED}\n\n{old['block']}\n\n</details>", statement, 1)


def without_typeset_problem(statement: str) -> str:
    return _PROBLEM.sub(r"\g<block>", statement)


def scope_after(cells: Sequence[NotebookNode]) -> cases.Scope:
    """Run cells, and return what they define. A cell that needs a notebook around it is passed over."""
    scope: cases.Scope = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()), patch.dict(os.environ, MPLBACKEND="agg"):
        for cell in filter(_defines, cells):
            with contextlib.suppress(Exception):
                exec(re.sub(r"(?m)^[%!].*", "", cell.source), scope)
    return scope


def _defines(cell: NotebookNode) -> bool:
    name, is_scored = grade_id(cell), points_of(cell) is not None
    return cell.cell_type == "code" and not (is_scored or name == "install" or name.endswith("-try"))


def _write_question(task: Task[NotebookNode], block: Block) -> str:
    """Pack a question, and return its answer's start. With points, only the hidden part has its answer."""
    question, (answer,), test = read_question(block), task.answers, task.tests[0]
    if statement := statement_cell(task):
        require_same_options(statement.source, option_lines(block))
    packed = PACKED.findall(test.source)
    if packed[-1]:  # the solution follows the notes, unless its author has edited it too
        answer.source = answer.source.replace(task.cell(unpack(packed[-1]).right), task.cell(question.right))
    if task.total and len(packed) == 1:
        hidden = f'\n    {HIDE}\n    unpack(""),\n    {SHOW}'
        test.source = re.sub(f"{PACKED.pattern},?", lambda shown: f'unpack(""),{hidden}', test.source)
    _fill(test, pack(question.without_answer() if task.total else question), pack(question))
    return f"{task.cell(BLANK)}  # {question.wanted}"


def _scheme_key(task: Task) -> str:
    return digest(FORMAT, task.name, task.public.problem, task.public.start, task.secret.models)


def _packed_proof(task: Task, before: Sequence[str] | None = None) -> str:
    """Pack a proof's check with its scheme. Raises ValueError if that cannot be made, or marks unfairly.

    With `before`, the model proof of the task before if there is one, the scheme is tested first.
    """
    problem, models, scheme = task.public.problem, task.secret.models, ""
    if models and before is not None:
        scheme = proofs.tested_scheme(problem, models, before).to_json()
    elif models:
        scheme = proofs.make_scheme(problem, models).to_json()
    return pack(ProofTask(task.name, problem, scheme, task.public.start))


def _write_scheme(task: Task[NotebookNode], earlier: Sequence[Task], stored: Stored) -> None:
    key, test = _scheme_key(task), task.tests[0]
    if own(test).get("made_from") != key:
        if key not in stored:
            before = [other.secret.solution for other in earlier if other.kind is Kind.PROOF][-1:]
            # A task that is out already with no scheme must not block a correction to the rest of its sheet.
            is_out = "made_from" not in own(test) and any(PACKED.findall(test.source))
            stored[key] = [[_packed_proof(task, [] if is_out else before)]]
        _fill(test, *stored[key][0])
        own(test)["made_from"] = key
    if statement := statement_cell(task):
        statement.source = with_typeset_problem(statement.source, task.public.problem)


def _write_cases(task: Task[NotebookNode], above: Sequence[NotebookNode], stored: Stored) -> list[str]:
    solution, tests = without_markers(task.answers[0].source), task.tests
    # Of the cells above, those count that define a name which this task mentions.
    words = set(re.findall(r"\w+", solution + task.secret.notes))
    used = [cell.source for cell in filter(_defines, above) if words.intersection(_NAME.findall(cell.source))]
    key = digest(FORMAT, solution, task.secret.notes, used)
    if own(tests[0]).get("made_from") == key:
        return []
    if (count := len(task.secret.cases)) != len(tests):
        raise cases.Fault(f"its notes have {count} block(s) of cases for {len(tests)} test cell(s)")
    notices: list[str] = []
    if key not in stored:
        stored[key], notices = cases.build(task, solution, scope_after(above))
    for test, packed in zip(tests, stored[key], strict=True):
        _fill(test, *packed)
    shown = [unpack(visible) for visible, _ in stored[key]]
    # Students get this digest. Guesses at a bare value could be tried against it.
    own(tests[0])["made_from"] = key if all(each.cases for each in shown) else ""
    if statement := statement_cell(task):
        statement.source = _with_tools(statement.source, shown[0].forbidden, shown[0].allowed)
    return notices


def _fill(test: NotebookNode, *packed: str) -> None:
    """Replace the packed texts of a test cell. Whatever else it holds is the author's."""
    texts = iter(packed)
    test.source = PACKED.sub(lambda old: f'unpack("{next(texts, old[1])}")', test.source)


def _with_tools(statement: str, forbidden: Sequence[str], allowed: Sequence[str]) -> str:
    """Put the line on tools into a statement, above its hints."""

    def listed(entries: Sequence[str]) -> str:
        *some, last = [f"`{e.removeprefix('mclib.')}`" for e in entries if e.startswith("mclib.")] or [""]
        return f"{', '.join(some)} and {last}" if some else last

    if "mclib" in forbidden:
        tools = f"from `mclib`, only {listed(allowed)}" if allowed else "nothing from `mclib`"
    else:
        tools = listed(forbidden) and f"from `mclib`, anything but {listed(forbidden)}"
    text, details, hints = re.sub(r"\n\n\*\*Tools:\*\* .*`mclib`.*", "", statement).partition("\n\n<details>")
    return text + f"\n\n**Tools:** {tools}." * bool(tools) + details + hints
