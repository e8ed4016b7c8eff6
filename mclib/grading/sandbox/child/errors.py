"""Whose fault an error may be: the one classifier, for a cell and for a call from the judge alike."""

import errno
import re
import sys
import traceback
from types import ModuleType

from mclib.grading.sandbox.incidents import Incident

_OTHER_COMPUTER = re.compile(r"""(^|[\s'"])(/|~|\.\.[/\\]|[A-Za-z]:[/\\])""")
_NO_NETWORK = {"URLError", "gaierror", "ConnectionError"}
_REFUSED_CALL = {errno.EACCES, errno.EPERM, errno.ENOSYS}
# An older Landlock answers EXDEV when a file is moved to another folder.
_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EXDEV, errno.EIO, errno.EROFS, errno.ENFILE, errno.ENOMEM}
_GRADER = ("IPython", "ipykernel", "mclib.grading")
# There an integer has 32 bits, and there are no threads, processes or sockets.
_ONLY_IN_WASM = re.compile(
    r"int32|[Oo]verflow|too (big|large)|thread|emscripten|^(pyodide|socket|multiprocessing)"
)
_MAX_CHAIN = 10


def classify(error: BaseException) -> tuple[Incident, str] | None:
    """The incident behind an error and its detail, also where a library has wrapped it in its own."""
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and len(chain) < _MAX_CHAIN:
        chain.append(cause)
    found = filter(None, map(_classify, chain))
    return min(found, key=lambda each: each[0] is Incident.VERSION, default=None)


def message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _classify(error: BaseException) -> tuple[Incident, str] | None:
    text, kinds = message(error), {kind.__name__ for kind in type(error).__mro__}
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    raised_in = str(modules[-1]) if modules else ""
    match error:
        case MemoryError():
            return Incident.MEMORY, ""
        case ModuleNotFoundError():
            return Incident.MODULE, error.name or text
        case SyntaxError() | ImportError() | AttributeError(obj=ModuleType()):
            return None if isinstance(error, IndentationError) else (Incident.VERSION, type(error).__name__)
        case Exception() if sys.platform == "emscripten" and _ONLY_IN_WASM.search(f"{raised_in} {error!r}"):
            return Incident.WASM, type(error).__name__
        case TypeError() if "unexpected keyword" in text:
            return Incident.VERSION, "TypeError"
        case OSError() if error.errno in _FAULTS:
            return Incident.SYSTEM, error.strerror or ""
        case OSError(errno=errno.EFBIG):
            return Incident.DISK, ""
        case PermissionError() if raised_in.startswith("multiprocessing"):
            return Incident.POOL, ""
        case OSError() if kinds & _NO_NETWORK or (error.errno in _REFUSED_CALL and not error.filename):
            return Incident.NETWORK, ""
        case FileNotFoundError() if not _OTHER_COMPUTER.search(text):
            return Incident.ABSENT, str(error.filename or text)
        case PermissionError() | FileNotFoundError():
            return Incident.PATH, str(error.filename or text)
        case _ if "unable to open database file" in text:
            return Incident.PATH, "a database"
        case Exception() if "StdinNotImplementedError" in kinds:
            return Incident.INPUT, ""
        case Exception() if raised_in.startswith(_GRADER):
            return Incident.KERNEL, text
    return None
