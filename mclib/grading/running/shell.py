"""An IPython shell that behaves like a notebook's kernel, without the kernel's sockets and threads."""

import builtins
import contextlib
import errno
import getpass
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .capture import Outputs, Stream

_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_INSTALLING = re.compile(r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b")
_OTHER_COMPUTER = re.compile(r"""(^|[\s'"])(/|~|\.\.[/\\]|[A-Za-z]:[/\\])""")
_NO_NETWORK = {"URLError", "gaierror", "ConnectionError"}
_REFUSED_CALL = {errno.EACCES, errno.EPERM, errno.ENOSYS}


class _Result(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.show("execute_result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Display(DisplayPublisher):
    shell: Any

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs = Outputs()


class Shell(InteractiveShell):
    """`execute` runs a cell. An incident is something that grading refused, such as `input()`."""

    outputs = Outputs()
    _streams: tuple[Stream, ...] = ()
    _depth = 0

    def attach(self) -> None:
        """Take over this process's streams, warnings and prompts."""
        self._streams = sys.stdout, sys.stderr = Stream("stdout", self), Stream("stderr", self)
        self.db = {}  # `%cd` would save its history outside the scratch folder
        warnings.showwarning = self._show_warning
        builtins.input = getpass.getpass = self._refuse_input

    def execute(
        self,
        source: str,
        *,
        own: bool = False,
        commands: bool = False,
        stop: int | None = None,
        starting: Callable[[int], object] = lambda statement: None,
    ) -> dict[str, Any]:
        """Run the statements before number `stop`. In a student's `own` cell, a refused line fails alone."""
        self.begin()
        self._own, self._commands, self._stop, self._starting = own, commands, stop, starting
        try:
            result = self.run_cell(source, store_history=True)
            error = result.error_before_exec or result.error_in_exec
        except BaseException as escaped:  # an interrupt that arrived between two statements
            error = escaped
        for stream in self._streams:
            with contextlib.suppress(OSError, ValueError):
                stream.drain()
        if error and not any(item["output_type"] == "error" for item in self.outputs.items):
            self._record(error)
        if self.outputs.cut:
            self.incidents["output"] = ""
        return {"outputs": self.outputs.finished(), "incidents": self.incidents, "line": self._line}

    def begin(self) -> None:
        self.outputs = Outputs()
        self.incidents: dict[str, str] = {}
        self._statement = self._depth = 0
        self._line: int | None = None
        self._own = self._commands = self._refused = False

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """IPython calls this for each statement of a cell, and gives up on the cell at True."""
        if self._depth:
            return await super().run_code(code_obj, result, async_=async_)
        if self._statement == self._stop:
            return True
        self._starting(self._statement)
        self._statement += 1
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, async_=async_)
        finally:
            self._depth -= 1
        fatal = isinstance(result.error_in_exec, KeyboardInterrupt | MemoryError | SystemExit)
        return failed and (fatal or not (self._own and self._refused))

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """IPython's own tracebacks take longer to draw than most cells take to run."""
        if error := (exc_tuple or sys.exc_info())[1]:
            self._record(error)

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def system(self, cmd: str) -> None:
        if self._may_run(cmd):
            subprocess.run(self.var_expand(cmd, depth=1), shell=True, stderr=subprocess.STDOUT, check=False)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return super().getoutput(cmd, split, depth + 1) if self._may_run(cmd) else []

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _INSTALLERS:
            self._may_run(f"{magic_name} {line}")
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh", "script") and not self._may_run(cell):
            return None
        return super().run_cell_magic(magic_name, line, cell)

    def ask_exit(self) -> NoReturn:
        self.incidents["exit"] = ""
        raise SystemExit("exit() would end the notebook")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")  # there is no window for `%matplotlib qt`

    def _tee(self, channel: str) -> Any:
        """IPython would keep a second, uncut copy of all that is printed."""
        return contextlib.nullcontext()

    def _format_exception_for_storage(self, exception: BaseException, *_: Any, **__: Any) -> dict[str, Any]:
        """And it would draw its slow traceback after all, for a history that is never saved."""
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def init_virtualenv(self) -> None:
        pass

    def _may_run(self, command: str) -> bool:
        """Only the sheet's own commands run. Like a command that fails, a refused one raises nothing."""
        installing = _INSTALLING.search(command)
        if self._commands and not installing:
            return True
        self.incidents.setdefault("install" if installing else "command", command.strip())
        self.outputs.write("stdout", f"Not run during grading: {command.strip()}\n")
        return False

    def _refuse(self, kind: str, detail: str = "") -> None:
        self.incidents.setdefault(kind, detail)
        self._refused = True

    def _refuse_input(self, *_: Any, **__: Any) -> NoReturn:
        self._refuse("input")
        raise StdinNotImplementedError("nobody can answer input() during grading")

    def _show_warning(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        """On stderr, a warning would cost the points of a test that passes."""
        self.outputs.write("stdout", f"{category.__name__}: {message}\n")

    def _record(self, error: BaseException) -> None:
        try:
            text = str(error)
        except Exception:
            text = ""
        name = type(error).__name__
        everywhere = traceback.walk_tb(error.__traceback__)
        frames = [(frame, line) for frame, line in everywhere if frame.f_globals is self.user_global_ns]
        if frames and self._line is None:
            self._line = frames[0][1]
        if hasattr(error, "_render_traceback_"):
            lines = [str(line) for line in error._render_traceback_()]
        else:
            places = traceback.StackSummary.extract(iter(frames[:1] + frames[1:][-8:]))
            lines = [f"line {place.lineno}, in {place.name}\n    {place.line}" for place in places]
            lines = [line.replace(", in <module>", "") for line in lines] + [f"{name}: {text}".rstrip(": ")]
        self.outputs.error(name, text, lines)
        self._classify(error, text)

    def _classify(self, error: BaseException, text: str) -> None:
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if isinstance(error, MemoryError):
            self.incidents["memory"] = ""
        elif isinstance(error, ModuleNotFoundError):
            self.incidents.setdefault("module", error.name or text)
            self._refused |= (error.name or "").startswith("google")  # Colab's own package
        elif isinstance(error, PermissionError) and _raised_in(error).startswith("multiprocessing"):
            self.incidents["pool"] = ""
        elif isinstance(error, OSError) and (
            kinds & _NO_NETWORK or (error.errno in _REFUSED_CALL and not error.filename)
        ):
            self._refuse("network")
        elif isinstance(error, PermissionError | FileNotFoundError) and _OTHER_COMPUTER.search(text):
            self._refuse("path", str(error.filename or text))
        elif isinstance(error, FileNotFoundError):
            self.incidents.setdefault("absent", str(error.filename or text))
        elif "unable to open database file" in text:
            self._refuse("path", "a database")


def _raised_in(error: BaseException) -> str:
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    return modules[-1] if modules else ""


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.IPKernelApp.parent_appname = ""  # by this section, libraries such as tqdm recognise a notebook
    return Shell.instance(
        config=config, displayhook_class=_Result, display_pub_class=_Display, display_page=True
    )
