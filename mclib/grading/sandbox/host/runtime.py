"""Pyodide under Deno: the folders that it runs from, made once and cached, and the command that starts it."""

import json
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib import _sources
from mclib.authoring.wheel import STUDENT_SIDE
from mclib.files import cache, tools, wasm_python
from mclib.files.trees import copy_files, digest, digest_files, list_files

_SCRIPT = Path(__file__).parents[1] / "child" / "in_deno.mjs"
_OURS = (*STUDENT_SIDE, "files", "grading")  # the parts of mclib that a submission can import
_NOTHING_ELSE = ("--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--no-code-cache")
# A submission mostly runs for seconds, and optimising all its warm code would cost a quarter of them.
_OPTIMISE_LATE = "--v8-flags=--wasm-tiering-budget=1000000000"
# Compiling is most of the time that an import takes, so these run once with leave to save their bytecode.
_COMPILING = """
import compileall, sys
sys.dont_write_bytecode = False
import mclib.draw, mclib.models, mclib.proofs, mclib.tasks, numpy.linalg, numpy.random, numpy.testing, sympy
from mclib.grading.sandbox.child import in_wasm, shell, warm
warm.exercise(shell.make_shell())
for module in list(sys.modules.values()):  # those that Python's own start has loaded
    compileall.compile_file(str(getattr(module, "__file__", "")), quiet=2)
"""


def deno() -> str:
    try:
        from deno import find_deno_bin
    except ImportError:
        raise tools.Unavailable("Deno is not installed (`pip install deno`)") from None
    return find_deno_bin()


def command(runtime: Path, ours: Path, code: str, *permissions: str) -> list[str]:
    """Return the command that runs Python `code`. Deno lets it read the two folders, and do nothing else."""
    options = [*_NOTHING_ELSE, f"--import-map={runtime / 'imports.json'}", _allow("read", runtime, ours)]
    return [deno(), "run", _OPTIMISE_LATE, *options, *permissions, *map(str, (_SCRIPT, runtime, ours)), code]


def _allow(action: str, *folders: Path) -> str:
    return f"--allow-{action}=" + ",".join(str(folder).replace(",", ",,") for folder in folders)


def folders() -> tuple[Path, Path]:
    """Return the folder of Pyodide and its libraries, and that of our package. Raises Unavailable."""
    deno()
    lock = json.loads((_sources.root() / "package-lock.json").read_bytes())
    pinned = lock["packages"]["node_modules/pyodide"]
    recipe = {path.name: path for path in (wasm_python.REQUIREMENTS, Path(__file__))}
    key = digest(pinned, digest_files(recipe))
    runtime = cache.entry("sandbox", key, partial(_fetch, pinned))
    files = {
        f"mclib/{name}": path
        for name, path in list_files(cache.PACKAGE, follow_links=True).items()
        if "/" not in name or name.partition("/")[0] in _OURS
    }
    ours = cache.entry("sandbox", digest(key, digest_files(files)), partial(_compile, runtime, files))
    return runtime, ours


def _fetch(pinned: dict[str, str], folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        wanted = {"dependencies": {"pyodide": pinned["version"]}}
        Path(scratch, "package.json").write_text(json.dumps(wanted), encoding="utf-8")
        # A university's proxy has a certificate of its own.
        trusting = {"DENO_TLS_CA_STORE": "system,mozilla"}
        tools.run("fetching Pyodide", [deno(), "install", "--quiet"], Path(scratch), environment=trusting)
        if pinned["integrity"] not in Path(scratch, "deno.lock").read_text(encoding="utf-8"):
            raise tools.Unavailable("the Pyodide that was fetched is not the one that is pinned")
        wasm_python.fetch(Path(scratch, "node_modules", "pyodide"), folder)
    shutil.unpack_archive(folder / "python_stdlib.zip", folder / "libraries" / "standard")
    for wheel in folder.glob("*.whl"):
        shutil.unpack_archive(wheel, folder / "libraries" / "site-packages", "zip")
        wheel.unlink()
    # Pyodide imports a library of web sockets, for which there is no use here.
    imports = {"imports": {"ws": "data:text/javascript,"}}
    (folder / "imports.json").write_text(json.dumps(imports), encoding="utf-8")


def _compile(runtime: Path, files: dict[str, Path], folder: Path) -> None:
    copy_files(files, folder)
    compiling = command(runtime, folder, _COMPILING, _allow("write", runtime, folder))
    tools.run("starting Pyodide", compiling, folder)
