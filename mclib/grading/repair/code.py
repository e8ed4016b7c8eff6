"""What a cell defines and what it uses, read from its syntax. Nothing is run."""

import ast
import builtins
import contextlib
import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from mclib.grading.sheet import SheetCell, SheetNotebook

_MAX_SOURCE = 200_000
_UNPARSED = (SyntaxError, ValueError, RecursionError, MemoryError)
_TIMED = re.compile(r"^([ \t]*)(?:%%(?:time|capture|prun)\b.*|%time[ \t]+)", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*(?:\w+ ?= ?)?)[%!]{1,2}[\w./].*", re.MULTILINE)
_FENCE = re.compile(r"^```\w*[ \t]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_EMPTY = re.compile(r"= (\[\]|\{\}|\w+\(\))$")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_BUILTINS = frozenset(dir(builtins))


class CodeStatement(NamedTuple):
    text: str  # laid out afresh, so that comments and spacing make no difference
    binds: frozenset[str]
    uses: frozenset[str]
    deferred: bool  # a function or class: it needs its names only when it is called
    empty: bool  # a function with nothing in it yet

    @property
    def is_import(self) -> bool:
        return self.text.startswith(("import ", "from "))


@lru_cache(maxsize=4096)
def statements(source: str) -> tuple[CodeStatement, ...]:
    """A cell's top-level statements; none if it is not valid Python."""
    if len(source) > _MAX_SOURCE:
        return ()
    for text in (source, _MAGIC.sub(r"\1None", _TIMED.sub(r"\1", source))):
        with contextlib.suppress(*_UNPARSED), warnings.catch_warnings(action="ignore"):
            return tuple(map(_statement, ast.parse(text.lstrip()).body))
    return ()


@lru_cache(maxsize=4096)
def bound_names(source: str) -> frozenset[str]:
    return frozenset(name for statement in statements(source) for name in statement.binds)


def unfenced(text: str) -> str:
    """The code in a Markdown cell."""
    return "\n".join(_FENCE.findall(text)) or text


def imported_modules(source: str) -> set[str]:
    modules = set()
    for statement in statements(source):
        if found := re.fullmatch(r"from ([\w.]+) import (.+)", statement.text):
            modules |= {found[1], *(f"{found[1]}.{part.split()[0]}" for part in found[2].split(","))}
        elif found := re.fullmatch(r"import (.+)", statement.text):
            modules |= {part.split()[0] for part in found[1].split(",")}
    return modules


class Expected(NamedTuple):
    """The names that each code answer has to define, and the statements that only hold their place."""

    names: dict[SheetCell, frozenset[str]]
    stubs: frozenset[str]

    def is_stub(self, statement: CodeStatement) -> bool:
        return statement.empty or statement.text in self.stubs

    def defined_by(self, source: str) -> set[str]:
        return {name for found in statements(source) if not self.is_stub(found) for name in found.binds}


@lru_cache(maxsize=16)
def expected(notebook: SheetNotebook) -> Expected:
    names, stubs = {}, set[str]()
    for cell in notebook.cells:
        if cell.role != "answer" or cell.type != "code":
            continue
        solution = statements(cell.solution)
        given = {statement.text for version in cell.versions for statement in statements(version)}
        stubs |= given - {statement.text for statement in solution}
        written = [statement for statement in solution if statement.text not in given]
        bound = {name for statement in written for name in statement.binds if not statement.is_import}
        # A stub may set up an empty list for the answer to fill.
        to_fill = {name for s in statements(cell.released) if _EMPTY.search(s.text) for name in s.binds}
        bound |= {name for s in written if not s.deferred for name in s.uses} & to_fill
        checks = " ".join(test.source for test in notebook.task_of[cell].tests)
        asked = bound & set(re.findall(r"\w+", f"{cell.released} {checks}"))
        last = [statement.binds for statement in written if statement.binds][-1:]
        names[cell] = frozenset(asked or (last[0] if last else ()))
    return Expected(names, frozenset(stubs))


def _statement(node: ast.stmt) -> CodeStatement:
    binds, local, uses = set[str](), set[str](), set[str]()
    pending: list[tuple[ast.AST, bool]] = [(node, False)]
    while pending:
        part, nested = pending.pop()
        here = local if nested else binds
        if isinstance(part, ast.Name):
            if not isinstance(part.ctx, ast.Del):
                (uses if isinstance(part.ctx, ast.Load) else here).add(part.id)
            continue
        if isinstance(part, _DEFINITIONS):
            here.add(part.name)
        elif isinstance(part, ast.alias):
            here.add(part.asname or part.name.partition(".")[0])
        elif isinstance(part, ast.arg):
            local.add(part.arg)
        elif isinstance(part, ast.ExceptHandler) and part.name:
            local.add(part.name)
        inside = nested or isinstance(part, _SCOPES)
        pending += [(child, inside) for child in ast.iter_child_nodes(part)]
    uses -= local | binds | _BUILTINS
    deferred = isinstance(node, _DEFINITIONS)
    empty = isinstance(node, _FUNCTIONS) and all(map(_does_nothing, node.body))
    return CodeStatement(ast.unparse(node), frozenset(binds), frozenset(uses), deferred, empty)


def _does_nothing(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return "NotImplemented" in ast.unparse(node)
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
