"""Python for the browser, served from the site itself. The lab and the proofs in the page share it."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mclib.files import wasm_python
from mclib.files.trees import copy_files
from mclib.files.writing import write_whole
from mclib.site.bytecode import COMPILER, add_bytecode

INPUTS = (Path(__file__), wasm_python.REQUIREMENTS, *COMPILER)  # what `fetch` depends on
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
    wasm_python.fetch(node_modules / "pyodide", folder)
    copy_files({wheel.name: wheel for wheel in kernel}, folder)
    wheels = sorted(folder.glob("*.whl"))
    # A proof in the page keeps the plain standard library, which is half the size.
    copies = {wheel: wheel for wheel in wheels} | {folder / "python_stdlib.zip": folder / "lab_stdlib.zip"}
    add_bytecode(node_modules, wheels, _LAB_IMPORTS, copies)


def compile_student_wheel(node_modules: Path, fetched: Path, wheel: Path, folder: Path) -> None:
    """Put a copy with bytecode in `folder`. `fetched` is a folder that `fetch` has filled."""
    needed = [*fetched.glob("numpy-*.whl"), *fetched.glob("mpmath-*.whl"), wheel]
    add_bytecode(node_modules, needed, _STUDENT_IMPORTS, {wheel: folder / wheel.name})


def write_lock(folder: Path) -> None:
    """Make Pyodide's lock file list the wheels in `folder` and no others, so that it asks no other host."""
    lock = json.loads((folder / wasm_python.LOCK).read_text(encoding="utf-8"))
    packages = {package["name"]: package for package in map(_describe, sorted(folder.glob("*.whl")))}
    for package in packages.values():
        package["depends"] = [name for name in package["depends"] if name in packages]
    packages[_STUDENT]["depends"] = ["mpmath"]  # the lab asks for NumPy, and python.js fetches SymPy at need
    write_whole(folder / wasm_python.LOCK, json.dumps({"info": lock["info"], "packages": packages}))
    # What a proof in the page loads, with the sizes for its progress bar.
    files = ["pyodide.asm.wasm", "python_stdlib.zip", *(packages[name]["file_name"] for name in _CHECKER)]
    sizes = {name: (folder / name).stat().st_size for name in files}
    write_whole(folder / "checker.json", json.dumps(sizes))


def _describe(wheel: Path) -> dict[str, Any]:
    (package,) = distributions(path=[str(wheel)])
    needs = map(Requirement, package.requires or [])
    modules = {file.parts[0].removesuffix(".py") for file in package.files or []}
    return {
        "name": canonicalize_name(package.name),
        "version": package.version,
        "file_name": wheel.name,
        "install_dir": "site",
        "package_type": "package",
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "imports": sorted(filter(str.isidentifier, modules)),
        "depends": [canonicalize_name(need.name) for need in needs if need.marker is None],
    }
