"""Parse a task as its author writes it: a heading, a statement and fenced blocks. See docs/authors.md."""

import ast
import contextlib
import keyword
import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nbformat import NotebookNode

from mclib._errors import CourseError
from mclib.authoring.blocks import LIKE_AN_IDEA, SECRET_ROLES, Block, blocks, contents, is_like_notation
from mclib.authoring.keys import option_lines, question_block, read_question, read_rubric
from mclib.authoring.task import Kind, Part, Public, SampleAnswer, Secret, Task, statement_cell
from mclib.files.labels import grade_id
from mclib.tasks.packing import QUESTIONS

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
NOTES = re.compile(r"^_notes = r'''\n(.*?)\n'''$", re.MULTILINE | re.DOTALL)

_TITLE = re.compile(
    r"#{2,6} +(?:Task \d+[:.] +)?(?P<title>.+?) +"
    r"\((?:optional|(?P<points>\d+(?:\.\d+)?(?: \+ \d+(?:\.\d+)?)*) points?)\) *"
)
_LABEL = re.compile(r"(Hint|Idea|Try|Try answer): +")
_ENTRY = re.compile(r"^## +(?P<name>.+?)(?:: +(?P<advice>.*(?:\n#  .*)*))?$", re.MULTILINE)
_MARKER = re.compile(rf"^ *(?:{BEGIN}|{END})\n?", re.MULTILINE)
_KINDS = {"solution": Kind.CODE, "proof": Kind.PROOF, "written": Kind.WRITTEN}  # by the answer's block
_KINDS |= dict.fromkeys(QUESTIONS, Kind.QUESTION)
_FURTHER = {  # the secret blocks that may go with the answer's
    Kind.CODE: {"start", "cases", "rule", "check", "right", "wrong", "try"},
    Kind.PROOF: {"start", "check", "right", "wrong", "try"},
    Kind.QUESTION: {"try"},
    Kind.WRITTEN: {"rubric", "try"},
}
_TAKEN = ("mark", "unpack", "standing", "np")  # a sheet's own cells define these


def read_task(text: str, advice: dict[str, str] | None = None) -> Task[str]:
    """Parse one task. A wrong answer without a sentence takes that of its name in `advice`, which grows."""
    text = "\n".join(line.rstrip() for line in text.splitlines())
    heading, *body = blocks(text)
    if not (title := _TITLE.fullmatch(heading.source)):
        form = "a heading such as `### Margins (2 points)`"
        raise CourseError(f"A task starts with {form}, and not with `{heading.source[:60]}`.")
    points = [float(part) for part in (title["points"] or "0").split(" + ")]
    try:
        _refuse_near_misses(body)
        task = _with_blocks(_begun(title["title"], points, body), text)
        tests = len(task.secret.checks or task.secret.cases) if task.kind is Kind.CODE else 1
        if tests != len(points):
            needed = "one block marked `cases` for each" if task.kind is Kind.CODE else "just one"
            raise heading.fault(f"it needs {needed} number of points in its heading.")
        # Wrong proofs all go by the checker's few verdicts, so their sentences do not carry over.
        sentences, wrong = advice if advice is not None and task.kind is Kind.CODE else {}, []
        for answer in task.secret.wrong:
            sentences[answer.name] = answer.advice or sentences.get(answer.name, "")
            wrong.append(replace(answer, advice=sentences[answer.name]))
        return replace(task, secret=replace(task.secret, wrong=wrong, notes=_notes(task, body, wrong)))
    except SyntaxError as error:
        line = (error.text or "").strip()
        raise CourseError(f"In the task “{title['title']}”, “{line}” is not Python: {error.msg}.") from None
    except ValueError as error:
        raise CourseError(f"The task “{title['title']}” cannot be read: {error}") from None


def read_edited(task: Task[NotebookNode]) -> Task[NotebookNode]:
    """Parse a task that is in its cells already, where its author may have edited it."""
    statement = statement_cell(task)
    problem = "\n".join(contents(statement.source, "problem")[:1]) if statement else ""
    notes = "\n".join(NOTES.findall(task.tests[0].source))
    kind = Kind.QUESTION if question_block(notes) else Kind.PROOF if problem else Kind.CODE
    solution = without_markers(task.answers[0].source)
    secret = Secret(_proof_in(solution) if kind is Kind.PROOF else solution, notes=notes)
    try:
        return _with_blocks(replace(task, kind=kind, public=Public(problem=problem), secret=secret), notes)
    except (ValueError, SyntaxError) as error:
        raise CourseError(f"The notes in `{grade_id(task.tests[0])}` cannot be read: {error}") from None


def _proof_in(cell: str) -> str:
    """Return the string that an answer cell assigns, or nothing if the cell is not that simple."""
    with contextlib.suppress(SyntaxError):
        match ast.parse(cell).body:
            case [*_, ast.Assign(value=ast.Constant(value=str(proof)))]:
                return proof.strip("\n")
    return ""


def folded(label: str, text: str) -> str:
    """Return Markdown that shows only `label` until it is clicked."""
    return f"<details><summary>{label}</summary>\n\n{text}\n\n</details>"


def without_markers(code: str) -> str:
    return _MARKER.sub("", code).rstrip()


def function_in(code: str, name: str) -> ast.FunctionDef | None:
    found = next((each for each in ast.parse(code).body if getattr(each, "name", "") == name), None)
    return found if isinstance(found, ast.FunctionDef) else None


def split_function(code: str, name: str) -> tuple[str, str]:
    """Return a function's first lines, down to its docstring, and its body. A variable is all body."""
    if not (function := function_in(code, name)):
        return "", code
    first, lines = function.body[0], code.split("\n")
    if first.lineno == function.lineno:
        raise ValueError("put the function's body on lines of its own.")
    cut = (first.end_lineno or 0) if ast.get_docstring(function) else first.lineno - 1
    while not ast.get_docstring(function) and lines[cut - 1].lstrip().startswith("#"):
        cut -= 1
    return "\n".join(lines[function.lineno - 1 : cut]) + "\n", "\n".join(lines[cut:])


def _refuse_near_misses(body: Sequence[Block]) -> None:
    """Refuse a block that was probably meant as a secret, and would become a part of the statement."""
    below_a_secret = False
    for block in body:
        below_a_secret |= block.is_secret
        shown = [] if block.is_secret else block.source.split("\n")
        for number, line in enumerate(shown, block.line):
            opens_code = number == block.line and block.info is not None and not block.role
            if is_like_notation(line) or (opens_code and (below_a_secret or len(block.info or ()) > 1)):
                advice = (
                    "A block that they must not see starts at the left margin with three backticks, a "
                    f"language and one of the words {', '.join(SECRET_ROLES)}. Code for them to read has "
                    "only a language, and stands above the solution."
                )
            elif LIKE_AN_IDEA.match(line) and not (number == block.line and _LABEL.match(line)):
                advice = "To keep it back, start a paragraph with `Idea: `."
            else:
                continue
            raise ValueError(f"line {number}, “{line.strip()[:40]}”, would be shown to students. {advice}")


def _begun(title: str, points: list[float], body: Sequence[Block]) -> Task[str]:
    """Read what is written only once: the answer, statement, hints, idea, trial and hand-written checks."""
    secrets = [block for block in body if block.is_secret]
    answers = [block for block in secrets if block.role in _KINDS]
    if len(answers) != 1:
        words = ", ".join(f"`{role}`" for role in _KINDS)
        raise (answers or secrets)[-1].fault(
            f"a task needs one block marked {words}. Give each task its own cell. "
            "To add to a task that was released, edit `_notes` in its test cell."
        )
    (answer,) = answers
    kind = _KINDS[answer.role]
    for block in secrets:
        if block is not answer and block.role not in _FURTHER[kind]:
            raise block.fault(f"a {kind} task has no use for this block.")
    if kind is Kind.WRITTEN and not any(points):
        raise answer.fault("a written task is marked by hand, so its heading needs points.")
    name = _defined_name(answer.content) if kind is Kind.CODE else answer.name
    if not name.isidentifier() or keyword.iskeyword(name) or (kind is not Kind.CODE and name in _TAKEN):
        raise answer.fault("end this line with a name for the answer that is free in Python, as `my_answer`.")
    parts = _parts(body)
    if kind is Kind.PROOF and not parts["problem"]:
        raise ValueError("a proof needs a block marked `problem`.")
    public = Public(
        statement="\n\n".join(filter(None, parts[""])),
        hints=parts["Hint"],
        problem="\n".join(parts["problem"][:1]),
        trial=("\n\n".join(parts["Try"]), "\n".join(parts["try"])) if parts["try"] else None,
    )
    secret = Secret(answer.content, idea="\n\n".join(parts["Idea"]), checks=parts["check"])
    return Task(name, kind, 0, title, points=points, public=public, secret=secret)


def _defined_name(code: str) -> str:
    """Return the function or variable that a solution defines last."""
    for statement in reversed(ast.parse(code).body):
        if isinstance(statement, ast.FunctionDef):
            return statement.name
        if isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name):
            return target.id
    raise ValueError("its solution defines no function and no variable.")


def _parts(body: Sequence[Block]) -> dict[str, list[str]]:
    """Sort the text of the blocks by their label or role. The statement's has neither."""
    parts = defaultdict(list)
    for block in body:
        if label := _LABEL.match(block.source):
            parts[label[1]].append(block.source[label.end() :])
        elif block.role in QUESTIONS:
            parts[""].append("\n".join(option_lines(block)))
        elif block.role in ("", "problem"):
            parts[""].append(block.source)
        if block.role:
            parts[block.role].append(block.content)
    summary = "Answer, for after you have run the next cell"
    parts["Try"] += [folded(summary, each) for each in parts["Try answer"]]
    return parts


def _with_blocks(task: Task[Part], text: str) -> Task[Part]:
    """Add the parts from which the checks are made. `text` is the whole task, or its notes."""
    if block := question_block(text):
        question = read_question(block)
        wrong = [SampleAnswer(each.name, each.advice, code) for code, each in question.wrong.items()]
        secret = replace(task.secret, solution=question.right, idea=question.explanation, wrong=wrong)
        return replace(task, secret=secret)
    if task.kind is Kind.WRITTEN:
        read_rubric(text, task.total)
    start, rule = "\n".join(contents(text, "start")[:1]), "\n".join(contents(text, "rule"))
    right, wrong = (_examples(task, contents(text, role)) for role in ("right", "wrong"))
    secret = replace(task.secret, right=right, wrong=wrong, cases=contents(text, "cases"))
    return replace(task, public=replace(task.public, start=start, rule=rule), secret=secret)


def _examples(task: Task, texts: Sequence[str]) -> list[SampleAnswer]:
    """Read the entries of `right` or `wrong` blocks."""
    examples = []
    for text in texts:
        before, *parts = _ENTRY.split(text)
        entries = [("", "", before), *zip(parts[::3], parts[1::3], parts[2::3], strict=True)]
        for label, advice, body in entries:
            chunks = [chunk.strip("\n") for chunk in re.split(r"(?m)^# or$", body) if chunk.strip()]
            if label and not chunks:
                raise ValueError(f"`## {label}` has no answer below it.")
            if task.kind is Kind.CODE:
                chunks = [code for chunk in chunks for code in _whole_cells(chunk, task)]
            examples += [SampleAnswer(label, (advice or "").replace("\n#  ", " "), code) for code in chunks]
    return examples


def _whole_cells(chunk: str, task: Task) -> list[str]:
    """Complete an answer, which is a whole cell, a function's body, or edits `old => new` of the solution."""
    name, solution, lines = task.name, without_markers(task.secret.solution), chunk.split("\n")
    head, body = split_function(solution, name)
    if all(re.search(r" =>( |$)", line) for line in lines):
        return [solution.removesuffix(body) + _edited(body, line) for line in lines]
    if not head or re.search(rf"^(def {name}\(|{name} =|from .* {name}$)", chunk, re.MULTILINE):
        return [chunk]
    bodies = lines if all(line.startswith("return ") for line in lines) else [chunk]
    return [head + textwrap.indent(each, "    ") for each in bodies]


def _edited(body: str, line: str) -> str:
    for edit in line.split(" && "):
        old, _, new = edit.partition(" =>")
        if old not in body:
            raise ValueError(f"the solution holds no `{old}` to replace.")
        body = body.replace(old, new.removeprefix(" "))
    return body


def _notes(task: Task[str], body: Sequence[Block], wrong: Sequence[SampleAnswer]) -> str:
    """Return the blocks that stay in the test cell, or a written answer's, for the author to edit."""
    kept = [block.source for block in body if block.role in ("cases", "rule", "start", "rubric", *QUESTIONS)]
    if task.kind is Kind.PROOF:
        kept += [block.source for block in body if block.role == "right"] or ["```text right\n```"]
    if task.kind is Kind.CODE and not task.secret.checks:
        kept += [_in_full("right", task.secret.right, task), _in_full("wrong", wrong, task)]
    notes = "\n\n".join(filter(None, kept))
    if "'''" in notes:
        raise ValueError("its cases and answers may not hold three single quotes in a row.")
    return notes


def _in_full(role: str, answers: Sequence[SampleAnswer], task: Task[str]) -> str:
    """Write answers without `old => new`, so that they still hold when the solution is changed."""
    head = split_function(without_markers(task.secret.solution), task.name)[0]
    lines, last = [], None
    for answer in answers:
        label = f"## {answer.name}: {answer.advice}".removesuffix(": ") if answer.name else ""
        is_body = head and answer.code.startswith(head) and answer.code.count("\nreturn ") == 0
        lines.append("# or" if label == last else label)
        lines.append(textwrap.dedent(answer.code.removeprefix(head)) if is_body else answer.code)
        last = label
    return "\n".join([f"```python {role}", *filter(None, lines), "```"]) if answers else ""
