"""Expressions as TeX, and as the text that the parser reads."""

import re
from collections.abc import Callable
from typing import assert_never

from mclib.proofs.syntax import BINDERS, Node, Range, Step, Symbol, free_indices

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega ell"
)
GREEK = {*_LOWER.split(), "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"}
RELATION_TEX = {"=": "=", "<=": r"\le", "<": r"\lt", ">=": r"\ge", ">": r"\gt", "!=": r"\ne"}


def text(node: Node) -> str:
    args = [text(arg) for arg in node.args]
    match node.op:
        case "num":
            return node.text
        case "name" | "array":
            return node.sym.name + (f"[{', '.join(args)}]" if args else "")
        case "call":
            return f"{node.sym.name}({', '.join(args)})"
        case "grad" | "hess" if node.args[0].sym.written:
            of, entries = _leibniz(node, text)
            return f"∂{'^2' * (len(entries) - 1)}({of})/∂{' ∂'.join(entries)}"
        case "grad" | "hess":
            subscripts = f"[{', '.join(args[1:])}]" if args[1:] else ""
            return f"{node.op}({args[0].replace('(', ', ', 1)}{subscripts}"
        case "sum" | "prod" | "max" | "min":
            return f"{node.op}_{node.sym.name}({args[0]})"
        case "add":
            return args[0] + "".join(f" - {a[1:]}" if a[0] == "-" else f" + {a}" for a in args[1:])
        case "mul" | "div" | "pow":
            return {"mul": "*", "div": "/", "pow": "^"}[node.op].join(args)
        case "eq" | "ne":
            return f"[{args[0]} {'=' if node.op == 'eq' else '!='} {args[1]}]"
        case "neg":
            return f"-{args[0]}"
        case op:
            return f"{'' if op == 'group' else op}({', '.join(args)})"


def _leibniz(node: Node, write: Callable[[Node], str]) -> tuple[str, list[str]]:
    """What a derivative that was written as a fraction is of, and the entries that it is with respect to."""
    call, *subscripts = node.args
    assert call.sym.written is not None
    of, variable = call.sym.written
    rank = len(variable.shape)
    orders = range(1 if node.op == "grad" else 2)
    entries = (Node("name", tuple(subscripts[n * rank : (n + 1) * rank]), variable) for n in orders)
    return write(of.bare()), [write(entry) for entry in entries]


def step_text(step: Step) -> str:
    return f"{text(step.left)} {step.relation} {text(step.right)}"


def name_tex(name: str) -> str:
    """`theta_hat` with a hat, `w0` with a subscript, and a longer word upright."""
    if name.endswith("'"):
        return f"{{{name_tex(name[:-1])}}}'"
    stem, _, suffix = name.partition("_")
    if suffix in ("hat", "bar", "tilde"):
        return rf"\{suffix}{{{name_tex(stem)}}}"
    if suffix == "star":
        return f"{{{name_tex(stem)}}}^{{*}}"
    if match := re.fullmatch(r"([A-Za-z]+)([0-9]+)", name):
        return f"{name_tex(match[1])}_{{{match[2]}}}"
    if name in GREEK:
        return f"\\{name}"
    return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"


def range_tex(values: Range) -> str:
    if isinstance(values.high, int) and values.high - values.low < 3:
        return r"\{" + ", ".join(map(str, range(values.low, values.high + 1))) + r"\}"
    high = name_tex(values.high) if isinstance(values.high, str) else values.high
    return rf"\{{{values.low}, \dots, {high}\}}"


def head_tex(symbol: Symbol) -> str:
    """A name as it is declared: `p_k`, `R(t)`."""
    params = [name_tex(param.name) for param in symbol.params]
    if symbol.kind == "function":
        return f"{name_tex(symbol.name)}({', '.join(params)})"
    return _subscripted(name_tex(symbol.name), params)


def _subscripted(base: str, subscripts: list[str]) -> str:
    if not subscripts:
        return base
    return (f"{{{base}}}" if "_" in base else base) + f"_{{{','.join(subscripts)}}}"


def _parenthesised(inner: str) -> str:
    tall = any(command in inner for command in (r"\frac", r"\sum", r"\prod"))
    return rf"\left({inner}\right)" if tall else f"({inner})"


def _open_ended(node: Node) -> bool:
    """Whether a factor written after this would seem to be inside its sum."""
    return node.op in BINDERS or (node.op in ("neg", "mul") and _open_ended(node.args[-1]))


def _bound_in(node: Node) -> set[Symbol]:
    return {part.sym for part in node.walk() if part.op in BINDERS}


def tex(node: Node) -> str:
    args = node.args
    match node.op:
        case "num":
            mantissa, _, exponent = node.text.lower().partition("e")
            return rf"({mantissa} \cdot 10^{{{int(exponent)}}})" if exponent else mantissa
        case "name" | "array":
            return _subscripted(name_tex(node.sym.name), [tex(arg) for arg in args])
        case "call":
            return name_tex(node.sym.name) + _parenthesised(", ".join(tex(arg) for arg in args))
        case "grad" | "hess":
            return _derivative_tex(node)
        case "sum" | "prod" | "max" | "min":
            body = tex(args[0])
            body = _parenthesised(body) if args[0].op == "add" or body[0] == "-" else body
            return rf"\{node.op}_{{{name_tex(node.sym.name)}}} {body}"
        case "add":
            terms = [tex(arg) for arg in args]
            for n, arg in enumerate(args[:-1]):  # so that no later term seems to be inside a sum
                if _open_ended(arg) and set(free_indices(*args[n + 1 :])) & _bound_in(arg):
                    terms[n] = _parenthesised(terms[n])
            return terms[0] + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in terms[1:])
        case "mul":
            return _product_tex(args)
        case "div":
            if args[0].op == "neg":
                return "-" + tex(Node("div", (args[0].args[0], args[1])))
            return rf"\frac{{{tex(args[0].bare())}}}{{{tex(args[1].bare())}}}"
        case "pow":
            plain = args[0].op in ("num", "name", "group", "call", "eq", "ne")
            plain = plain and args[0].bare().op != "div"
            base = tex(args[0]) if plain else _parenthesised(tex(args[0].bare()))
            return f"{{{base}}}^{{{tex(args[1].bare())}}}"
        case "eq" | "ne":
            return f"[{tex(args[0])} {RELATION_TEX['=' if node.op == 'eq' else '!=']} {tex(args[1])}]"
        case "neg":
            inner = tex(args[0])
            return "-" + (_parenthesised(inner) if inner[0] == "-" else inner)
        case "sqrt":
            return rf"\sqrt{{{tex(args[0])}}}"
        case "xlogy":
            weight = Node("group", args[:1]) if args[0].op in ("add", "neg") else args[0]
            return _product_tex((weight, Node("log", args[1:])))
        case "log" | "exp":
            return f"\\{node.op}" + _parenthesised(tex(args[0]))
        case "group":
            return (
                tex(args[0])
                if args[0].op == "div" and args[0].args[0].op != "neg"
                else _parenthesised(tex(args[0]))
            )
        case _:
            assert_never(node.op)


def _product_tex(factors: tuple[Node, ...]) -> str:
    result = ""
    for position, factor in enumerate(factors):
        if factor.op == "group" and factor.args[0].op == "div":
            factor = factor.args[0]
        part = tex(factor)
        if (position and part[0] == "-") or (position < len(factors) - 1 and _open_ended(factor)):
            part = _parenthesised(part)
        needs_dot = part.lstrip("{")[0] in "0123456789." or (
            part.startswith(r"\frac") and result[-1:].isdigit()
        )
        result += ("" if not position else r" \cdot " if needs_dot else r"\,") + part
    return result


def _derivative_tex(node: Node) -> str:
    call, *subscripts = node.args
    if call.sym.written:
        of, entries = _leibniz(node, tex)
        below, variable = "".join(rf"\partial {entry}" for entry in entries), call.sym.written[1]
        at = (
            ""
            if call.args[0].symbol is variable
            else rf"\Big|_{{{name_tex(variable.name)} = {tex(call.args[0])}}}"
        )
        return rf"\frac{{\partial{'^2' * (len(entries) - 1)} {_parenthesised(of)}}}{{{below}}}{at}"
    name = name_tex(call.sym.name)
    point = _parenthesised(", ".join(tex(arg) for arg in call.args))
    if not subscripts:
        return f"{{{name}}}" + ("'" if node.op == "grad" else "''") + point
    parts = [tex(subscript) for subscript in subscripts]
    rank = len(call.sym.params[0].shape)
    partials = [
        _subscripted(r"\partial", parts[start : start + rank]) for start in range(0, len(parts), rank)
    ]
    return f"{''.join(partials)} {name}{point}"
