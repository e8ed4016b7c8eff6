"""The launcher for a computer whose kernel cannot confine: a student's code runs in WebAssembly."""

import base64
import contextlib
import os
from pathlib import Path

from pathvalidate import is_valid_filename

from mclib.files.trees import MB, list_files
from mclib.grading.sandbox.host import runtime
from mclib.grading.sandbox.host.launcher import Launcher, Sandbox
from mclib.grading.sandbox.host.process import Process

_CHUNK = 8 * MB  # of a file in one message
_SECONDS = 60
_MAIN = "from mclib.grading.sandbox.child import in_wasm; in_wasm.main()"


class WasmLauncher(Launcher):
    """The judge stays native, since it runs nothing of a student's. Raises Unavailable."""

    is_native = False

    def __init__(self, sandbox: Sandbox) -> None:
        self._runtime = runtime.folders()
        super().__init__(sandbox)

    def start_student(self, scratch: Path) -> Process:
        """What Deno keeps, such as `localStorage`, goes into `scratch`, where it counts and is removed."""
        (home := scratch / "home").mkdir(parents=True, exist_ok=True)
        environment = dict.fromkeys(("DENO_DIR", "HOME", "TMPDIR", "TEMP", "TMP"), str(home))
        environment.update(DENO_NO_UPDATE_CHECK="1", NO_COLOR="1", SYSTEMROOT=os.getenv("SYSTEMROOT", ""))
        with self._starting():
            with self._unless_stopped():
                process = self._spawn(scratch, runtime.command(*self._runtime, _MAIN), environment)
            for name, path in list_files(scratch / "work").items():
                content = path.read_bytes()
                for start in range(0, len(content) or 1, _CHUNK):
                    data = base64.b64encode(content[start : start + _CHUNK]).decode()
                    process.channel.send({"file": name, "data": data})
            named = {name: os.environ[name] for name in self.settings.environment if name in os.environ}
            process.channel.send({"environment": {"NBGRADER_EXECUTION": "autograde", **named}})
            return self._set_up(process, {"scratch": "/scratch"})

    def finish(self, process: Process, scratch: Path) -> None:
        """Bring back the files that it made. Their names are the student's, so they must stay inside."""
        reply = process.request({"made": True}, _SECONDS).message if process.alive else None
        process.end()
        made = (reply or {}).get("made")
        for name, data in [*made.items()][: self.settings.files] if isinstance(made, dict) else ():
            parts = name.split("/")
            if all(is_valid_filename(part, platform="universal") and part.strip(".") for part in parts):
                with contextlib.suppress(OSError, TypeError, ValueError):
                    scratch.joinpath("work", *parts[:-1]).mkdir(parents=True, exist_ok=True)
                    scratch.joinpath("work", *parts).write_bytes(base64.b64decode(data))
