"""Run one notebook's cells in order, and carry on when one of them takes the process down.

A new process then repeats the earlier cells, each only as far as it got safely.
"""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mclib.grading.sandbox.host.launcher import Launcher
from mclib.grading.sandbox.host.process import Process, Reply
from mclib.grading.sandbox.host.reports import CellRun, read_incidents, read_report
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sandbox.wire import Message

_JUDGE_SECONDS = 120  # the judge's own work is not charged to the student
_MAX_OUTPUT = 20_000_000  # characters kept of a whole notebook's figures and text


@dataclass(frozen=True)
class CellJob:
    source: str
    where: Literal["student", "judge", "both"] = "student"
    own: bool = False  # the student wrote it
    commands: bool = False  # it may run shell commands


@dataclass(frozen=True)
class Stage:
    """A scratch folder, and how to put its files back as they were at the start."""

    folder: Path
    reset: Callable[[], None]


@dataclass(frozen=True)
class Timing:
    cell: float = math.inf
    notebook: float = math.inf


def run_steps(
    steps: Sequence[CellJob], launcher: Launcher, student: Stage, judge: Stage, timing: Timing
) -> list[CellRun]:
    runs = []
    room = _MAX_OUTPUT
    runner = _Student(launcher, student, timing)
    with closing(runner), closing(_Judge(launcher, judge, runner)) as checker:
        for step in steps:
            if step.where == "both":
                checker.setup.append(step.source)
            run = checker.check(step.source) if step.where == "judge" else runner.run(step)
            room = _fit(run, room)
            runs.append(run)
    return runs


class _Student:
    def __init__(self, launcher: Launcher, stage: Stage, timing: Timing) -> None:
        self.timing = timing
        self._launcher, self._stage = launcher, stage
        self._process: Process | None = None
        self._history: list[Message] = []
        self._left = timing.notebook

    def run(self, step: CellJob) -> CellRun:
        request = {"source": step.source, "own": step.own, "commands": step.commands, "stop": None}
        reply = self.ask(request, self.timing.cell)
        run = read_report(reply.message)
        if reply.trouble:
            request["stop"] = reply.statement
            _blame(run, reply.trouble)
        self._history.append(request)
        return run

    def ask(self, request: Message, seconds: float) -> Reply:
        process = self._revived()
        return self._send(process, request, seconds) if process else Reply(None, (Incident.OVERTIME, ""))

    def _revived(self) -> Process | None:
        """Return a process in the state that the cells so far left, unless time has run out."""
        while self._left > 0 and time.time() < self._launcher.settings.ends:
            if self._process and self._process.alive:
                return self._process
            if self._process:
                self._stage.reset()
            self._process = self._launcher.start_student(self._stage.folder)
            for request in (each for each in self._history if each["stop"] != 0):
                if (reply := self._send(self._process, request, self.timing.cell)).trouble:
                    request["stop"] = min(reply.statement, (request["stop"] or math.inf) - 1)
                if not self._process.alive or self._left <= 0:
                    break
        return None

    def close(self) -> None:
        if self._process:
            self._launcher.finish(self._process, self._stage.folder)

    def _send(self, process: Process, request: Message, seconds: float) -> Reply:
        reply = process.request(request, seconds)
        self._left -= reply.seconds
        if reply.message and Incident.MEMORY in read_incidents(reply.message):
            process.end()  # whatever filled the memory may still hold it
            return Reply(reply.message, (Incident.MEMORY, ""), reply.statement, reply.seconds)
        return reply


class _Judge:
    """Runs the checks, and carries each of their calls to the student's process and back."""

    def __init__(self, launcher: Launcher, stage: Stage, student: _Student) -> None:
        self.setup: list[str] = []
        self._launcher, self._stage, self._student = launcher, stage, student
        self._process: Process | None = None
        self._done = 0

    def check(self, source: str) -> CellRun:
        left = self._student.timing.cell
        incidents: dict[Incident, str] = {}
        trouble: tuple[Incident, str] | None = None

        def answer(message: Message) -> Message:
            nonlocal left, trouble
            if "question" in message:
                return self._launcher.verdicts.answer(message)
            if trouble is None:
                reply = self._student.ask({"call": message["call"]}, max(left, 0.01))
                left -= reply.seconds
                trouble = reply.trouble
                if reply.message and not trouble:
                    incidents.update(read_incidents(reply.message))
                    return {"outcome": str(reply.message.get("outcome"))}
            kind = trouble[0] if trouble else Incident.ENDED
            return {"error": f"{kind.error}: {kind.stopped}"}

        reply = self._ready().request({"source": source, "judge": True}, max(left, _JUDGE_SECONDS), answer)
        run = read_report(reply.message)
        run.findings = (reply.message or {}).get("findings", [])
        run.incidents = incidents
        if trouble:
            run.incidents[trouble[0]] = trouble[1]
            if not run.errors:  # a check that expects an error must not take ours for it
                _blame(run, trouble)
        elif reply.trouble or (run.errors and all(finding["passed"] for finding in run.findings)):
            if reply.trouble:
                run.fail("JudgeError", "the check could not be finished")
            name, text = run.errors[0]["ename"], run.errors[0]["evalue"]
            # Any other message might quote a hidden case.
            hint = f": {text}; only cells tagged mclib-judged run in the judge" if name == "NameError" else ""
            run.incidents[Incident.JUDGE] = name + hint
        return run

    def _ready(self) -> Process:
        if not (self._process and self._process.alive):
            self._stage.reset()
            self._process, self._done = self._launcher.start(self._stage.folder), 0
        for source in self.setup[self._done :]:
            request = {"source": source, "commands": True}
            self._process.request(request, max(self._student.timing.cell, _JUDGE_SECONDS))
        self._done = len(self.setup)
        return self._process

    def close(self) -> None:
        if self._process:
            self._process.end()


def _blame(run: CellRun, trouble: tuple[Incident, str]) -> None:
    kind, detail = trouble
    run.incidents[kind] = detail
    run.fail(kind.error, kind.stopped)


def _fit(run: CellRun, room: int) -> int:
    """Shorten outputs once the notebook has no room left for them, keeping what a score depends on."""
    for output in run.outputs:
        data = output.get("data", {})
        room -= len(output.get("text", "")) + sum(map(len, output.get("traceback", ())))
        room -= sum(map(len, data.values()))
        if room < 0:
            run.incidents[Incident.OUTPUT] = ""
            if "data" in output:
                output["data"] = {"text/plain": data.get("text/plain", "")[:200]}
            elif "text" in output:
                output["text"] = output["text"][:200]
            else:
                output["traceback"] = output["traceback"][-1:]
    return room
