"""Archives that are odd, damaged or past a limit."""

import os
import stat
import zipfile

import pytest

from mclib._errors import CourseError
from mclib.files import archives
from mclib.lms import download
from tests.lms.samples import tree, zipped

GOOD = {"alpha_101_500_ps1.ipynb": "A"}


@pytest.mark.parametrize("name", ["../out.ipynb", "a/../../out.ipynb", "..\\out.ipynb", "C:/out.ipynb", None])
def test_an_entry_that_leaves_the_folder_is_refused_by_name(course, collect, tmp_path, name):
    name = name or f"/{tmp_path.as_posix().lstrip('/')}/out.ipynb"
    collection = collect(GOOD | {name: "X"})
    assert collection.unplaced == (
        (name.replace("\\", "/"), "it was refused, as its path leaves the folder"),
    )
    assert tree(course.root / "submitted") == {"101/ps1/ps1.ipynb": b"A"}
    assert not list(tmp_path.rglob("out.ipynb"))


def test_so_is_one_in_a_students_own_zip(course, collect):
    collection = collect({"alpha_101_500_work.zip": zipped({"ps1.ipynb": "A", "../../x.py": "X"})})
    assert [name for name, _ in collection.unplaced] == ["../../x.py (in work.zip)"]
    assert tree(course.root / "submitted") == {"101/ps1/ps1.ipynb": b"A"}


def test_a_link_in_a_zip_is_refused(course, collect):
    link = zipfile.ZipInfo("beta_102_501_ps1.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    collection = collect(GOOD | {link: "../../../source/ps1/ps1.ipynb"})
    assert "symbolic link" in dict(collection.unplaced)["ps1.ipynb (from 102)"]
    assert tree(course.root / "submitted") == {"101/ps1/ps1.ipynb": b"A"}
    assert course.submitted("102", "ps1").is_dir()  # so the student fails with a cause, and is not missing


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_in_a_folder_are_not_followed(course, collect, save):
    folder = save("A", "in/alpha/ps1.ipynb").parents[1]
    (folder / "alpha" / "key.ipynb").symlink_to(course.source("ps1") / "ps1.ipynb")
    (folder / "alpha" / "keys").symlink_to(course.source("ps1"))
    assert len(collect(folder).unplaced) == 2
    assert tree(course.root / "submitted") == {"alpha/ps1/ps1.ipynb": b"A"}


@pytest.fixture
def small_limits(monkeypatch):
    for module in (archives, download):
        monkeypatch.setattr(module, "MB", 10)  # so the limits are 20,000, 2,000 and 1,000 bytes


def test_an_archive_past_the_limit_is_refused_whole(course, collect, small_limits):
    with pytest.raises(CourseError, match=r"download-0.zip unpacks to .* limit of 2000 MB.*big"):
        collect(GOOD | {"big": "0" * 30_000})
    assert not (course.root / "submitted").exists()


def test_one_students_large_file_or_zip_does_not_stop_the_class(course, collect, small_limits):
    bomb = zipped({"ps1.ipynb": "0" * 5000})
    collection = collect(GOOD | {"b_102_501_ps1.ipynb": "0" * 1500, "c_103_502_bomb.zip": bomb})
    reasons = dict(collection.unplaced)
    assert "limit of 100 MB for one file" in reasons["ps1.ipynb (from 102)"]
    assert "limit of 200 MB" in reasons["bomb.zip (from 103)"]
    assert tree(course.root / "submitted") == {"101/ps1/ps1.ipynb": b"A", "103/ps1/bomb.zip": bomb}


def test_zips_in_a_students_zip_share_that_students_limit(course, collect, small_limits):
    inner = zipped({"a.ipynb": "0" * 900})
    bomb = zipped({f"{number}.zip": inner for number in range(3)})
    collection = collect({"a_100_499_bomb.zip": bomb, "b_101_500_work.zip": zipped({"ps1.ipynb": "B" * 900})})
    assert collection.unplaced[0][0] == "bomb/1.zip (from 100)"
    assert "past the limit" in collection.unplaced[0][1]
    assert list(tree(course.submitted("101", "ps1"))) == ["ps1.ipynb"]


def test_a_cut_off_download_is_refused(collect, save):
    with pytest.raises(CourseError, match=r"cut\.zip is not a whole zip"):
        collect(save(zipped(GOOD)[:-10], "cut.zip"))


def test_a_damaged_entry_is_named(collect, save):
    stored = zipfile.ZipInfo("beta_102_501_ps1.ipynb")
    data = zipped(GOOD | {stored: "payload"}).replace(b"payload", b"pAyload")
    assert "could not be unpacked" in collect(save(data, "damaged.zip")).unplaced[0][1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_whose_encoding_the_zip_does_not_state(collect, save, encoding):
    raw = "Synthétic Müller".encode(encoding)
    data = zipped({"X" * len(raw) + "/ps1.ipynb": "A"}).replace(b"X" * len(raw), raw)
    collection = collect(save(data, "old.zip"), "id,name\n7,Synthétic Müller\n")
    assert [found.id for found in collection.found] == ["7"]


def test_no_file_overwrites_another_or_sets_its_own_time(course, collect):
    files = {"ps1.ipynb": "A", "timestamp.txt": "2001-01-01 00:00", "a.py": "1", "A.py": "2", "a:b?.py": "3"}
    collect({"alpha_101_500_work.zip": zipped(files | {"d": "4", "d/e": "5"})})
    stored = tree(course.submitted("101", "ps1"))
    assert sorted(stored) == ["A (2).py", "a.py", "a_b_.py", "d (2)", "d/e", "ps1.ipynb", "timestamp (2).txt"]
