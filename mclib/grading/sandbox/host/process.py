"""One confined process, as the grader sees it: requests with a time limit, and a watch on what it uses."""

import contextlib
import errno
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from mclib.files.trees import MB
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sandbox.settings import MclibSandbox
from mclib.grading.sandbox.wire import Broken, Channel, Message

_WATCH_SECONDS = 0.2
_GRACE_SECONDS = 1.5  # between the interrupt and the kill
_PATIENCE = 10  # times its limit: how long a request may take on a busy computer
_SHARE = 1 / 3  # of the time until `limits.ends`, so that one request leaves some for the next
_WANTS_TO_RUN = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)


@dataclass(frozen=True)
class Reply:
    """`message` is None if the process had to be ended. `trouble` is an incident's kind and detail."""

    message: Message | None
    trouble: tuple[Incident, str] | None = None
    statement: int = 0  # the last one that the cell started
    seconds: float = 0.0  # that count towards its limit


@dataclass(eq=False)
class Process:
    pid: int
    channel: Channel
    _end: Callable[[], int]  # kills it, and returns its exit status
    _scratch: Path
    _limits: MclibSandbox
    _stays_in_group: bool
    alive: bool = True
    _requests: int = 0
    _cost: float = 0.0  # of the last look at what it uses

    def take_baseline(self) -> None:
        process = psutil.Process(self.pid)
        self._cpu, self._memory_at_start = _cpu_time(process), _memory_use(process)
        self._files_at_start, self._bytes_at_start = _disk_use(self._scratch)

    def request(
        self, message: Message, seconds: float, answer: Callable[[Message], Message] | None = None
    ) -> Reply:
        """Interrupt after `seconds` of its own time, and kill if that does not help.

        Time in `answer` is not counted, and neither is a wait for the processor.
        """
        self._requests += 1
        started = watched = time.monotonic()
        deadline = started + min(_PATIENCE * (seconds + 1), _SHARE * (self._limits.ends - time.time()))
        statement, used = 0, 0.0
        trouble: tuple[Incident, str] | None = None
        try:
            self.channel.send(message | {"id": self._requests}, 60)
            while True:
                now = time.monotonic()
                if now - watched >= max(_WATCH_SECONDS, 10 * self._cost):
                    used, watched = used + self._own_time(now - watched), now
                    if excess := self._excess():
                        return self._ended((excess, ""), statement, used)
                if trouble and now >= deadline:
                    return self._ended(trouble, statement, used)
                if not trouble and (used >= seconds or now >= deadline):
                    trouble = Incident.TIMEOUT if used >= seconds else Incident.BUSY, ""
                    if sys.platform == "win32":
                        return self._ended(trouble, statement, used)
                    deadline = now + _GRACE_SECONDS
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(self.pid, signal.SIGINT)
                try:
                    reply = self.channel.receive(_WATCH_SECONDS)
                except TimeoutError:
                    continue
                if reply.get("done") == self._requests:
                    break
                if type(reply.get("at")) is int:
                    statement = statement if trouble else max(statement, reply["at"])
                elif answer and ("call" in reply or "question" in reply):
                    asked = time.monotonic()
                    self.channel.send(answer(reply), 60)
                    away = time.monotonic() - asked
                    deadline, watched = deadline + away, watched + away
                else:
                    raise Broken
        except Broken:
            status = self.end()
            return Reply(None, trouble or _cause(status), statement, used)
        # Look once more, or the next cell would be blamed for what this one left behind.
        if time.monotonic() - started > max(0.01, 10 * self._cost) and (excess := self._excess()):
            return self._ended((excess, ""), statement, used)
        return Reply(reply, trouble, statement, used)

    def end(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        if not self._stays_in_group:
            kill_all(self._family()[1:])
        try:
            return self._end()
        finally:
            self.channel.close()

    def _ended(self, trouble: tuple[Incident, str], statement: int, seconds: float) -> Reply:
        self.end()
        return Reply(None, trouble, statement, seconds)

    def _own_time(self, elapsed: float) -> float:
        """Return how much of the last `elapsed` seconds it spent computing, or asleep by its own choice."""
        family = self._family()
        before, self._cpu = self._cpu, sum(_measured(_cpu_time, family))
        computed = max(0.0, self._cpu - before)
        is_asleep = not computed and not any(_measured(_wants_to_run, family))
        return elapsed if is_asleep else min(elapsed, computed)

    def _excess(self) -> Incident | None:
        """The limit that the process and its descendants have passed together."""
        started = time.thread_time()
        family = self._family()
        files, size = _disk_use(self._scratch)
        memory = sum(_measured(_memory_use, family)) - self._memory_at_start * len(family)
        size += sum(map(_deleted_but_open, family))
        self._cost = time.thread_time() - started
        if len(family) > self._limits.processes:
            return Incident.PROCESSES
        if memory > self._limits.memory_mb * MB:
            return Incident.MEMORY
        if size - self._bytes_at_start >= self._limits.disk_mb * MB:
            return Incident.DISK
        return Incident.FILES if files - self._files_at_start > self._limits.files else None

    def _family(self) -> list[psutil.Process]:
        family = []
        if self._stays_in_group:  # ten times quicker than asking psutil for descendants
            for pid in psutil.pids():
                try:  # noqa: SIM105 (a context manager here would double the cost)
                    family += [psutil.Process(pid)] if os.getpgid(pid) == self.pid else []
                except (OSError, psutil.Error):
                    pass
        else:
            with contextlib.suppress(psutil.Error):
                family.append(psutil.Process(self.pid))
                family += family[0].children(recursive=True)
        return family


def kill_all(processes: list[psutil.Process]) -> None:
    """Kill processes, and on Windows wait for them, as it removes no folder that one of them still uses."""
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(processes if sys.platform == "win32" else [], timeout=5)


def _cause(status: int) -> tuple[Incident, str]:
    """The system sends SIGKILL when it is short of memory."""
    with contextlib.suppress(ValueError):
        name = signal.Signals(-status).name
        return Incident.KILLED if name == "SIGKILL" else Incident.ENDED, f"signal {name}"
    return Incident.ENDED, f"exit status {status}"


def _measured(measure: Callable[[psutil.Process], float], family: list[psutil.Process]) -> Iterator[float]:
    """Measure each process that has not ended meanwhile."""
    for process in family:
        with contextlib.suppress(psutil.Error):
            yield measure(process)


def _cpu_time(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])  # user and system, its own and those of children that have ended


def _wants_to_run(process: psutil.Process) -> bool:
    """Whether a thread waits for the processor or the disk. Only Linux tells that from sleep."""
    threads = process.threads() if sys.platform == "linux" else []
    return any(psutil.Process(thread.id).status() in _WANTS_TO_RUN for thread in threads)


def _memory_use(process: psutil.Process) -> int:
    return process.memory_info().rss


def _disk_use(folder: Path) -> tuple[float, int]:
    """A folder that cannot be looked into could hold any number of files."""
    files = size = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    files += 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except OSError as error:
            if error.errno in (errno.EACCES, errno.ENAMETOOLONG) and sys.platform != "win32":
                return math.inf, size
    return files, size


def _deleted_but_open(process: psutil.Process) -> int:
    """Temporary files take space but have no name."""
    sizes = {}
    with contextlib.suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as entries:
        for entry in entries:
            if (status := entry.stat()).st_nlink == 0:
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
