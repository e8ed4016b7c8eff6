import json

import pytest

from mclib._errors import CourseError
from mclib.site.publish import MANIFEST, files_of, publish


def folder_with(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


def contents(folder):
    return {name: (folder / name).read_text(encoding="utf-8") for name in files_of(folder)}


def test_a_second_build_replaces_and_removes_only_its_own_files(tmp_path):
    out = folder_with(tmp_path / "out", {"CNAME": "mine"})
    publish(folder_with(tmp_path / "a", {"index.html": "1", "old/page.html": "1", "gone/x": "1"}), out)
    folder_with(out, {"old/notes.txt": "mine"})
    publish(folder_with(tmp_path / "b", {"index.html": "two"}), out)
    assert contents(out) == {"CNAME": "mine", "old/notes.txt": "mine", "index.html": "two"}
    assert not (out / "gone").exists()


@pytest.mark.parametrize("text", ["1,2", "3,4,5"])
def test_a_file_is_kept_when_only_the_case_of_its_name_changes(tmp_path, text):
    out = tmp_path / "out"
    publish(folder_with(tmp_path / "a", {"Counts.csv": "1,2"}), out)
    if not (out / "counts.csv").exists():  # on Windows and macOS it does
        (out / "counts.csv").symlink_to("Counts.csv")
    publish(folder_with(tmp_path / "b", {"counts.csv": text}), out)
    assert (out / "counts.csv").read_text(encoding="utf-8") == text


def test_a_file_that_no_build_made_is_not_replaced(tmp_path):
    out = folder_with(tmp_path / "out", {"index.html": "my home page"})
    with pytest.raises(CourseError, match=r"index\.html was not made by"):
        publish(folder_with(tmp_path / "a", {"a.html": "1", "index.html": "1"}), out)
    assert contents(out) == {"index.html": "my home page"}


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    manifest = json.dumps({"format": 1, "files": ["../thesis.txt", str(tmp_path / "thesis.txt")]})
    folder_with(tmp_path, {"thesis.txt": "mine", f"out/{MANIFEST}": manifest})
    publish(folder_with(tmp_path / "a", {"index.html": "1"}), tmp_path / "out")
    assert (tmp_path / "thesis.txt").exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"out": ""}, "is a file"),
        ({f"out/{MANIFEST}": '{"format": 2}'}, "newer mclib"),
        ({f"out/{MANIFEST}": "{"}, "is damaged"),
    ],
)
def test_an_unusable_folder_is_refused(tmp_path, files, message):
    folder_with(tmp_path, files)
    with pytest.raises(CourseError, match=message):
        publish(folder_with(tmp_path / "a", {"index.html": "1"}), tmp_path / "out")
