"""Mutate the solution of every code task, and count how many of the mutants its checks refuse.

    python benchmarks/mutants.py [SHEET...]

A mutant changes one operator, constant, function, argument or statement. One that passes the checks counts as
behaving differently if it fails any of 100 further cases, drawn with another seed (8 for a task that
draws few). A task that is judged by a target or a rule has no one right result, and is left out.
"""

import ast
import copy
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from mclib.authoring.cases import Fault, Scope, answering, read_cases, time_limit
from mclib.authoring.cells import PACKED
from mclib.authoring.checks import scope_after
from mclib.authoring.draws import drawn
from mclib.authoring.sheets import sheet_names, sheet_tasks, source_notebook
from mclib.authoring.task import Kind, Task
from mclib.files.labels import grade_id
from mclib.tasks import Case, CodeTask, unpack
from mclib.tasks.code import try_case
from mclib.tasks.seam import Call

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Lt: [ast.LtE, ast.Gt],
}
FUNCTIONS = {
    **{"sum": "mean", "mean": "sum", "min": "max", "max": "min", "argmin": "argmax", "argmax": "argmin"},
    **{"minimum": "maximum", "maximum": "minimum", "zeros": "ones", "ones": "zeros", "any": "all"},
    **{"log": "log2", "log1p": "log", "exp": "exp2", "std": "var", "nanmean": "nanmedian"},
    **{"softmax": "sigmoid", "log_softmax": "softmax", "argsort": "sort"},
}


def variants(node: ast.AST, parameters: list[str]) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        return type(node)(**(dict(ast.iter_fields(node)) | fields))

    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right, changed(left=right, right=left))
        case ast.AugAssign(target, op, value):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
            yield ast.Assign([target], value)
        case ast.Compare(_, [op]):
            yield from (changed(ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, [not value] if isinstance(value, bool) else [value + 1, value - 1])
        case ast.Attribute(_, name) if name in FUNCTIONS:
            yield changed(attr=FUNCTIONS[name])
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (changed(id=other) for other in parameters if other != name)
        case ast.Call(_, arguments, keywords):
            yield from (changed(keywords=[k for k in keywords if k is not gone]) for gone in keywords)
            yield from arguments if len(arguments) == 1 else ()
        case ast.Tuple([a, b], ast.Load()):
            yield changed(elts=[b, a])
        case ast.For(body=body):
            yield changed(body=[*body, ast.Break()])
        case ast.Assign([ast.Subscript()]) | ast.If() | ast.Expr(ast.Call()):
            yield ast.Pass()


def mutants(solution: str) -> list[str]:
    tree = ast.parse(solution)
    parameters = [each.arg for each in tree.body[-1].args.args]
    found = {ast.unparse(tree): None}
    for node in ast.walk(tree):
        for variant in variants(node, parameters):
            mutant = copy.deepcopy(tree, {id(node): variant})
            found[ast.unparse(ast.fix_missing_locations(mutant))] = None
    return [*found][1:]


def fails(code: str, checks: list[tuple[CodeTask, list[Case]]], scope: Scope) -> bool:
    send = answering(code, scope)
    try:
        with time_limit(20):
            return any(try_case(task, case, send).failure for task, cases in checks for case in cases)
    except Fault:
        return True


def further_cases(task: Task[str], scope: Scope) -> list[Case]:
    send, cases = answering(task.secret.solution, scope), []
    for source in task.secret.cases:
        *_, settings = read_cases(source, scope, "")
        for arguments in (
            drawn(settings["draw"], "further", 100 if settings["draws"] > 3 else 8)
            if settings["draw"]
            else ()
        ):
            given = Case(*arguments, expect=None).arguments
            cases.append(Case(*given, expect=send(Call(task.name, given)).value))
    return cases


def measure(sheet: str) -> Counter[str]:
    cells, counts = source_notebook(sheet).cells, Counter[str]()
    scope = scope_after([cell for cell in cells if grade_id(cell) in ("imports", "helpers")])
    for task in sheet_tasks(sheet):
        if task.kind is not Kind.CODE or task.secret.checks or task.public.rule:
            continue
        tests = [cell.source for cell in cells if grade_id(cell).startswith(f"{task.name}-test")]
        packed = [[*map(unpack, PACKED.findall(test))] for test in tests]
        checks = [(replace(check, forbidden=()), hidden) for check, hidden in packed]
        further = [(checks[0][0], further_cases(task, scope))]
        for code in mutants(task.secret.solution):
            if fails(code, [(check, [*check.cases]) for check, _ in checks], scope):
                fate = "refused in view"
            elif fails(code, checks, scope):
                fate = "refused by a hidden case"
            else:
                fate = "differs, but passes" if fails(code, further, scope) else "no difference found"
            counts[fate] += 1
            if fate != "refused in view":
                new = [
                    line
                    for line in code.split("\n")
                    if line not in ast.unparse(ast.parse(task.secret.solution)).split("\n")
                ]
                print(f"{task.name}: {fate}: {' '.join(map(str.strip, new))}", file=sys.stderr)
    return counts


if __name__ == "__main__":
    total = sum(map(measure, sys.argv[1:] or sheet_names()), Counter[str]())
    different = total.total() - total["no difference found"]
    print(*(f"{count} {fate}" for fate, count in total.most_common()), sep="\n")
    print(f"{1 - total['differs, but passes'] / different:.1%} of {different} that differ are refused")
