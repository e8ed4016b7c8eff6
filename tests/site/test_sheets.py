"""Which sheets a site hands out, and what it takes for their tasks."""

import json
import shutil

import pytest

from mclib._errors import CourseError
from mclib.grading.new_class import init
from mclib.site import sheets
from mclib.site.lab import contents

SHEET = "02-one-hot"


def test_the_lab_is_told_of_a_new_version_of_the_checks(tmp_path, monkeypatch):
    sheet = sheets.book_sheets(None)[SHEET]

    def stamp():
        contents.write_contents(tmp_path, [sheet])
        return json.loads((tmp_path / "sheets.json").read_text(encoding="utf-8"))[0]

    before = stamp()
    monkeypatch.setattr(contents, "CHECKS_VERSION", contents.CHECKS_VERSION + 1)
    assert [name for name, value in stamp().items() if value != before[name]] == ["checks"]


@pytest.mark.slow
def test_a_class_publishes_what_it_has_released_and_never_a_solution(tmp_path):
    init(tmp_path, sheets=[SHEET])
    source, release = (tmp_path / step / SHEET / f"{SHEET}.ipynb" for step in ("source", "release"))
    assert sheets.unreleased_edits(tmp_path) == []
    source.write_text(
        source.read_text(encoding="utf-8").replace("Warm-up: encode labels", "Code"), encoding="utf-8"
    )
    assert sheets.unreleased_edits(tmp_path) == [source]
    assert sheets.class_sheets(tmp_path)[SHEET].tasks["encode"].title == "Warm-up: encode labels"

    copy = shutil.copyfile(source, release.with_suffix(".bak"))
    with pytest.raises(CourseError, match=rf"{SHEET}.bak holds the solution of `encode`"):
        sheets.class_sheets(tmp_path)
    copy.unlink()
    shutil.copyfile(source, release)
    with pytest.raises(CourseError, match=r"Nothing was published(?s:.*)cell \d+ \(`encode`\) holds"):
        sheets.class_sheets(tmp_path)
    release.unlink()
    with pytest.raises(CourseError, match="has released no sheet"):
        sheets.class_sheets(tmp_path)
