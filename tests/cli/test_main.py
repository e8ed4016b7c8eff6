import os
import subprocess
import sys

from mclib import __version__
from mclib._checks_version import CHECKS_VERSION


def mclib(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "mclib.cli", *arguments], capture_output=True, **options)


def test_output_survives_an_encoding_that_lacks_a_letter(tmp_path):
    (tmp_path / "π.proof").write_text(
        "var x\ngoal: x + x = 2*x\nproof\nshow: x + x = 2*x\n", encoding="utf-8"
    )
    done = mclib("prove", "π.proof", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0, done.stderr
    assert rb"\u03c0.proof" in done.stdout


def test_a_users_mistake_gets_one_line_and_no_traceback(tmp_path):
    (tmp_path / "[class]").touch()
    done = mclib("init", "[class]", cwd=tmp_path, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: [class] is a file. Name a new folder for the class.\n"


def test_the_version_is_printed():
    done = mclib("--version", text=True)
    assert (done.returncode, done.stdout) == (0, f"mclib {__version__} (checks: version {CHECKS_VERSION})\n")
