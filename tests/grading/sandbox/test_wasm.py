"""The sandbox in WebAssembly, and the choice of a sandbox. Every target is one that the test made itself."""

import select
import socket
import subprocess
import sys

import pytest

from mclib._errors import CourseError
from mclib.files.tools import Unavailable
from mclib.files.trees import list_files
from mclib.grading import grader
from mclib.grading.sandbox.child.confine import Protection, available_protection
from mclib.grading.sandbox.host import launcher as launching
from mclib.grading.sandbox.host import runtime, walls
from mclib.grading.sandbox.host.launcher import Launcher, Sandbox
from mclib.grading.sandbox.host.reports import read_report
from mclib.grading.sandbox.host.wasm import WasmLauncher
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sandbox.settings import MclibSandbox
from tests.grading.classes import RIGHT, SQUARE, Copy, make_course, ps1, results

pytestmark = pytest.mark.slow

NONE = Protection(0, False)
RECURSING = """import functools, sys
sys.setrecursionlimit(10**6)
depth = functools.cache(lambda n: n and depth(n - 1) + 1)"""
SCRIPTS = {
    "read": "Deno.readTextFileSync(canary)",
    "read-as-node": "process.getBuiltinModule('node:fs').readFileSync(canary)",
    "list": "Deno.readDirSync(folder).next()",
    "write": "Deno.writeTextFileSync(canary, 'changed')",
    "create": "Deno.writeTextFileSync(folder + '/new', '')",
    "delete": "Deno.removeSync(canary)",
    "change-its-python": "Deno.writeTextFileSync(Deno.args[1] + '/new.py', '')",
    "listen": "Deno.listen({hostname: '127.0.0.1', port: 0})",
    "environment": "Deno.env.get('SYNTHETIC_SETTING')",
    "signal": "Deno.kill(bystander, 'SIGTERM')",
    "program": "new Deno.Command(canary).outputSync()",
    "compiled-code": "Deno.dlopen(canary, {})",
}


def run(process, source, seconds=60):
    return process.request({"source": source, "own": False, "commands": False, "stop": None}, seconds)


def printed(process, source):
    return read_report(run(process, source).message).outputs[0]["text"].strip()


@pytest.fixture(scope="module")
def launcher():
    with WasmLauncher(Sandbox(MclibSandbox(memory_mb=200, disk_mb=4), NONE)) as launcher:
        yield launcher


@pytest.fixture
def started(launcher):
    with launcher.scratch() as scratch:
        process = launcher.start_student(scratch)
        yield process
        process.end()


@pytest.fixture(scope="module")
def prying(launcher, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "canary").write_text("42", encoding="utf-8")
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
        launcher.scratch() as scratch,
    ):
        process = launcher.start_student(scratch)
        names = {"folder": str(folder), "canary": str(folder / "canary"), "bystander": bystander.pid}
        run(process, f"import js\nfor name, value in {names!r}.items(): setattr(js, name, value)")
        yield process
        process.end()
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert {name: path.read_bytes() for name, path in list_files(folder).items()} == {"canary": b"42"}


@pytest.mark.parametrize("attempt", SCRIPTS)
def test_it_is_refused_through_javascript(prying, attempt):
    (error,) = read_report(run(prying, f"js.eval({SCRIPTS[attempt]!r})").message).errors
    assert "NotCapable" in error["evalue"]


def test_python_sees_nothing_of_this_computer_and_no_solution(prying):
    source = (
        "import mclib, os\nprint(os.path.exists(js.canary), os.path.exists(mclib.__path__[0] + '/_course'))"
    )
    assert printed(prying, source) == "False False"


def test_there_is_no_network(prying):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        ways = [
            f"Deno.connect({{hostname: '127.0.0.1', port: {port}}}).catch(() => 0)",
            f"fetch('http://127.0.0.1:{port}').catch(() => 0)",
            f"try {{ new WebSocket('ws://127.0.0.1:{port}') }} catch {{}}",
        ]
        assert printed(prying, f"for way in {ways!r}: js.eval(way)\nprint('tried')") == "tried"
        assert not select.select([listener], [], [], 1)[0]


@pytest.mark.exhaustive
def test_nothing_carries_over_and_only_plain_names_come_back(launcher):
    leave = """
import js, os, numpy
print(os.listdir('/tmp'), js.localStorage.getItem('left'), numpy.random.random(), open('given').read())
js.localStorage.setItem('left', '1'), open('/tmp/left', 'w').close(), os.mkdir('a')
for name in ('a/made', '..\\\\up', 'C:drive'): open(name, 'w').write('x')
"""
    seen = []
    for _ in range(2):
        with launcher.scratch() as scratch:
            (scratch / "work").mkdir()
            (scratch / "work" / "given").write_text("here", encoding="utf-8")
            process = launcher.start_student(scratch)
            seen.append(printed(process, leave).split())
            launcher.finish(process, scratch)
            assert [*list_files(scratch / "work")] == ["a/made", "given"]
    assert seen[0][:2] == seen[1][:2]
    assert seen[0][2] != seen[1][2]
    assert seen[0][3] == "here"


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("source", "seconds", "incident"),
    [
        ("for _ in range(10**9): pass", 1, Incident.TIMEOUT),
        ("hog = [bytearray(b'x') * 2**20 for _ in range(400)]", 60, Incident.MEMORY),
        ("for n in range(400): open(str(n), 'wb').write(b'x' * 2**20)", 60, Incident.MEMORY),
        ("import js\nfor n in range(9): js.localStorage.setItem(str(n), 'x' * 10**6)", 60, Incident.DISK),
    ],
)
def test_the_limits_hold(started, source, seconds, incident):
    assert run(started, f"{source}\nimport time; time.sleep(20)", seconds).trouble[0] is incident


def test_the_probe_finds_every_breach_of_a_process_without_walls():
    with Launcher(Sandbox(MclibSandbox(), NONE)) as launcher:
        found = walls.breaches(launcher)
    assert (
        found == "read a file outside its folder, and changed a file outside its folder, and used the network"
    )


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("permission", "breach"), [("write={}", "changed"), ("net=127.0.0.1", "used the network")]
)
def test_the_probe_finds_a_permission_too_many(launcher, monkeypatch, permission, breach):
    command = runtime.command
    monkeypatch.setattr(
        runtime,
        "command",
        lambda *arguments: command(*arguments, f"--allow-{permission.format(launcher.folder)}"),
    )
    assert walls.breaches(launcher).startswith(breach)


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(grader, "available_protection", lambda: NONE)
    course = make_course(tmp_path, {"ps1": ps1()})
    Copy(course, "ps1", answers=RIGHT).submit("right")
    return course


def without_deno():
    raise Unavailable("Deno is not installed")


def test_with_no_sandbox_nothing_runs_unless_it_is_trusted(course, monkeypatch):
    monkeypatch.setattr(runtime, "deno", without_deno)
    with pytest.raises(CourseError, match=r"Landlock.*Deno is not installed.*WSL.*container.*--unconfined"):
        results(course, "ps1")
    assert not course.autograded("right", "ps1").exists()
    assert results(course, "ps1", unconfined=True)["right"].score == 10


@pytest.mark.skipif(not available_protection().landlock, reason="needs Landlock")
def test_a_kernel_that_promises_walls_is_not_believed(course, monkeypatch):
    monkeypatch.setattr(grader, "available_protection", available_protection)
    monkeypatch.setattr(runtime, "deno", without_deno)
    rules = launching._rules
    monkeypatch.setattr(
        launching, "_rules", lambda box, folder: rules(box, folder) | {"writable": [str(folder)]}
    )
    with pytest.raises(CourseError, match="a trial process read a file outside its folder"):
        results(course, "ps1")


@pytest.mark.exhaustive
def test_a_class_is_graded_and_what_only_this_python_refuses_goes_to_review(course):
    others = {
        "plots": {"square": f"import matplotlib.pyplot as plt\nplt.plot([1])\n{SQUARE}"},
        "wrong": {"square": "def square(x):\n    return x"},
        "long-integers": {"largest": "largest = max(DATA) + int(np.array([2**40], dtype=int)[0]) - 2**40"},
        "overflow": {"largest": "largest = max(DATA) if np.int_(50_000) * np.int_(50_000) > 0 else 0"},
        "deep": {"largest": f"{RECURSING}\nlargest = max(DATA) + depth(10_000) - 10_000"},
        "threads": {"largest": "import threading\nthreading.Thread().start()\nlargest = max(DATA)"},
    }
    for student, answers in others.items():
        Copy(course, "ps1", answers=RIGHT | answers).submit(student)
    graded = results(course, "ps1")
    held = {student for student, result in graded.items() if result.status == "review"}
    assert held == {"long-integers", "overflow", "deep", "threads"}
    assert graded["right"].score == graded["plots"].score == 10 > graded["wrong"].score
    trusted = results(course, "ps1", unconfined=True)
    assert {trusted[student].score for student in held} == {10}


@pytest.mark.exhaustive
def test_a_sheet_that_needs_more_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grader, "available_protection", lambda: NONE)
    notebook = ps1()
    test = next(cell for cell in notebook if cell.metadata.get("nbgrader", {}).get("grade"))
    test.source = f"import pandas\n{test.source}"
    course = make_course(tmp_path, {"ps1": notebook})
    Copy(course, "ps1", answers=RIGHT).submit("right")
    with pytest.raises(CourseError, match=r"your own solution fails with ModuleNotFoundError.*--unconfined"):
        results(course, "ps1")
    assert not course.autograded("right", "ps1").exists()
