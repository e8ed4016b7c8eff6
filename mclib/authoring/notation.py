"""Read a task from its one source: a heading, a statement and fenced blocks. See docs/authors.md."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache

from markdown_it import MarkdownIt

from mclib._errors import CourseError

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
VERSION_CELL = "sheet-version"

_MARKDOWN = MarkdownIt().disable("inline")  # only the blocks are wanted
_TITLE = re.compile(
    r"#{2,6} +(?:Task \d+[:.] +)?(?P<title>.+?) +"
    r"\((?:optional|(?P<points>\d+(?:\.\d+)?(?: \+ \d+(?:\.\d+)?)*) points?)\) *"
)
_HEADING = re.compile(r"^#{2,6}\s+(.+?)\s*(?:\(([\d.]+) (?:points?|pts?|marks?)\))?\s*$", re.MULTILINE)
_VERSION = re.compile(r"Version (\d+)$")
_LABEL = re.compile(r"(Hint|Idea|Try): +")
_ENTRY = re.compile(r"^## +(?P<name>.+?)(?:: +(?P<advice>.*(?:\n#  .*)*))?$", re.MULTILINE)
_OPTION = re.compile(r"^([-+]) +(.+?)\s+=>\s+(.+?)(?=\n[-+] |\Z)", re.MULTILINE | re.DOTALL)
_MARKER = re.compile(rf"^ *(?:{BEGIN}|{END})\n?", re.MULTILINE)


class Kind(Enum):
    CODE = "code"
    PROOF = "proof"
    QUESTION = "question"


class Role(Enum):
    """What a fenced block holds, by the word after its language."""

    SETUP = "setup"
    SOLUTION = "solution"
    START = "start"
    PROBLEM = "problem"
    PROOF = "proof"
    OPTIONS = "options"
    CASES = "cases"
    RULE = "rule"
    CHECK = "check"
    RIGHT = "right"
    WRONG = "wrong"
    TRY = "try"


@dataclass(frozen=True)
class Block:
    """A fenced block with a role, or else a heading or any other stretch of Markdown."""

    source: str
    role: Role | None = None
    content: str = ""
    name: str = ""  # the word after the role
    level: int = 0  # of a heading


@dataclass(frozen=True)
class Answer:
    """`code` is a whole cell, a bare proof or an option's letter. `name` is its mistake, or its route."""

    name: str
    advice: str
    code: str


@dataclass
class Task:
    """`marks` are the points of its test cells, and `checks` any of those that are written by hand."""

    name: str
    title: str
    marks: list[float]
    kind: Kind
    solution: str
    number: int = 0
    statement: str = ""
    hints: list[str] = field(default_factory=list)
    idea: str = ""
    problem: str = ""
    start: str = ""  # what students find in the answer's cell, if not a stub
    right: list[Answer] = field(default_factory=list)
    wrong: list[Answer] = field(default_factory=list)
    notes: str = ""  # the blocks from which a release makes the checks
    checks: list[str] = field(default_factory=list)
    trial: tuple[str, str] | None = None  # text and code that put the answer to work

    @property
    def points(self) -> float:
        return sum(self.marks)

    def cell(self, code: str) -> str:
        """An answer as it stands in a notebook."""
        if self.kind is Kind.PROOF:
            return f'{self.name} = r"""\n{code}\n"""'
        return f'{self.name} = "{code}"' if self.kind is Kind.QUESTION else code


@dataclass(frozen=True)
class Heading:
    title: str  # without the points
    points: str | None
    end: int  # its position in the text


def last_heading(text: str) -> Heading | None:
    """The heading that a task's statement stands under, such as `### Task 2: Brier score (3 points)`."""
    found = [*_HEADING.finditer(text)]
    return Heading(found[-1][1], found[-1][2], found[-1].end()) if found else None


def version_in(text: str) -> int | None:
    found = _VERSION.search(text.strip())
    return int(found[1]) if found else None


@lru_cache(maxsize=256)
def blocks(text: str) -> tuple[Block, ...]:
    return tuple(_blocks(text))


def _blocks(text: str) -> Iterator[Block]:
    lines = re.split(r"\r\n?|\n", text)
    roles = {role.value: role for role in Role}
    for token in _MARKDOWN.parse(text):
        if token.level == 0 and token.map:
            source = "\n".join(lines[slice(*token.map)]).strip("\n")
            _, role, name, *_ = [*token.info.split(), "", "", ""]
            if token.type == "fence" and role in roles:
                yield Block(source, roles[role], token.content.strip("\n"), name)
            else:
                yield Block(source, level=int(token.tag[1]) if token.type == "heading_open" else 0)


def contents(text: str, role: Role) -> list[str]:
    return [block.content for block in blocks(text) if block.role is role]


def holds_a_task(text: str) -> bool:
    """Whether this Markdown has blocks that students must not see."""
    return any(block.role not in (None, Role.PROBLEM, Role.SETUP) for block in blocks(text))


def read_task(text: str, advice: dict[str, str] | None = None) -> Task:
    """A wrong answer without a sentence takes that of its name in `advice`, which gains this task's."""
    text = "\n".join(line.rstrip() for line in text.splitlines())
    heading, *body = blocks(text)
    title = _TITLE.fullmatch(heading.source)
    if not title:
        raise CourseError(
            f"A task starts with a heading such as `### Margins (2 points)`, "
            f"and not with `{heading.source[:60]}`."
        )
    marks = [float(part) for part in (title["points"] or "0").split(" + ")]
    try:
        task = _begun(title["title"], marks, body)
        _add_prose(task, body)
        # Wrong proofs all go by the checker's few verdicts, so their sentences do not carry over.
        _add_answers(task, text, {} if advice is None or task.kind is Kind.PROOF else advice)
    except (ValueError, SyntaxError) as error:
        raise CourseError(f"The task “{title['title']}” cannot be read: {error}") from None
    return task


def read_answers(text: str, role: Role, name: str, solution: str, kind: Kind = Kind.CODE) -> list[Answer]:
    """The entries of the `right` or `wrong` blocks."""
    answers = []
    for content in contents(text, role):
        before, *parts = _ENTRY.split(content)
        for label, advice, body in [
            ("", "", before),
            *zip(parts[::3], parts[1::3], parts[2::3], strict=True),
        ]:
            sentence = (advice or "").replace("\n#  ", " ")
            chunks = [chunk.strip("\n") for chunk in re.split(r"(?m)^# or$", body) if chunk.strip()]
            if label and not chunks:
                raise ValueError(f"`## {label}` has no answer below it.")
            codes = (
                chunks if kind is Kind.PROOF else [c for each in chunks for c in _cells(each, name, solution)]
            )
            answers += [Answer(label, sentence, code) for code in codes]
    return answers


def read_options(content: str) -> tuple[str, dict[str, tuple[str, str]]]:
    """The right letter; and for each letter its option and the reason."""
    found = dict(zip("abcdefgh", _OPTION.findall(content), strict=False))
    right = [letter for letter, (sign, _, _) in found.items() if sign == "+"]
    if len(right) != 1 or not 2 <= len(found) == len(re.findall(r"(?m)^[-+] ", content)):
        raise ValueError("write two to eight options as `- option => reason`, and the right one with `+`.")
    return right[0], {
        k: (" ".join(text.split()), " ".join(why.split())) for k, (_, text, why) in found.items()
    }


def defined_name(code: str) -> str:
    """The function or variable that a solution defines last."""
    for statement in reversed(ast.parse(code).body):
        if isinstance(statement, ast.FunctionDef):
            return statement.name
        if isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name):
            return target.id
    raise ValueError("its solution defines no function and no variable.")


def without_markers(code: str) -> str:
    return _MARKER.sub("", code).rstrip()


def split_function(code: str, name: str) -> tuple[str, str]:
    """The function's first lines, down to its docstring, and its body. A variable is all body."""
    function = next((s for s in ast.parse(code).body if getattr(s, "name", "") == name), None)
    if not isinstance(function, ast.FunctionDef):
        return "", code
    first, lines = function.body[0], code.split("\n")
    if first.lineno == function.lineno:
        raise ValueError("put the function's body on lines of its own.")
    cut = (first.end_lineno or 0) if ast.get_docstring(function) else first.lineno - 1
    while not ast.get_docstring(function) and lines[cut - 1].lstrip().startswith("#"):
        cut -= 1
    return "\n".join(lines[function.lineno - 1 : cut]) + "\n", "\n".join(lines[cut:])


def _begun(title: str, marks: list[float], body: list[Block]) -> Task:
    answers = [block for block in body if block.role in (Role.SOLUTION, Role.PROOF, Role.OPTIONS)]
    if len(answers) != 1:
        raise ValueError(
            "it needs one block marked `solution`, `proof` or `options`. Give each task its own cell."
        )
    (block,) = answers
    if block.role is Role.SOLUTION:
        return Task(defined_name(block.content), title, marks, Kind.CODE, block.content)
    if not block.name.isidentifier():
        raise ValueError(
            f"name the answer's variable, as in `{block.source.partition(chr(10))[0]} my_answer`."
        )
    if block.role is Role.PROOF:
        return Task(block.name, title, marks, Kind.PROOF, block.content)
    return Task(block.name, title, marks, Kind.QUESTION, read_options(block.content)[0], start="?")


def _add_prose(task: Task, body: list[Block]) -> None:
    statement, invitation = [], ""
    for block in body:
        label = _LABEL.match(block.source)
        text = block.source[label.end() if label else 0 :]
        match label[1] if label else block.role:
            case "Hint":
                task.hints.append(text)
            case "Idea":
                task.idea = f"{task.idea}\n\n{text}".strip()
            case "Try":
                invitation = text
            case Role.TRY:
                task.trial = invitation, block.content
            case Role.START:
                task.start = block.content
            case Role.CHECK:
                task.checks.append(block.content)
            case Role.OPTIONS:
                options = read_options(block.content)[1]
                statement.append("\n".join(f"- **({k})** {option}" for k, (option, _) in options.items()))
                task.idea = options[task.solution][1]
                task.wrong = [
                    Answer(f"option {k}", why, k) for k, (_, why) in options.items() if k != task.solution
                ]
            case Role.PROBLEM:
                task.problem = block.content
                statement.append(text)
            case None:
                statement.append(text)
    task.statement = "\n\n".join(statement)
    if task.kind is Kind.PROOF and not task.problem:
        raise ValueError("a proof needs a block marked `problem`.")


def _add_answers(task: Task, text: str, advice: dict[str, str]) -> None:
    task.right = read_answers(text, Role.RIGHT, task.name, task.solution, task.kind)
    for answer in read_answers(text, Role.WRONG, task.name, task.solution, task.kind):
        advice[answer.name] = answer.advice or advice.get(answer.name, "")
        task.wrong.append(Answer(answer.name, advice[answer.name], answer.code))
    cases = len(task.checks or contents(text, Role.CASES)) if task.kind is Kind.CODE else 1
    if cases != len(task.marks):
        raise ValueError("it needs one block marked `cases` for each number of points in its heading.")
    kept = [
        block.source
        for block in blocks(text)
        if block.role in (Role.CASES, Role.RULE, Role.OPTIONS, Role.START)
    ]
    if task.kind is Kind.CODE and not task.checks:
        # Written out in full, they still hold when the solution is changed.
        kept += [_written(Role.RIGHT, task.right, task), _written(Role.WRONG, task.wrong, task)]
    task.notes = "\n\n".join(filter(None, kept))
    if "'''" in task.notes:
        raise ValueError("its cases and answers may not hold three single quotes in a row.")


def _cells(chunk: str, name: str, solution: str) -> list[str]:
    """An answer is a whole cell, a function's body, or an edit `old => new` of the solution's body."""
    solution, lines = without_markers(solution), chunk.split("\n")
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


def _written(role: Role, answers: list[Answer], task: Task) -> str:
    head = split_function(without_markers(task.solution), task.name)[0]
    lines, last = [], None
    for answer in answers:
        label = f"## {answer.name}: {answer.advice}".removesuffix(": ") if answer.name else ""
        is_body = head and answer.code.startswith(head) and answer.code.count("\nreturn ") == 0
        lines.append("# or" if label == last else label)
        lines.append(textwrap.dedent(answer.code.removeprefix(head)) if is_body else answer.code)
        last = label
    return "\n".join([f"```python {role.value}", *filter(None, lines), "```"]) if answers else ""
