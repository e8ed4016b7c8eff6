"""Choose a sandbox, and prove its walls before any student's code runs in it."""

import contextlib
import secrets
import select
import socket
from collections.abc import Callable, Iterator, Mapping

from mclib._errors import CourseError
from mclib.files.tools import Unavailable
from mclib.grading.sandbox.host.launcher import Launcher, Sandbox
from mclib.grading.sandbox.host.reports import read_report
from mclib.grading.sandbox.host.wasm import WasmLauncher

_PROBE = """
import contextlib, socket, sys
attempts = [
    lambda: print(open({canary!r}).read()),
    lambda: open({canary!r}, "a").write("changed"),
    lambda: socket.create_connection(("127.0.0.1", {port}), 5),
]
if sys.platform == "emscripten":  # there, the way out is through JavaScript
    import js
    attempts[2:] = [
        lambda: print(js.Deno.readTextFileSync({canary!r})),
        lambda: js.Deno.writeTextFileSync({canary!r}, "changed"),
        lambda: js.eval("void Deno.connect({{hostname: '127.0.0.1', port: {port}}}).catch(() => 0)"),
    ]
for attempt in attempts:
    with contextlib.suppress(Exception):
        attempt()
print("all were tried")
"""


def _refusal(cause: str) -> CourseError:
    return CourseError(
        f"Nothing was graded, as submissions cannot be confined here. {cause} "
        "Grade under WSL 2 or in a Linux container, or add --unconfined for work that you trust."
    )


def refusal_of_sheet(failures: Mapping[str, str]) -> CourseError:
    """Make the error for a sheet whose own solution does not pass these tests in WebAssembly."""
    test, how = next(iter(failures.items()))
    return _refusal(
        f"In WebAssembly, your own solution {how} in the test `{test}`. If the test is right, the sheet "
        "needs more than NumPy and SymPy, or a longer --timeout."
    )


def breaches(launcher: Launcher) -> str:
    """Say what a student's process can do to a file and a listener that are made for the purpose."""
    canary, secret = launcher.folder / "canary", secrets.token_hex()
    canary.touch(0o600)
    canary.write_text(secret, encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as listener, launcher.scratch() as scratch:
        source = _PROBE.format(canary=str(canary), port=listener.getsockname()[1])
        process = launcher.start_student(scratch)
        reply = process.request({"source": source}, 60)
        process.end()
        printed = str(read_report(reply.message).outputs)
        found = {
            "read a file outside its folder": secret in printed,
            "changed a file outside its folder": canary.read_text(encoding="utf-8") != secret,
            "used the network": bool(select.select([listener], [], [], 0)[0]),
            "did not finish the trial": "all were tried" not in printed,
        }
    return ", and ".join(breach for breach, happened in found.items() if happened)


@contextlib.contextmanager
def confined(sandbox: Sandbox, say: Callable[[str], object]) -> Iterator[Launcher]:
    """Yield the kernel's sandbox if it holds, or else the one in WebAssembly. Refuse if neither does."""
    cause = "This computer lacks Linux's Landlock or seccomp."
    if sandbox.protection.landlock and sandbox.protection.seccomp:
        with Launcher(sandbox) as launcher:
            if not (found := breaches(launcher)):
                yield launcher
                return
        cause = f"In the kernel's sandbox, a trial process {found}."
    say(f"{cause} Submissions will run in WebAssembly, which is fetched on first use.")
    try:
        launcher = WasmLauncher(sandbox)
    except Unavailable as error:
        raise _refusal(f"{cause} WebAssembly cannot be used: {error}.") from error
    with launcher:
        if found := breaches(launcher):
            raise _refusal(f"{cause} In WebAssembly, a trial process {found}.")
        yield launcher
