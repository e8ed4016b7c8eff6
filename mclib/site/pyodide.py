"""Python for the browser, served from the site itself. The lab and the proofs in the page share it."""

from __future__ import annotations

import hashlib
import json
import shutil
import sys
import zipfile
from collections.abc import Iterable
from email.parser import BytesParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mclib.site import tools
from mclib.site.bytecode import COMPILER, compile_imports

_REQUIREMENTS = Path(__file__).parent / "browser-requirements.txt"
INPUTS = (Path(__file__), _REQUIREMENTS, *COMPILER)  # what `fetch` depends on
_LOCK = "pyodide-lock.json"
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", _LOCK)
_STUDENT = "multiclass-course-student"
_CHECKER = (_STUDENT, "mpmath")
_LAB_IMPORTS = """
import piplite, pyodide_kernel, numpy.linalg, numpy.random, numpy.testing, sympy
x, y = sympy.symbols("x y")
sympy.solve([sympy.diff(sympy.log(x) - x * y, x), x + y - 2])
sympy.simplify(x / y), sympy.factor(x**3 - y**3)
"""
_STUDENT_IMPORTS = "import mclib.draw, mclib.proofs, mclib.tasks; mclib.softmax"


def fetch(node_modules: Path, folder: Path, kernel: Iterable[Path]) -> None:
    """Put Pyodide, the pinned wheels and those of the lab's `kernel` in `folder`, with their bytecode."""
    folder.mkdir(parents=True)
    for name in _RUNTIME:
        shutil.copyfile(node_modules / "pyodide" / name, folder / name)
    info = json.loads((folder / _LOCK).read_text(encoding="utf-8"))["info"]
    target = ["--python-version", info["python"], "--platform", f"pyemscripten_{info['abi_version']}_wasm32"]
    options = ["--no-deps", "--only-binary=:all:", "--quiet", "--disable-pip-version-check", "--retries=1"]
    command = [sys.executable, "-m", "pip", "download", *target, *options, "-r", str(_REQUIREMENTS)]
    tools.run("fetching the browser's wheels with pip", command, folder)
    for wheel in kernel:
        shutil.copyfile(wheel, folder / wheel.name)
    wheels = sorted(folder.glob("*.whl"))
    with TemporaryDirectory() as scratch:
        bytecode = compile_imports(node_modules, wheels, _LAB_IMPORTS, Path(scratch))
        for wheel in wheels:
            bytecode.add_to_wheel(wheel, wheel)
        # A proof in the page keeps the plain one, which is half the size.
        bytecode.add_to_stdlib(folder / "python_stdlib.zip", folder / "lab_stdlib.zip")


def compile_student_wheel(node_modules: Path, fetched: Path, wheel: Path, folder: Path) -> None:
    """Put a copy with bytecode in `folder`. `fetched` is a folder that `fetch` has filled."""
    needed = [*fetched.glob("numpy-*.whl"), *fetched.glob("mpmath-*.whl"), wheel]
    with TemporaryDirectory() as scratch:
        bytecode = compile_imports(node_modules, needed, _STUDENT_IMPORTS, Path(scratch))
        bytecode.add_to_wheel(wheel, folder / wheel.name)


def write_lock(folder: Path) -> None:
    """Make Pyodide's lock file list the wheels in `folder` and no others, so that it asks no other host."""
    lock = json.loads((folder / _LOCK).read_text(encoding="utf-8"))
    packages = {package["name"]: package for package in map(_describe, sorted(folder.glob("*.whl")))}
    for package in packages.values():
        package["depends"] = [name for name in package["depends"] if name in packages]
    packages[_STUDENT]["depends"] = ["mpmath"]  # the lab asks for NumPy, and python.js fetches SymPy at need
    (folder / _LOCK).write_text(json.dumps({"info": lock["info"], "packages": packages}), encoding="utf-8")
    # What a proof in the page loads, with the sizes for its progress bar.
    files = ["pyodide.asm.wasm", "python_stdlib.zip", *(packages[name]["file_name"] for name in _CHECKER)]
    sizes = {name: (folder / name).stat().st_size for name in files}
    (folder / "checker.json").write_text(json.dumps(sizes), encoding="utf-8")


def _describe(wheel: Path) -> dict[str, Any]:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        record = next(name for name in names if name.endswith(".dist-info/METADATA") and name.count("/") == 1)
        metadata = BytesParser().parsebytes(archive.read(record))
    needs = [Requirement(line) for line in metadata.get_all("Requires-Dist", [])]
    modules = {name.split("/")[0].removesuffix(".py") for name in names}
    return {
        "name": canonicalize_name(metadata["Name"]),
        "version": metadata["Version"],
        "file_name": wheel.name,
        "install_dir": "site",
        "package_type": "package",
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "imports": sorted(filter(str.isidentifier, modules)),
        "depends": [canonicalize_name(need.name) for need in needs if need.marker is None],
    }
