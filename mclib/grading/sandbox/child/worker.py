"""The loop of one confined process. It serves a student's cells, or the judge's, never both."""

import contextlib
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mclib.files.trees import digest
from mclib.grading.sandbox.child.shell import Shell
from mclib.grading.sandbox.child.warm import reseed
from mclib.grading.sandbox.wire import Channel, Message, Pipes
from mclib.tasks.seam import Call, Outcome, judging, perform

_SURELY_IN_TIME = 60  # seconds. A verdict that took longer may have been cut short, and is not passed on.


def own_streams() -> Channel:
    """Make a channel of the standard input and output, which nothing else may then use."""
    channel = Channel(Pipes(os.dup(0), os.dup(1)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return channel


def serve(
    channel: Channel,
    shell: Shell,
    confine: Callable[[Message], None] = lambda setup: None,
    made: Callable[[], Message] = dict,
) -> None:
    """Run until the channel breaks. The first message says where the process lives, and by what rules.

    `made` returns the files that the cells wrote, where the grader cannot look for itself.
    """
    setup = channel.receive()
    try:
        _move_in(Path(setup["scratch"]))
        shell.attach(setup["given"])
        confine(setup)
    except Exception as error:
        channel.send({"error": f"{type(error).__name__}: {error}"})
        return
    reseed()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=channel.close)  # only one process may answer
    channel.send({"ready": True})
    while True:
        request = channel.receive()
        if "call" in request:
            reply = _perform(request["call"], shell)
        elif "made" in request:
            reply = {"made": made()}
        elif request.get("judge"):
            reply = _judge(request["source"], shell, channel)
        else:
            reply = _run(request, shell, channel)
        channel.send(reply | {"done": request["id"]})


def _move_in(scratch: Path) -> None:
    os.chdir(scratch / "work")
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(scratch / "home")))
    tempfile.tempdir = None
    # As in a kernel, the notebook's folder comes after the standard library and before other packages.
    installed = (i for i, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(installed, 0), "")
    sys.argv = [""]


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """An interrupt that comes just after its cell has ended must not hit this loop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run(request: Message, shell: Shell, channel: Channel) -> Message:
    def starting(statement: int) -> None:
        if statement:
            channel.send({"at": statement})

    options = {name: request[name] for name in ("own", "commands", "stop") if name in request}
    with _interruptible():
        return shell.execute(request["source"], starting=starting, **options)


def _perform(call: str, shell: Shell) -> Message:
    shell.begin()
    try:
        with _interruptible(), shell.unseen():
            outcome = perform(Call.from_json(call), shell.user_ns, shell.notice)
    except BaseException as error:
        shell.notice(error)
        outcome = Outcome(error=f"{type(error).__name__}: ")
    for text in outcome.warnings:
        shell.notice(RuntimeWarning(text))
    return {"outcome": outcome.to_json(), "incidents": shell.incidents}


def _judge(source: str, shell: Shell, channel: Channel) -> Message:
    findings: list[dict[str, Any]] = []

    def send(call: Call) -> Outcome:
        channel.send({"call": call.to_json()})
        reply = channel.receive()
        if "error" in reply:
            return Outcome(error=reply["error"])
        try:
            return Outcome.from_json(reply["outcome"])
        except ValueError as error:
            return Outcome(error=f"ValueError: the result could not be read ({error})")

    def once(question: object, work: Callable[[], str]) -> str:
        channel.send(asked := {"question": digest(question)})
        if (verdict := channel.receive()["verdict"]) is None:
            started, verdict = time.monotonic(), work()
            if time.monotonic() - started < _SURELY_IN_TIME:
                channel.send(asked | {"verdict": verdict})
                channel.receive()
        return verdict

    with judging(send, lambda finding: findings.append(asdict(finding)), once):
        return shell.execute(source) | {"findings": findings}
