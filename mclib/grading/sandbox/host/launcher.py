"""Starting and ending confined processes: forked from a warm parent on Linux, or else each one fresh."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

import mclib
from mclib._errors import CourseError
from mclib.files.trees import MB, remove_tree
from mclib.grading.sandbox.child.confine import Protection
from mclib.grading.sandbox.host.process import Process, kill_all
from mclib.grading.sandbox.host.readable import import_path, readable_paths
from mclib.grading.sandbox.host.verdicts import Verdicts
from mclib.grading.sandbox.settings import MclibSandbox
from mclib.grading.sandbox.wire import Broken, Channel, Message, over_pipes

_START_SECONDS = 300
_ONE_THREAD = ("OPENBLAS", "OMP", "MKL", "NUMEXPR")


@dataclass(frozen=True)
class Sandbox:
    """`private` and `homes` are as for `readable_paths`; `modules` are loaded ahead."""

    settings: MclibSandbox
    protection: Protection
    private: Sequence[Path] = ()
    homes: Sequence[Path] = ()
    modules: Sequence[str] = ()
    shared_memory: bool = False
    given: Sequence[str] = ()  # the sheet's own modules; any other beside the notebook is the student's


class Launcher:
    """Safe to use from several threads. When its context ends, its processes and files are gone."""

    is_native = True  # a student's code runs in this computer's own Python

    def __init__(self, sandbox: Sandbox) -> None:
        self.settings = sandbox.settings
        self.verdicts = Verdicts()
        self.folder = Path(tempfile.mkdtemp(prefix="mclib-grade-")).resolve()
        if self.settings.own_user:
            self.folder.chmod(0o711)
        self._sandbox = sandbox
        self._rules = _rules(sandbox, self.folder)
        self._environment = _environment(self.folder, self.settings.environment)
        self._start = {
            "modules": list(sandbox.modules),
            "home": str(Path.home()),
            "folder": str(self.folder),
            "grader": os.getpid(),
        }
        self._lock = threading.Lock()
        self._closed = False
        self._fresh: set[subprocess.Popen] = set()
        self._server: subprocess.Popen | None = None

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        remove_tree(self.folder)

    def stop(self) -> None:
        """End every process now. The threads that wait on them get an error."""
        with self._lock:
            self._closed = True
            if self._server:
                self._control.close()
                self._server.wait()
            for child in self._fresh:
                _kill(child)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        try:
            yield folder
        finally:
            remove_tree(folder)

    def start(self, scratch: Path) -> Process:
        """Start a process that works in `scratch/work`, and can write nowhere outside `scratch`."""
        for name in ("work", "home"):
            (scratch / name).mkdir(exist_ok=True)
        with self._starting():
            with self._unless_stopped():
                if self.settings.fork:
                    process = self._fork(scratch)
                else:
                    process = self._spawn(scratch, _python("single_worker()"), self._environment)
                    process.channel.send(self._start)
            return self._set_up(process, {"scratch": str(scratch), "rules": self._rules})

    def start_student(self, scratch: Path) -> Process:
        return self.start(scratch)

    def finish(self, process: Process, scratch: Path) -> None:
        """End a student's process, and leave the files that it made in `scratch/work`."""
        process.end()

    @contextlib.contextmanager
    def _unless_stopped(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise CourseError("Grading was stopped.")
            yield

    @contextlib.contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except (Broken, OSError) as error:
            why = self._log() or "the process that runs submissions was ended"
            raise CourseError(f"Cannot run submissions: {why}") from error

    def _set_up(self, process: Process, setup: Message) -> Process:
        process.channel.send(setup | {"given": [*self._sandbox.given]}, _START_SECONDS)
        if "error" in (reply := process.channel.receive(_START_SECONDS)):
            process.end()
            raise CourseError(f"Cannot confine a submission on this system: {reply['error']}")
        process.take_baseline()
        return process

    def _fork(self, scratch: Path) -> Process:
        if self._server is None:
            near, far = socket.socketpair()
            with far:
                command = _python(f"fork_server({far.fileno()})")
                self._server = self._open(command, self._environment, pass_fds=[far.fileno()])
            self._control = Channel(near)
            self._control.send(self._start)
            self._control.receive(_START_SECONDS)
        near, far = socket.socketpair()
        with far:
            socket.send_fds(self._control.socket, [b"fork"], [far.fileno()])
        pid = self._control.receive(_START_SECONDS)["pid"]

        def end() -> int:
            with self._lock:
                try:
                    self._control.socket.sendall(json.dumps(pid).encode())
                    return self._control.receive(_START_SECONDS)["status"]
                except (Broken, OSError) as error:
                    # The submission did not end by its own fault, so it must not be scored.
                    raise CourseError("The process that runs submissions was ended. Grade again.") from error

        return Process(pid, Channel(near), end, scratch, self.settings, self._sandbox.protection.seccomp)

    def _spawn(self, scratch: Path, command: list[str], environment: dict[str, str]) -> Process:
        (stdin, write), (read, stdout) = os.pipe(), os.pipe()
        child = self._open(command, environment, stdin=stdin, stdout=stdout)
        os.close(stdin)
        os.close(stdout)
        self._fresh.add(child)

        def end() -> int:
            with self._unless_stopped():
                self._fresh.discard(child)
                return _kill(child)

        channel = Channel(over_pipes(read, write))
        return Process(child.pid, channel, end, scratch, self.settings, self._sandbox.protection.seccomp)

    def _open(self, command: list[str], environment: dict[str, str], **streams: Any) -> subprocess.Popen:
        with (self.folder / "log").open("ab") as log:
            quiet: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            # In a session of its own, it lives to clean up when the grader's group is killed.
            return subprocess.Popen(
                command, **quiet | streams, cwd=self.folder, env=environment, start_new_session=True
            )

    def _log(self) -> str:
        with contextlib.suppress(OSError):
            return (self.folder / "log").read_text(encoding="utf-8", errors="replace")[-2000:].strip()
        return ""


def _python(call: str) -> list[str]:
    package = str(Path(mclib.__file__).parent.parent)
    code = (
        f"import sys; sys.path.insert(0, {package!r}); import mclib; del sys.path[0]; "
        f"from mclib.grading.sandbox.child import server; server.{call}"
    )
    return [sys.executable, "-P", "-c", code]


def _kill(child: subprocess.Popen) -> int:
    if child.returncode is None:
        with contextlib.suppress(psutil.Error):
            kill_all(psutil.Process(child.pid).children(recursive=True))
        if sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    return child.wait()


def _rules(sandbox: Sandbox, folder: Path) -> dict[str, Any]:
    settings = sandbox.settings
    private = [*sandbox.private, folder]
    readable = readable_paths(private, sandbox.homes, map(Path, settings.readable))
    return asdict(readable) | {
        "protection": asdict(sandbox.protection),
        "writable": ["/dev/shm"] if sandbox.shared_memory else [],
        "memory": settings.memory_mb * MB,
        "disk": settings.disk_mb * MB,
        "processes": settings.processes,
        "own_user": settings.own_user,
    }


def _environment(folder: Path, allowed: Sequence[str]) -> dict[str, str]:
    needed = ("LD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", *allowed)
    system = os.environ.get("PATH", "") if sys.platform == "win32" else "/usr/local/bin:/usr/bin:/bin"
    return {
        "PATH": str(Path(sys.executable).parent) + os.pathsep + system,
        "HOME": str(folder),
        "USER": "student",
        "LANG": "C.UTF-8",
        "NBGRADER_EXECUTION": "autograde",
        "IPYTHONDIR": str(folder / "ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONPATH": os.pathsep.join(import_path()),
        "PYTHONHASHSEED": "0",  # the order of a set is then the same on every run
        "PYTHONUTF8": "1",
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
        "VECLIB_MAXIMUM_THREADS": "1",
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        **{name: os.environ[name] for name in needed if name in os.environ},
    }
