"""Which paths a submission may read: Python, its libraries and the system's, and nothing of the course.

Landlock can only allow a whole tree. Where an allowed tree holds something private, its other
entries are allowed one by one instead.
"""

import os
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import mclib
from mclib import _sources

_PARTS_OF_A_PREFIX = ["bin", "lib", "lib32", "lib64", "libexec", "include", "share", "pyvenv.cfg"]
_SYSTEM = [
    *("/nix/store", "/var/cache/fontconfig", "/etc/fonts", "/etc/alternatives", "/etc/ssl/certs"),
    *("/etc/ssl/openssl.cnf", "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/mime.types"),
    *("/etc/os-release", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/matplotlibrc"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *("/dev/zero", "/dev/random", "/dev/urandom"),
]


@dataclass(frozen=True)
class Readable:
    trees: tuple[str, ...]
    listings: tuple[str, ...]  # folders whose names may be listed, which `import` needs


def readable_paths(private: Iterable[Path], homes: Iterable[Path], extra: Iterable[Path] = ()) -> Readable:
    """Nothing in `private` is readable. Nor is anything in `homes`, but for a library installed there."""
    secret = {path.resolve() for path in private}
    course = secret | {path.resolve() for path in homes}
    book = _sources.root()
    secret |= {book / name for name in ("solutions", "tests", "benchmarks", ".git")}
    closed = course | secret | {book}
    trees: set[Path] = set()
    listings: set[Path] = set()

    def allow(path: Path) -> None:
        if path in closed or not path.exists():
            return
        if not any(path in hole.parents for hole in closed):
            trees.add(path)
            return
        if not any(path in hole.parents for hole in course):
            listings.add(path)
        for entry in path.iterdir() if os.access(path, os.R_OK) else ():
            if not entry.is_symlink():
                allow(entry)

    for path in {path.resolve() for path in (*_libraries(), *extra)}:
        if not secret.intersection(path.parents):
            allow(path)
    outermost = [path for path in trees if not trees.intersection(path.parents)]
    return Readable(tuple(sorted(map(str, outermost))), tuple(sorted(map(str, listings))))


def import_path() -> list[str]:
    """What a submission's Python needs on its path, beyond what the interpreter finds by itself."""
    entries = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    if site.ENABLE_USER_SITE and site.getusersitepackages() in sys.path:
        entries.append(site.getusersitepackages())
    return [str(Path(entry).resolve()) for entry in entries]


def _libraries() -> Iterator[Path]:
    for prefix in {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, sys.base_exec_prefix}:
        yield from (Path(prefix, part) for part in _PARTS_OF_A_PREFIX)
    yield from map(Path, [*_SYSTEM, *import_path(), sys.executable])
    yield from (Path(entry) for entry in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep) if entry)
    yield Path(mclib.__file__).parent
    for folder in map(Path, site.getsitepackages()):
        yield folder
        for listing in folder.glob("*.pth"):  # editable installs
            lines = listing.read_text(encoding="utf-8", errors="replace").splitlines()
            yield from (Path(line) for line in lines if Path(line).is_absolute())
