"""Expressions as TeX, and as the text that the parser reads."""

import re
from collections.abc import Callable

from mclib.proofs.syntax import BINDERS, INDICATORS, Node, Range, Step, Symbol, free_indices

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
phi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
GREEK = set(_GREEK.split())
ACCENTS = ("hat", "bar", "tilde", "star")
RELATION_TEX = {"=": "=", "<=": r"\le", "<": r"\lt", ">=": r"\ge", ">": r"\gt", "!=": r"\ne"}

# What a notation looks like as text and as TeX. The fields are the operands of the operation inside it.
_NOTATIONS = {
    "abs": ("|{0}|", r"\lvert {0} \rvert"),
    "norm": ("‖{0}‖", r"\lVert {0} \rVert"),
    "squared norm": ("‖{0}‖^2", r"\lVert {0} \rVert^2"),
    "diag": ("diag({1})", r"\operatorname{{diag}}({1})"),
    "tr": ("tr({1})", r"\operatorname{{tr}}({1})"),
    "E": ("E_{0}[{1}]", r"\mathbb{{E}}_{{{0}}}\left[{1}\right]"),
    "max": ("max({0})", r"\max({0})"),
    "min": ("min({0})", r"\min({0})"),
    "identity": ("I", "I"),
    "ones": ("𝟙", r"\mathbf{{1}}"),
    "unit": ("e_{0}", "e_{{{0}}}"),
}
_TEXT = {"div": "{}/{}", "pow": "{}^{}", "neg": "-{}", "matmul": "{} {}", "transpose": "{}^T"}


def _is_axis(node: Node) -> bool:
    return node.op == "name" and node.sym.is_axis


def _written(node: Node) -> list[Node]:
    """The arguments of a node, without the axes that stand for subscripts which were left out."""
    return [arg for arg in node.args if node.op not in ("name", "call", "grad", "hess") or not _is_axis(arg)]


def _in_notation(node: Node, write: Callable[[Node], str]) -> str:
    """Write a node in the notation in which it was written. If that is its operation's own, return ""."""
    if node.op == "eq" and _is_axis(node.args[0]):
        first, second = node.args
        name = "unit" if not _is_axis(second) else "ones" if first.symbol is second.symbol else "identity"
        parts = [write(second)]
    elif node.text == "unwritten" or (node.op == "array" and node.args):
        return write(node.args[0])
    elif node.text == "list":
        name, parts = node.op, [", ".join(write(term.args[1].bare()) for term in node.args[0].args)]
    elif node.text in _NOTATIONS:
        inner = node.args[0]
        while node.text in ("norm", "tr") and inner.text == node.text and inner.op == "sum":
            inner = inner.args[0]
        name = "squared norm" if (node.op, node.text) == ("sum", "norm") else node.text
        parts = [write(part.bare()) for part in inner.args]
    else:
        return ""
    as_text, as_tex = _NOTATIONS[name]
    return (as_tex if write is tex else as_text).format(*parts)


def added(terms: list[str]) -> str:
    return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])


def _is_entrywise(factors: tuple[Node, ...]) -> bool:
    return len(factors) == 2 and all(factor.axes for factor in factors)


def text(node: Node) -> str:
    if written := _in_notation(node, text):
        return written
    args = [text(arg) for arg in _written(node)]
    match node.op:
        case "num":
            return node.text
        case "name" | "array":
            return node.sym.name + (f"[{', '.join(args)}]" if args else "")
        case "entry":
            return f"{args[0]}[{', '.join(args[1:])}]"
        case "call":
            return f"{node.sym.name}({', '.join(args)})"
        case "grad" | "hess" if node.args[0].sym.written:
            of, entries = _leibniz(node, text)
            return f"∂{'^2' * (len(entries) - 1)}({of})/∂{' ∂'.join(entries)}"
        case "grad" | "hess":
            subscripts = f"[{', '.join(args[1:])}]" if args[1:] else ""
            return f"{node.op}({args[0].replace('(', ', ', 1)}{subscripts}"
        case "sum" | "prod" | "max" | "min":
            return f"{node.op}{'' if node.sym.is_axis else '_' + node.sym.name}({args[0]})"
        case "add":
            return added(args)
        case "mul":
            return ("⊙" if _is_entrywise(node.args) else "*").join(args)
        case "eq" | "ne" | "le" | "lt" | "ge" | "gt":
            return f"[{args[0]} {INDICATORS[node.op]} {args[1]}]"
        case op if op in _TEXT:
            return _TEXT[op].format(*args)
        case op:
            return f"{'' if op == 'group' else op}({', '.join(args)})"


def _leibniz(node: Node, write: Callable[[Node], str]) -> tuple[str, list[str]]:
    """What a derivative that was written as a fraction is of, and the entries that it is with respect to."""
    of, *entries = node.args[0].sym.written
    return write(of.bare()), [write(e if e.op == "name" else Node("group", (e,))) for e in entries]


def step_text(step: Step) -> str:
    return f"{text(step.left)} {step.relation} {text(step.right)}"


def relation_tex(step: Step) -> str:
    """Between two statements, `=` is an equivalence and an inequality is an implication."""
    if step.left.text == step.right.text == "statement":
        return {"=": r"\iff", "<=": r"\implies", ">=": r"\impliedby"}[step.relation]
    return RELATION_TEX[step.relation]


def name_tex(name: str) -> str:
    """`theta_hat` with a hat, `w0` with a subscript, and a longer word upright."""
    if name.endswith("'"):
        return f"{{{name_tex(name[:-1])}}}'"
    stem, _, suffix = name.partition("_")
    if suffix in ACCENTS:
        return f"{{{name_tex(stem)}}}^{{*}}" if suffix == "star" else rf"\{suffix}{{{name_tex(stem)}}}"
    if match := re.fullmatch(r"([A-Za-z]+)([0-9]+)", name):
        return f"{name_tex(match[1])}_{{{match[2]}}}"
    if suffix and (len(stem) == 1 or stem in GREEK):
        return f"{name_tex(stem)}_{{{name_tex(suffix)}}}"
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
    params = [name_tex(param.name) for param in symbol.params if not param.is_axis]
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
    if node.op in ("neg", "mul"):
        return _open_ended(node.args[-1])
    return node.op in BINDERS and not node.text


def tex(node: Node) -> str:
    if written := _in_notation(node, tex):
        return written
    args = tuple(_written(node))
    match node.op:
        case "num":
            mantissa, _, exponent = node.text.lower().partition("e")
            return rf"({mantissa} \cdot 10^{{{int(exponent)}}})" if exponent else mantissa
        case "name" | "array":
            return _subscripted(name_tex(node.sym.name), [tex(arg) for arg in args])
        case "matmul":
            return _product_tex(args)
        case "transpose":
            return rf"{{{tex(args[0])}}}^{{\top}}"
        case "entry":
            return _subscripted(_parenthesised(tex(args[0].bare())), [tex(arg) for arg in args[1:]])
        case "call":
            return name_tex(node.sym.name) + _parenthesised(", ".join(tex(arg) for arg in args))
        case "grad" | "hess":
            return _derivative_tex(node)
        case "sum" | "prod" | "max" | "min":
            body = tex(args[0])
            body = _parenthesised(body) if args[0].op == "add" or body[0] == "-" else body
            return rf"\{node.op}{'' if node.sym.is_axis else f'_{{{name_tex(node.sym.name)}}}'} {body}"
        case "add":
            terms = [tex(arg) for arg in args]
            for n, arg in enumerate(args[:-1]):  # so that no later term seems to be inside a sum
                bound = (part.sym for part in arg.walk() if part.op in BINDERS)
                if _open_ended(arg) and set(free_indices(*args[n + 1 :])).intersection(bound):
                    terms[n] = _parenthesised(terms[n])
            return added(terms)
        case "mul":
            return _product_tex(args, r" \odot " if _is_entrywise(args) else r"\,")
        case "div":
            if args[0].op == "neg":
                return "-" + tex(Node("div", (args[0].args[0], args[1])))
            return rf"\frac{{{tex(args[0].bare())}}}{{{tex(args[1].bare())}}}"
        case "pow":
            plain = args[0].op in ("num", "name", "group", "call", "eq", "ne")
            plain = plain and args[0].bare().op != "div"
            base = tex(args[0]) if plain else _parenthesised(tex(args[0].bare()))
            return f"{{{base}}}^{{{tex(args[1].bare())}}}"
        case "eq" | "ne" | "le" | "lt" | "ge" | "gt":
            relation = f"{tex(args[0])} {RELATION_TEX[INDICATORS[node.op]]} {tex(args[1])}"
            return relation if node.text else f"[{relation}]"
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
            is_fraction = args[0].op == "div" and args[0].args[0].op != "neg"
            return tex(args[0]) if is_fraction else _parenthesised(tex(args[0]))


def _product_tex(factors: tuple[Node, ...], sign: str = r"\,") -> str:
    result = ""
    for position, factor in enumerate(factors):
        if factor.op == "group" and factor.args[0].op == "div":
            factor = factor.args[0]
        part = tex(factor)
        if (position and part[0] == "-") or (position < len(factors) - 1 and _open_ended(factor)):
            part = _parenthesised(part)
        is_mixed_number = part.startswith(r"\frac") and result[-1:].isdigit()
        needs_dot = is_mixed_number or part.lstrip("{")[0] in "0123456789."
        result += ("" if not position else r" \cdot " if needs_dot else sign) + part
    return result


def _derivative_tex(node: Node) -> str:
    call, *subscripts = node.args
    if call.sym.written:
        of, entries = _leibniz(node, tex)
        below, variable = "".join(rf"\partial {entry}" for entry in entries), call.sym.written[1].symbol
        is_moved = variable and variable.kind == "var" and call.args[0].symbol is not variable
        at = rf"\Big|_{{{name_tex(variable.name)} = {tex(call.args[0])}}}" if variable and is_moved else ""
        return rf"\frac{{\partial{'^2' * (len(entries) - 1)} {_parenthesised(of)}}}{{{below}}}{at}"
    name = name_tex(call.sym.name)
    point = _parenthesised(", ".join(tex(arg) for arg in _written(call)))
    if any(map(_is_axis, subscripts)):
        whole = rf"\nabla{'^2' * (node.op == 'hess')} {name}{point}"
        return _subscripted(whole, [tex(each) for each in subscripts if not _is_axis(each)])
    if not subscripts:
        return f"{{{name}}}" + ("'" if node.op == "grad" else "''") + point
    parts = [tex(subscript) for subscript in subscripts]
    rank = len(call.sym.params[0].shape)
    partials = (_subscripted(r"\partial", parts[n : n + rank]) for n in range(0, len(parts), rank))
    return f"{''.join(partials)} {name}{point}"
