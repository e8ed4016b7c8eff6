"""Two faults that show in a function's compiled code, whatever it is asked."""

import dis
from functools import lru_cache
from types import CodeType


@lru_cache(maxsize=64)
def unread_parameters(code: CodeType) -> tuple[int, ...]:
    """The positions of the parameters that the function never mentions."""
    names = {*code.co_cellvars}
    for step in dis.get_instructions(code):
        if "FAST" in step.opname:
            names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return tuple(
        place for place, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in names
    )


@lru_cache(maxsize=64)
def has_loop_of_one_pass(code: CodeType) -> bool:
    """Whether nothing leads back to the top of some `for` loop."""
    steps = [*dis.get_instructions(code)]
    returns_to = {step.argval for step in steps if "JUMP_BACKWARD" in step.opname}
    return any(
        step.opname == "FOR_ITER"
        and step.offset not in returns_to
        and not (before.opname == "EXTENDED_ARG" and before.offset in returns_to)
        for before, step in zip(steps, steps[1:], strict=False)  # noqa: RUF007
    )
