"""Where the kernel cannot confine a submission, Python's audit events still stop its accidents.

This is no barrier against intent: compiled code and other programs raise no events.
"""

import errno
import os
import sys
from pathlib import Path
from typing import Any

_READING = {"os.listdir", "os.scandir"}
_CHANGING = {
    "os.remove",
    "os.rmdir",
    "os.mkdir",
    "os.chmod",
    "os.truncate",
    "shutil.rmtree",
    "sqlite3.connect",
}
_LINKING = {"os.rename", "os.link", "os.symlink"}
_NETWORK = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}


def stop_accidents(scratch: str, private: list[str], libraries: list[str]) -> None:
    """Refuse to change files outside `scratch`, to read the `private` ones, and to use the network."""

    def check(name: Any, *, changing: bool) -> None:
        if not isinstance(name, str | bytes | os.PathLike) or name == os.devnull:
            return
        path = Path(os.fsdecode(name)).resolve()
        if path.is_relative_to(scratch):
            return
        closed = any(map(path.is_relative_to, private)) and not any(map(path.is_relative_to, libraries))
        if changing or closed:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fsdecode(name))

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            check(arguments[0], changing=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event in _READING or event in _CHANGING:
            check(arguments[0], changing=event in _CHANGING)
        elif event in _LINKING:
            check(arguments[0], changing=True)
            check(arguments[1], changing=True)
        # Windows makes asyncio's socket pair by connecting to itself.
        elif event in _NETWORK and "socketpair" not in sys._getframe(1).f_code.co_name:
            raise PermissionError(errno.EACCES, "There is no network during grading")

    sys.addaudithook(audit)
