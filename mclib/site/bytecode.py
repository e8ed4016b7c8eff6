"""Bytecode for the browser, where compiling is most of the time that an import takes.

Only the Python that will run it can make it, so Pyodide does, under Node. It is larger than its source, so
only the modules that some given imports load are compiled.
"""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mclib.files.trees import Files, list_files
from mclib.site import tools

_SCRIPT = Path(__file__).parent / "scripts" / "bytecode.cjs"
COMPILER = (Path(__file__), _SCRIPT)
# The packages' own tests, and type stubs for packages that the lab does not have.
_UNUSED = re.compile(r"/tests/|^jedi/third_party/typeshed/third_party/")


@dataclass(frozen=True)
class Bytecode:
    """Compiled modules, by the names that they have in their archives."""

    stdlib: Files
    packages: Files

    def add_to_stdlib(self, archive: Path, target: Path) -> None:
        _repack(archive, target, self.stdlib)

    def add_to_wheel(self, wheel: Path, target: Path) -> None:
        with zipfile.ZipFile(wheel) as archive:
            sources = set(archive.namelist())
        own = {name: file for name, file in self.packages.items() if _source_of(name) in sources}
        _repack(wheel, target, own)


def compile_imports(node_modules: Path, wheels: Iterable[Path], imports: str, scratch: Path) -> Bytecode:
    """Run the Python code `imports`. The files that this makes are in `scratch`."""
    paths = map(str, (_SCRIPT, node_modules / "pyodide", scratch, *wheels))
    tools.run("compiling Python for the browser", [tools.program("node"), *paths, imports], scratch)
    packages = scratch / "site"
    cached = {path.relative_to(packages).as_posix(): path for path in sorted(packages.rglob("*.pyc"))}
    return Bytecode(list_files(scratch / "stdlib"), cached)


def _source_of(cached: str) -> str:
    return re.sub(r"__pycache__/([^./]+)\..*", r"\1.py", cached)


def _repack(archive: Path, target: Path, added: Files) -> None:
    """Undated, so that the same files give the same archive."""
    with zipfile.ZipFile(archive) as old:
        contents = {name: old.read(name) for name in old.namelist() if not _UNUSED.search(name)}
    contents |= {name: file.read_bytes() for name, file in added.items()}
    with zipfile.ZipFile(target, "w") as new:
        for name, content in contents.items():
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
