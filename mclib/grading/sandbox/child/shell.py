"""An IPython shell that behaves like a notebook's kernel, without the kernel's sockets and threads."""

import builtins
import contextlib
import getpass
import os
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from traitlets import Type
from traitlets.config import Config

from mclib.grading.sandbox.child.capture import Outputs, Stream
from mclib.grading.sandbox.child.errors import classify, message
from mclib.grading.sandbox.child.wildcards import Probe
from mclib.grading.sandbox.incidents import Incident

if sys.platform == "emscripten":
    from IPython.core.interactiveshell import InteractiveShell as _KernelShell
else:
    from ipykernel.zmqshell import ZMQInteractiveShell as _KernelShell

_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_INSTALLING = re.compile(r"\b(pip3?|conda|mamba|micromamba|uv|apt|apt-get)\b")
_TIMING = ("time", "prun")  # these run their cell as it stands
# Of a student's own cell, only the line that met one of these fails.
_REFUSALS = (Incident.INPUT, Incident.PATH, Incident.NETWORK, Incident.KERNEL)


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


class _Kernel:
    """Enough of a kernel for code that only asks whether it runs in one."""

    get_parent = dict

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"kernel.{name}")  # raised here, it counts as the grader's lack


class ZMQInteractiveShell(_KernelShell):
    """`execute` runs a cell. Libraries know a notebook by this class's name and ancestor."""

    displayhook_class, display_pub_class = Type(_Result), Type(_Display)  # type: ignore[assignment]
    outputs = Outputs()
    _streams: tuple[Stream, ...] = ()
    _depth = 0
    _own = False
    _own_code: frozenset[str] = frozenset()  # the file names under which the student's cells were compiled

    def attach(self, given: Iterable[str] = ()) -> None:
        """Take over this process's streams, warnings and prompts. `given` are the sheet's own modules."""
        self._work, self._given = f"{Path.cwd()}{os.sep}", {str(Path.cwd() / name) for name in given}
        self._streams = sys.stdout, sys.stderr = Stream("stdout", self), Stream("stderr", self)
        self.db = {}  # `%cd` would save its history outside the scratch folder
        warnings.showwarning = self._show_warning
        builtins.input = getpass.getpass = self._refuse_input

    def write(self, stream: str, text: str) -> None:
        """Text on stderr fails a test. What the student's code logs there is no verdict of the test's."""
        if stream == "stderr" and not self._own:
            files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
            if files & self._own_code or any(name.startswith(self._work) for name in files - self._given):
                stream = "stdout"
        self.outputs.write(stream, text)

    def notice(self, error: BaseException) -> None:
        """Keep the incident behind an error, if there is one."""
        if found := classify(error):
            kind, detail = found
            self.incidents.setdefault(kind.name, detail)
            is_ours_to_lack = detail.startswith("google") or sys.platform == "emscripten"
            self._refused |= kind in _REFUSALS or (kind is Incident.MODULE and is_ours_to_lack)

    @contextlib.contextmanager
    def unseen(self) -> Iterator[None]:
        """Nobody sees what a call from the judge displays, so no time goes into drawing it."""
        formatter: Any = self.display_formatter
        formatter.format = lambda *_, **__: ({}, {})
        try:
            yield
        finally:
            del formatter.format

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
        probe = Probe()
        self.ast_transformers = [] if own else [probe]
        showing = self.ast_node_interactivity
        try:
            result = self.run_cell(source, store_history=True)
            error = result.error_before_exec or result.error_in_exec
        except BaseException as escaped:  # an interrupt that arrived between two statements
            error = escaped
        if own:  # a test's score is the value that it shows
            self.ast_node_interactivity = showing
        for stream in self._streams:
            with contextlib.suppress(OSError, ValueError):
                stream.drain()
        if error and not any(item["output_type"] == "error" for item in self.outputs.items):
            self._record(error)
        if probe.found:
            self.incidents[Incident.WILDCARD.name] = ""
        if self.outputs.cut:
            self.incidents[Incident.OUTPUT.name] = ""
        return {"outputs": self.outputs.finished(), "incidents": self.incidents}

    def begin(self) -> None:
        self.outputs = Outputs()
        self.incidents: dict[str, str] = {}
        self._statement = self._depth = 0
        self._own = self._commands = self._refused = False

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """IPython calls this for each statement of a cell, and gives up on the cell at True."""
        if not self._depth:  # and not inside a magic that runs its body as a cell
            if self._statement == self._stop:
                return True
            self._starting(self._statement)
            self._statement += 1
        if self._own:
            self._own_code |= {code_obj.co_filename}
        self._depth += 1
        try:
            failed = await super().run_code(code_obj, result, async_=async_)
        finally:
            self._depth -= 1
        fatal = isinstance(result and result.error_in_exec, KeyboardInterrupt | MemoryError | SystemExit)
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
        try:
            return super().run_line_magic(magic_name, _once(magic_name, line), _stack_depth + 1)
        except ModuleNotFoundError:
            self._refused |= magic_name.endswith("load_ext")
            raise

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh", "script") and not self._may_run(cell):
            return None
        unknown = self._own and not self._find_with_lazy_load("cell", magic_name)
        if unknown:  # most likely a profiler's
            self.incidents.setdefault(Incident.KERNEL.name, f"%%{magic_name}")
        if unknown or (self._own and magic_name in _TIMING):
            self.run_cell(cell)  # statement by statement, so that a refused one fails alone
            return None
        return super().run_cell_magic(magic_name, _once(magic_name, line), cell)

    def ask_exit(self) -> NoReturn:
        self.incidents[Incident.EXIT.name] = ""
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
        kind = Incident.INSTALL if installing else Incident.COMMAND
        self.incidents.setdefault(kind.name, command.strip())
        self.outputs.write("stdout", f"Not run during grading: {command.strip()}\n")
        return False

    def _refuse_input(self, *_: Any, **__: Any) -> NoReturn:
        self.incidents[Incident.INPUT.name] = ""
        raise StdinNotImplementedError("nobody can answer input() during grading")

    def _show_warning(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        """On stderr, a warning would cost the points of a test that passes."""
        self.outputs.write("stdout", f"{category.__name__}: {message}\n")
        self.notice(RuntimeWarning(message))

    def _record(self, error: BaseException) -> None:
        name, text = type(error).__name__, message(error)
        everywhere = traceback.walk_tb(error.__traceback__)
        frames = [(frame, line) for frame, line in everywhere if frame.f_globals is self.user_global_ns]
        if hasattr(error, "_render_traceback_"):
            lines = [str(line) for line in error._render_traceback_()]
        else:
            places = traceback.StackSummary.extract(iter(frames[:1] + frames[1:][-8:]))
            lines = [f"line {place.lineno}, in {place.name}\n    {place.line}" for place in places]
            lines = [line.replace(", in <module>", "") for line in lines] + [f"{name}: {text}".rstrip(": ")]
        self.outputs.error(name, text, lines)
        self.notice(error)


Shell = ZMQInteractiveShell


def _once(magic: str, line: str) -> str:
    """`%timeit` repeats for seconds, which would use up the time limit. With `-o` the timing is wanted."""
    options = re.match(r"(\s*-([nrp]\s*\d+|[tcqo]+))*", line) if magic == "timeit" else None
    return line if options is None or "o" in options[0] else f"-n1 -r1 {line[options.end() :]}"


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    config.IPKernelApp.parent_appname = ""  # by this section, libraries such as tqdm recognise a notebook
    return Shell.instance(config=config, kernel=_Kernel(), display_page=True)
