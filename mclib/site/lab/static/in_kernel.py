"""The lab's IPython extension, run in the browser: Stop, a limit on output, advice on missing packages."""

import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import _mclib_stop as stop
from pyodide_kernel.display import LiteStream

_MAX_LINES = 1_000
_MAX_CHARACTERS = 100_000
_MAX_DISPLAYED = 5_000_000  # characters of pictures, tables and formulas
_LINES_PER_DISPLAY = 10  # a page takes much longer to draw one
_CUT = "\n[The output is too long, so it is cut here. If the cell does not end, press Stop (■).]\n"
_ELSEWHERE = (
    "The browser lab has NumPy, SymPy, mclib (without mclib.plots) and Python's standard library, "
    "and the sheets need no more. To use another package, press Download and open the notebook in "
    "JupyterLab or Colab."
)


class Output:
    """What one cell shows. Text goes out by the line, and past the limit only the last lines are kept."""

    def __init__(self, send: Callable[[LiteStream, str], None]) -> None:
        self._send = send
        self._stream: LiteStream = None
        self._unsent = ""
        self.start()

    def start(self) -> None:
        self._lines = self._characters = self._displayed = 0
        self._started = time.monotonic()
        self._tail: deque[str] | None = None

    def write(self, stream: LiteStream, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if stream is not self._stream:
            self.flush()
        self._stream = stream
        self._unsent += text
        if "\n" in text or len(self._unsent) > 1_000:
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self._unsent = self._unsent, ""
        if text and self._tail is None:
            room = text[: _MAX_CHARACTERS - self._characters]
            shown = "".join(room.splitlines(keepends=True)[: _MAX_LINES - self._lines])
            self._send(self._stream, shown)
            self._lines += max(1, shown.count("\n"))
            self._characters += len(shown)
            text = text[len(shown) :]
            if text:
                self._cut()
        if text and self._tail is not None:
            self._tail.append(text[-1_000:])

    def allows(self, size: int) -> bool:
        """Count a display of `size` characters, and say whether there is room for it."""
        self.flush()
        self._lines = min(_MAX_LINES, self._lines + _LINES_PER_DISPLAY)
        self._displayed += size
        if self._tail is None and (self._lines == _MAX_LINES or self._displayed > _MAX_DISPLAYED):
            self._cut()
        return self._tail is None

    def allows_clearing(self) -> bool:
        """An animation clears its output again and again. It gets new room twice a second."""
        if time.monotonic() - self._started > 0.5:
            self.start()
        return self.allows(0)

    def end(self) -> None:
        self.flush()
        if self._tail:
            last = "".join(self._tail).splitlines()[-5:]
            self._send(sys.modules["pyodide_kernel"].stdout_stream, "\n".join(["[It ends:]", *last, ""]))

    def _cut(self) -> None:
        self._tail = deque(maxlen=5)
        # Not on stderr, for which nbgrader would take a test's points.
        self._send(sys.modules["pyodide_kernel"].stdout_stream, _CUT)


def _shortened(bundle: dict[str, Any]) -> dict[str, Any]:
    plain = bundle.get("text/plain", "")
    shown = "".join(plain[:_MAX_CHARACTERS].splitlines(keepends=True)[: _MAX_LINES + 1])
    return bundle if len(shown) == len(plain) else bundle | {"text/plain": shown + _CUT}


def _limit_output(shell: Any) -> Output:
    output = Output(LiteStream.write)
    LiteStream.write = lambda stream, text: output.write(stream, text)
    LiteStream.flush = lambda stream: output.flush()
    publish, clear, result = (
        shell.display_pub.publish,
        shell.display_pub.clear_output,
        shell.displayhook.write_format_data,
    )

    def publish_within_limit(data: dict[str, Any], *arguments: Any, **options: Any) -> None:
        data = _shortened(data)
        # An update replaces what it showed before, as a frame of an animation does.
        if output.allows_clearing() if options.get("update") else output.allows(len(str(data))):
            publish(data, *arguments, **options)

    shell.display_pub.publish = publish_within_limit
    shell.display_pub.clear_output = lambda wait=False: clear(wait) if output.allows_clearing() else None
    shell.displayhook.write_format_data = lambda data, metadata=None: result(_shortened(data), metadata)
    return output


def _interruptible(sleep: Callable[[float], None]) -> Callable[[float], None]:
    def sleep_unless_stopped(seconds: float) -> None:
        end = time.monotonic() + seconds
        while not stop.pressed():
            sleep(min(seconds, 0.1))
            if (seconds := end - time.monotonic()) <= 0:
                return
        raise KeyboardInterrupt

    return sleep_unless_stopped


def load_ipython_extension(shell: Any) -> None:
    announce, run, show_traceback = shell.display_pub.publish, shell.kernel.run, shell.showtraceback
    output = _limit_output(shell)

    def arm(info: object) -> None:
        # As an update of a display that does not exist, the address reaches the page and shows nothing.
        announce({"application/x-mclib-stop": stop.arm()}, {}, transient={"display_id": "stop"}, update=True)

    async def run_watched(code: str) -> Any:
        output.start()
        try:
            return await run(code)
        finally:
            stop.disarm()
            output.end()

    def show_with_advice(*arguments: Any, **options: Any) -> None:
        stop.disarm()
        error = sys.exception()
        if error and (
            isinstance(error, ModuleNotFoundError) or type(error).__name__ == "PiplitePyPIDisabled"
        ):
            error.add_note(_ELSEWHERE)
        show_traceback(*arguments, **options)

    shell.events.register("pre_run_cell", arm)
    shell.events.register("post_execute", stop.disarm)
    shell.kernel.run, shell.showtraceback = run_watched, show_with_advice
    time.sleep = _interruptible(time.sleep)  # type: ignore[assignment]
