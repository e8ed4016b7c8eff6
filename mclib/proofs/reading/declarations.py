"""The grammar of what follows `index`, `var`, `let`, `allow` and `using`."""

from mclib.proofs.limits import Invalid, Refusal
from mclib.proofs.reading import build
from mclib.proofs.reading.cursor import RESERVED, WORDS, is_letter, is_spelt_with
from mclib.proofs.reading.derivatives import Reader
from mclib.proofs.reading.readings import Reading
from mclib.proofs.syntax import LEMMAS, Range, Symbol, free_indices, indicator, named, ranges_of


def variables(reader: Reader, keyword: str) -> tuple[Symbol, ...]:
    """`a, b[k] in 1..g, c`: a range applies to the names since the last range."""
    symbols: list[Symbol] = []
    while not symbols or reader.accept(","):
        heads = reader.listed(lambda _: (reader.name(), _indices(reader)))
        values = _range(reader) if reader.accept("in") else None
        if keyword == "index" and (values is None or any(indices for _, indices in heads)):
            raise Invalid("Declare an index as in `index k, j in 1..g`.")
        for name, indices in heads:
            symbol = Symbol(name, keyword, ranges_of(indices), values, indices)
            symbols.append(reader.context.declare(symbol))
    return tuple(symbols)


def _range(reader: Reader) -> Range:
    context, low = reader.context, _whole(reader)
    reader.expect("..")
    values = Range(low, reader.name() if reader.next.kind == "name" else _whole(reader))
    if reader.next.text in ("+", "-", "*", "/"):
        raise Invalid("A range ends at a number or a single name, with no arithmetic.")
    if low > (1 if isinstance(values.high, str) else values.high):
        raise Invalid(f"The range {values} can be empty, which is not allowed.")
    if context.own and all(symbol.values != values for symbol in context.names.values()):
        raise Invalid(f"The problem has no range {values}.")
    if isinstance(values.high, str):
        known = context.names.get(values.high)
        if known is None or known.kind != "size":
            context.declare(Symbol(values.high, "size", values=Range(1, values.high)))
    return values


def _whole(reader: Reader) -> int:
    sign = -1 if reader.accept("-") else 1
    if not reader.next.text.isdigit():
        raise reader.unexpected("a whole number")
    return sign * int(reader.take().text)


def lemma(reader: Reader) -> str:
    name = reader.name()
    if name not in LEMMAS:
        raise Invalid(f"There is no lemma `{name}`. The lemmas are {', '.join(LEMMAS)}.")
    return name


def usable(reader: Reader) -> str:
    name = reader.name()
    if name in ("grad", "hess"):
        raise Invalid(f"`{name}` is never allowed in the result of a `find`.")
    return name if name in WORDS and name not in reader.names else reader.lookup(name).name


def _indices(reader: Reader) -> tuple[Symbol, ...]:
    """The indices of a name that is being declared: `[i, k]`, `_{ik}`, `_k` or `^{(i)}`."""
    if reader.accept("^", "{", "("):
        example = _index(reader)
        reader.expect(")")
        reader.expect("}")
        return example, *_indices(reader)
    if not (reader.sees("[") or reader.accept("_")):
        return ()
    closer, indices = reader.closer(), [_index(reader)]
    while (reader.next.kind == "name" and (closer or not reader.next.gap)) or (closer and reader.accept(",")):
        indices.append(_index(reader))
    if closer:
        reader.expect(closer)
    return tuple(indices)


def _index(reader: Reader) -> Symbol:
    reader.separate(lambda symbol: symbol.kind == "index")
    name = reader.name()
    if name not in reader.names and is_letter(name) and reader.ranges and not reader.typed:
        return reader.context.letter(name, reader.choose(("range", name), reader.ranges))
    if (symbol := reader.lookup(name)).kind != "index":
        raise Invalid(f"`{name}` is not an index.")
    return symbol


def definition(reader: Reader) -> Reading:
    """Read `name = body`. The name of an `argmax` is an integer variable, and its body the maximum."""
    name = _new_name(reader)
    is_function = reader.accept("(")
    params = reader.listed(_parameter) if is_function else _indices(reader)
    if is_function:
        reader.expect(")")
    is_diagonal = len(params) == 2 and params[0] is params[1] and not (reader.typed or is_function)
    if len({param.name for param in params}) < len(params) and not is_diagonal:
        raise Invalid(f"The left side of `let {name}` uses one name twice.")
    reader.expect("=")
    reader.names.update((param.name, param) for param in params)
    first = reader.next
    is_witness = first.stem in ("argmax", "argmin") and first.text not in reader.names and not is_function
    if is_witness:
        reader.cut(len("arg"))
        reader.take()
    body = build.upright(reader.expression())
    if any(node.symbol and node.sym.name == name and node.sym.kind == "var" for node in body.walk()):
        raise Invalid(f"The name `{name}` is not known before it is defined.")
    if is_diagonal:  # D_ii = ...
        params = params[0], reader.context.letter(f"{params[0].name}'", params[0].values)
        body = build.times(indicator(named(params[0]), "=", named(params[1])), build.grouped(body))
    unlisted = [index for index in free_indices(body) if index not in params and not index.is_axis]
    if unlisted and (reader.typed or is_function):
        raise Invalid(
            f"The index `{unlisted[0].name}` is free on the right of `let {name}`. "
            "Sum over it, or put it on the left too."
        )
    params += (*unlisted, *body.axes)
    if is_witness and (body.op not in ("max", "min") or body.text):
        raise Invalid("Nothing else can stand beside an `argmax` or an `argmin`.")
    if is_witness:
        return Reading(body, defines=Symbol(name, "var", ranges_of(params), body.sym.values, params))
    kind, shape = ("function", ()) if is_function else ("let", ranges_of(params))
    return Reading(body, defines=Symbol(name, kind, shape, params=params))


def _new_name(reader: Reader) -> str:
    """After `let`, p_k has always been a name of its own. It is p[k] only if k would otherwise be free."""
    stem, _, suffix = reader.next.text.rpartition("_")
    indices = [name for name, symbol in reader.names.items() if symbol.kind == "index"]
    is_subscript = stem and suffix.isalpha() and is_spelt_with(suffix, indices) and reader.peek(1).text == "="
    if is_subscript and (not reader.typed or _has_free(reader, suffix)):
        reader.cut(len(stem))
    name = reader.name()
    if name in reader.names:
        raise Refusal(f"`{name}` is already defined. Choose another name.")
    if name[-1] == "'" and not reader.typed:
        raise Invalid(f"`{name}` cannot be defined.")
    return name


def _has_free(reader: Reader, suffix: str) -> bool:
    rest = reader.tokens[reader.position + 2 : -1]
    if rest and rest[0].text.startswith("arg"):
        return False
    return any(index.name in suffix for index in free_indices(reader.apart(rest, reader.expression)))


def _parameter(reader: Reader) -> Symbol:
    name = reader.name()
    if name in RESERVED:
        raise Invalid(f"`{name}` is a word of the language. Choose another name.")
    shape = ranges_of(indices := _indices(reader))
    known = reader.names.get(name) or (None if reader.typed else reader.context.passed_as(name))
    if known and known.values and known.kind != "size" and not (indices or known.shape):
        # Named like an index or an integer variable, it takes the same values.
        integer = known if known.kind == "index" else Symbol(name, "param", values=known.values)
        return integer if reader.typed or reader.either(("integer", name), False) else Symbol(name, "param")
    if not (indices or reader.typed):  # on paper, only its use shows that a parameter is a vector
        shapes = [known.shape] if known and known.shape else [(), *((values,) for values in reader.ranges)]
        shape = reader.choose(("shape", name), shapes)
    return Symbol(name, "param", shape, params=indices)
