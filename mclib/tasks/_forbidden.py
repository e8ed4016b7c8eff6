"""Notice when an answer hands its work to a package that the task rules out.

Calls are watched as they happen, so the name that a function goes by does not matter. NumPy
ufuncs, which is what most of `scipy.special` is, raise no event when called; those are looked for
among the objects that the answer's code can reach.
"""

import dis
import functools
import inspect
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

MAX_OBJECTS = 5_000

# Importing a package runs these, and an import alone is not a use.
_IMPORT_MACHINERY = ("<module>", "__getattr__")

# Code that imports, shows, logs or times. Neither it nor what it calls does an answer's work.
_BYSTANDERS = (
    *("importlib", "IPython", "ipykernel", "pyodide_kernel", "logging", "tqdm"),
    *("mclib.grading", "mclib.plots", "mclib.draw"),
    *("matplotlib", "matplotlib_inline", "mpl_toolkits", "seaborn", "pandas.io.formats", "pandas.plotting"),
)


@contextmanager
def watching(
    function: Any, namespace: dict[str, Any], forbidden: Sequence[str], allowed: Sequence[str]
) -> Iterator[set[str]]:
    """Yield a set that, after the block, holds the forbidden functions used, as `package.name`."""
    used: set[str] = set()
    if not forbidden:
        yield used
        return
    packages = {name.partition(".")[0] for name in forbidden}

    def note(name: str) -> None:
        if _listed(name, forbidden) and not _listed(name, allowed):
            used.add(name)

    elsewhere: set[str] = set()  # the modules seen so far that are in none of those packages

    def on_event(frame: FrameType, event: str, target: Any) -> None:
        """This runs several times for each call that the answer makes, so most events must leave at once."""
        if event != "call":
            if target is sys.setprofile and event == "c_call" and frame.f_globals is not globals():
                used.add("sys.setprofile")  # it would end the watch
        elif type(module := frame.f_globals.get("__name__")) is not str or module not in elsewhere:
            on_call(frame, module)

    def on_call(frame: FrameType, module: object) -> None:
        if (package := _package(frame)) not in packages:
            elsewhere.update([module] if type(module) is str else [])
        elif frame.f_code.co_name not in _IMPORT_MACHINERY and _called_by_answer(frame, namespace, packages):
            note(f"{package}.{_public_name(frame)}")

    def before_import(name: str, path: object = None, target: object = None) -> None:
        """Only the thread that imports is watched from here on. The others are from the next case."""
        if name in packages:
            sys.setprofile(on_event)

    # The watch makes Python three times slower, and a package that is not loaded cannot be called.
    finder: Any = SimpleNamespace(find_spec=before_import)
    previous = sys.getprofile(), threading.getprofile()
    threading.setprofile(on_event)
    sys.meta_path.insert(0, finder)
    if not packages.isdisjoint(sys.modules):
        sys.setprofile(on_event)
    try:
        yield used
    finally:
        sys.setprofile(previous[0])
        sys.meta_path[:] = [each for each in sys.meta_path if each is not finder]
        threading.setprofile(previous[1])
        special = sys.modules.get("scipy.special")
        if special is not None and "scipy" in packages:
            for ufunc in _reachable_ufuncs(function, namespace):
                if getattr(special, ufunc.__name__, None) is ufunc:
                    note(f"scipy.{ufunc.__name__}")


def _listed(name: str, entries: Sequence[str]) -> bool:
    return any(name == entry or name.startswith(entry + ".") for entry in entries)


def _package(frame: FrameType) -> str:
    module = frame.f_globals.get("__name__")
    # The check itself lives in mclib, but what it calls is the answer.
    if not isinstance(module, str) or module.startswith("mclib.tasks"):
        return ""
    return module.partition(".")[0]


def _public_name(frame: FrameType) -> str:
    """A method goes by the class that the student named, not the one it is inherited from."""
    if frame.f_code.co_varnames[:1] == ("self",) and "self" in frame.f_locals:
        return type(frame.f_locals["self"]).__name__
    return frame.f_code.co_qualname


def _called_by_answer(frame: FrameType, namespace: dict[str, Any], packages: set[str]) -> bool:
    """False for a package's calls to itself: an allowed function may use whatever it needs."""
    caller: FrameType | None = frame
    while caller is not None and caller.f_globals is not namespace:
        # An answer that is only another name for a function has no frame. The rest of the stack is ours.
        if caller.f_globals.get("__name__") == "mclib.tasks.seam":
            return True
        if _listed(str(caller.f_globals.get("__name__")), _BYSTANDERS):
            return False
        if caller is not frame and _package(caller) in packages:
            return False
        caller = caller.f_back
    return True


def _reachable_ufuncs(function: Any, namespace: dict[str, Any]) -> list[np.ufunc]:
    seen: dict[int, Any] = {}
    waiting = [function]
    while waiting and len(seen) < MAX_OBJECTS:
        if id(item := waiting.pop()) not in seen:
            seen[id(item)] = item
            waiting += [] if isinstance(item, np.ufunc) else _references(item, namespace)
    return [item for item in seen.values() if isinstance(item, np.ufunc)]


def _references(item: Any, namespace: dict[str, Any]) -> list[Any]:
    if isinstance(item, FunctionType):
        if item.__globals__ is not namespace:
            return [getattr(item, "__wrapped__", None)]
        captured = {}
        for name, cell in zip(item.__code__.co_freevars, item.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                captured[name] = cell.cell_contents
        named = _named_objects(item.__code__, namespace | captured)
        return [item.__defaults__, item.__kwdefaults__, vars(item), *named]
    if isinstance(item, MethodType):
        return [item.__func__, item.__self__]
    if isinstance(item, functools.partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, np.vectorize):
        return [item.pyfunc]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, dict):
        return [] if item is namespace else list(item.values())[:100]
    if isinstance(item, list | tuple):
        return list(item[:100])
    if isinstance(item, type):
        return list(vars(item).values()) if item.__module__ == namespace.get("__name__") else []
    if type(item).__module__ in (namespace.get("__name__"), "types"):
        return [type(item), getattr(item, "__dict__", None)]
    return [inspect.getattr_static(item, "__wrapped__", None)]  # such as functools.cache leaves


def _named_objects(code: CodeType, scope: dict[str, Any]) -> list[Any]:
    """What the code names: variables of its scope, and attributes of the modules that it names."""
    found, words = [], set()
    for opname, name in _names_in(code):
        if opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF"):
            found.append(scope.get(name))
        if opname in ("IMPORT_NAME", "LOAD_CONST"):  # a constant as in import_module("scipy.special")
            found.append(sys.modules.get(name))
        if opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "LOAD_CONST"):
            words.add(name)
    modules = [item for item in found if isinstance(item, ModuleType)]
    for module in modules:  # grows as submodules turn up
        for attribute in (vars(module).get(word) for word in words):
            if not isinstance(attribute, ModuleType):
                found.append(attribute)
            elif attribute not in modules:
                modules.append(attribute)
    return found


@functools.lru_cache(maxsize=64)
def _names_in(code: CodeType) -> list[tuple[str, str]]:
    """Each instruction that has a name or a string, with it. Inner functions count too."""
    found = [(s.opname, s.argval) for s in dis.get_instructions(code) if isinstance(s.argval, str)]
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*found, *(pair for each in inner for pair in _names_in(each))]
