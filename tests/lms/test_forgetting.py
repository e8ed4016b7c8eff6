"""`mclib forget` leaves no trace of a student, and changes nothing for anyone else."""

import io
import json
import zipfile

import pytest

from tests.lms.samples import CANVAS, notebook, tree, zipped
from tests.lms.term import mclib, rows, standing, zipped_names

ROSTER = CANVAS.replace('"Alpha, Synthétic",101,00731,alpha', '"Quïlfeather, Zorblax",7654321,0098761,zq4711')
TRACES = ("quïlfeather", "qu\\u00eflfeather", "zorblax", "7654321", "0098761", "zq4711")


def mentions(folder):
    files = tree(folder)
    for name in [name for name in files if name.endswith(".zip")]:
        with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
            files |= {f"{name}/{entry}": archive.read(entry) for entry in archive.namelist()}
    paths = {path.as_posix(): b"" for path in folder.rglob("*")}
    return sorted(
        name
        for name, data in (paths | files).items()
        if any(trace in name.lower() or trace.encode() in data.lower() for trace in TRACES)
    )


def signed(**answers):
    data = json.loads(notebook(**answers))
    data["cells"].insert(
        0, {"cell_type": "markdown", "metadata": {}, "source": "By\nZorblax Quïlfeather and me"}
    )
    return json.dumps(data)


@pytest.fixture
def term(course, save):
    """The student handed in ps1 alone, twice, and ps2 late for a pair, with an extension."""
    (course.root / "downloads").mkdir()
    (course.root / "downloads" / "gradebook.csv").write_text(ROSTER, encoding="utf-8")
    for sheet, files in [
        ("ps1", {"quïlfeatherzorblax_7654321_499_ps1.ipynb": signed(a="a = 0")}),
        ("ps1", {"quïlfeatherzorblax_7654321_500_ps1.ipynb": signed(), "twin_102_501_ps1.ipynb": notebook()}),
        ("ps2", {"pair_7654321_600_zq4711.ipynb": signed(b="b = 3")}),
    ]:
        download = course.root / "downloads" / f"{sheet}.zip"
        download.write_bytes(zipped(files))
        mclib(course, "collect", sheet, download, "--roster", download.with_name("gradebook.csv"))
    mclib(course, "groups", "ps2", save("Username,Group\nzq4711,Zorblax & co\nabsent,Zorblax & co\n"))
    mclib(course, "deadline", "ps2", "2026-11-02 23:59 UTC", "--per-day", "50")
    mclib(course, "deadline", "ps2", "2d", "--student", "zq4711", "--handed-in", "2026-11-03 12:00 UTC")
    for sheet in ("ps1", "ps2"):
        mclib(course, "grade", sheet)
        mclib(course, "report", sheet)
    mclib(
        course,
        "review",
        "ps2",
        "absent",
        "--task",
        "b",
        "--points",
        "5",
        "--comment",
        "Good, Zorblax Quïlfeather.",
    )
    mclib(course, "review", "ps1", "twin_a", "--task", "a", "--comment", "As zq4711 did.")
    for target in ("canvas", "csv"):
        mclib(course, "export", "ps1", "--to", target, "--out", course.root / "upload")
    mclib(course, "totals", "--out", course.root / "totals.csv")
    return course


def test_no_trace_is_left_and_partners_keep_their_marks(term, monkeypatch):
    before = {sheet: standing(term, sheet) for sheet in ("ps1", "ps2")}
    assert before["ps2"]["absent"] == ("graded", 9)
    untouched = tree(term.root)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert "Erase them?" in mclib(term, "forget", "zq4711", code=1)
    assert tree(term.root) == untouched

    assert "Still mentioned" not in mclib(term, "forget", "Zorblax Quïlfeather", "--yes")
    assert mentions(term.root) == []
    for sheet, results in before.items():
        del results["zq4711"]
        assert standing(term, sheet) == results
    mclib(term, "grade", "ps2", "--force")
    assert standing(term, "ps2") == before["ps2"]
    mclib(term, "export", "ps1", "--to", "canvas", "--out", term.root / "upload")
    assert [row["ps1 (71)"] for row in rows(term.root / "upload/ps1-canvas-grades.csv")[2:5]] == [
        "10.00",
        "",
        "",
    ]
    assert mentions(term.root) == []


def test_a_namesake_stays_and_a_file_that_is_not_ours_is_named(graded):
    (graded.root / "notes.txt").write_text("Ask twin_a about the exam.")
    output = mclib(graded, "forget", "twin_a", "--yes")
    assert "Still mentioned in files that mclib does not change (1)" in output
    assert standing(graded) == {
        "absent": ("missing", None),
        "alpha": ("graded", 10),
        "twin_b": ("failed", None),
    }
    assert "twin_b Synthetic Twin" in mclib(graded, "review", "ps1")


def test_a_family_name_that_is_a_word_is_only_listed_and_a_short_id_leaves_the_tables(course, collect):
    files = {"bob/ps1.ipynb": notebook(), "cy/ps1.ipynb": notebook(), "cy/short-proof.txt": "Short."}
    (course.root / "download.zip").write_bytes(zipped(files))
    collect(course.root / "download.zip", "Username,Student ID,Name\nbob,1,Bob Short\ncy,2,Synthetic Cy\n")
    (course.root / "marks.csv").write_text('task,students\na,bob\nb,"bob, cy"\nshort,cy\n')
    mclib(course, "grade", "ps1")
    mclib(course, "review", "ps1", "cy", "--task", "a", "--comment", "Too short.")
    mclib(course, "totals", "--out", course.root / "totals.csv")
    backup = (course.root / "gradebook.db").read_bytes()
    assert "short-proof.txt" in mclib(course, "forget", "bob", "--yes")
    assert "Too short." in mclib(course, "review", "ps1", "cy")
    assert zipped_names(course.root / "download.zip") == [*files][1:]
    assert [row["id"] for row in rows(course.root / "totals.csv")] == ["cy"]
    assert [row["students"] for row in rows(course.root / "marks.csv")] == ["cy", "cy"]
    (course.root / "gradebook.db").write_bytes(backup)
    assert standing(course)["cy"][0] == "review"
