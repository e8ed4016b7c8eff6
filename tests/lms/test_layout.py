"""Each layout is recognised, and every file ends up with its own student."""

import pytest

from mclib._errors import CourseError
from tests.lms.samples import CANVAS, MOODLE, tree, zipped

IN_CANVAS = {
    "alphasynthétic_101_500_ps1.ipynb": "A",
    "twin_synthetic_LATE_102_501_ps1-1.ipynb": "B",
    "twinsynthetic_103_502_ps1.ipynb": "C",
}
STAMP = "attempt_2026-11-02-10-00-00"


def each(pattern, labels=("alpha", "twin_a", "twin_b")):
    return {pattern.format(label): content for label, content in zip(labels, "ABC", strict=True)}


LAYOUTS = {
    "Canvas": IN_CANVAS,
    "Canvas, zipped again on a Mac": {f"submissions/{name}": text for name, text in IN_CANVAS.items()}
    | {"__MACOSX/submissions/._alphasynthétic_101_500_ps1.ipynb": "", "submissions/.DS_Store": ""},
    "Canvas in a zip": {"week 1/submissions.zip": zipped(IN_CANVAS)},
    "Blackboard": each(f"Problem_Set_1_{{}}_{STAMP}_ps1.ipynb"),
    "folders": each("{}/ps1.ipynb"),
    "wrapped folders": each("week/ps1/{}/work/ps1.ipynb"),
    "nbgrader's own": each("submitted/{}/ps1/ps1.ipynb") | each("submitted/{}/ps2/ps2.ipynb"),
    "sections": each("{}/ps1.ipynb", ["monday/alpha", "monday/twin_a", "friday/twin_b"]),
    "notebooks": each("{}.ipynb"),
    "notebooks with the sheet's name": each("ps1/PS1_{}.ipynb"),
    "notebooks with another common word": each("{}_homework.ipynb"),
    "notebooks by name and id": each("{}.ipynb", ["Alpha, Synthetic", "732", "Twin_00733"]),
    "zips": {name: zipped({"work/ps1.ipynb": text}) for name, text in each("{}.zip").items()},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_folders(course, collect, layout):
    collection = collect(LAYOUTS[layout], CANVAS)
    assert tree(course.root / "submitted") == {
        name: text.encode() for name, text in each("{}/ps1/ps1.ipynb").items()
    }
    assert (collection.missing, collection.unplaced) == ((("absent", "Synthetic Absent"),), ())


@pytest.mark.parametrize(
    "layout", ["Blackboard", "folders", "wrapped folders", "nbgrader's own", "notebooks", "zips"]
)
def test_with_no_roster_the_download_names_the_students(collect, layout):
    collection = collect(LAYOUTS[layout])
    assert [found.id for found in collection.found] == ["alpha", "twin_a", "twin_b"]
    assert "There is no roster" in collection.notes[0]


@pytest.mark.parametrize("ending", ["/ps1.ipynb", "_/ps1.ipynb", "_ps1.ipynb"])
def test_the_three_forms_of_moodle(course, collect, ending):
    people = ["Synthétic Alpha_11", "Synthetic Twin_12", "Synthetic Twin_13"]
    collect(each("{}_assignsubmission_file" + ending, people), MOODLE)
    addresses = ["alpha@example.org", "twin.a@example.org", "twin.b@example.org"]
    expected = each("{}/ps1/ps1.ipynb", addresses)
    assert tree(course.root / "submitted") == {name: text.encode() for name, text in expected.items()}


def test_an_unpacked_download_and_a_single_file_work_too(course, collect, save):
    path = save("A", "in/alpha_101_500_ps1.ipynb")
    assert [collect(download).found[0].change for download in (path, path.parent)] == ["new", "unchanged"]


@pytest.mark.parametrize(
    "files", [{"alpha/ps1.ipynb": "A"}, {"all/alpha/ps1/ps1.ipynb": "A"}, {"ps1/alpha.ipynb": "A"}]
)
def test_a_class_of_one(course, collect, files):
    collect(files)
    assert tree(course.root / "submitted") == {"alpha/ps1/ps1.ipynb": b"A"}


def test_numbers_in_a_canvas_name_or_file_name_are_not_its_ids(course, collect):
    collect({"alpha_2_101_500_ps1.ipynb": "A", "twinsynthetic_102_501_103_7_data.csv": "B"}, CANVAS)
    assert sorted(tree(course.root / "submitted")) == ["alpha/ps1/ps1.ipynb", "twin_a/ps1/103_7_data.csv"]


@pytest.mark.parametrize("pattern", ["{}_2026_11_02.ipynb", "{}/ps_1_2_final.ipynb"])
def test_plain_names_that_look_like_canvas(collect, pattern):
    collection = collect(each(pattern))
    assert (collection.platform.name, len(collection.found)) == ("plain", 3)


@pytest.mark.parametrize("odd", ["x_7_assignsubmission_file_ps1.ipynb", f"hw_x_{STAMP}_ps1.ipynb"])
def test_one_students_file_name_does_not_decide_the_layout(collect, odd):
    assert collect(IN_CANVAS | {f"absent_104_9_{odd}": "D"}, CANVAS).missing == ()
    assert collect(each("{}/ps2.ipynb") | {f"absent/{odd}": "D"}, CANVAS, "ps2").missing == ()


def test_support_files_arrive_under_the_names_that_the_code_uses(course, collect):
    data = zipped({"points.csv": "1"})
    collect({"a_101_1_ps1-2.ipynb": "A", "a_101_2_helper-1.py": "H", "a_101_3_data.zip": data})
    expected = {"ps1.ipynb": b"A", "helper.py": b"H", "helper-1.py": b"H", "data.zip": data}
    assert tree(course.submitted("101", "ps1")) == expected


def test_a_notebook_that_the_student_renamed_keeps_its_name(course, collect):
    collect({"alpha/Copy of ps1.ipynb": "A", "beta/ps2.ipynb": "B"})
    assert sorted(tree(course.root / "submitted")) == ["alpha/ps1/Copy of ps1.ipynb", "beta/ps1/ps2.ipynb"]


def test_a_canvas_suffix_is_no_attempt(course, collect):
    collect({"a_101_1_ps1.ipynb": "A", "a_101_2_ps1-1.ipynb": "B"})
    assert tree(course.submitted("101", "ps1")) == {"ps1.ipynb": b"A", "ps1-1.ipynb": b"B"}


def test_a_text_entry_or_a_pdf_is_collected_and_remarked_on(collect):
    collection = collect({"a_101_text.html": "sorry", "b_LATE_102_7_ps1.pdf": "%PDF"}, CANVAS)
    assert [found.record.notes for found in collection.found] == [
        ("No file is named as a notebook: text.html.",),
        ("No file is named as a notebook: ps1.pdf.",),
    ]


def test_each_file_without_a_place_is_listed(collect):
    extra = {"notes.txt": "", "ps1.ipynb": "", "studenttest_999_9_ps1.ipynb": ""}
    assert {name for name, _ in collect(IN_CANVAS | extra, CANVAS).unplaced} == set(extra)
    extra = {"README.pdf": "", "ps1.ipynb": "", "data/iris.csv": ""}
    assert {name for name, _ in collect(LAYOUTS["notebooks"] | extra, CANVAS).unplaced} == set(extra)


def test_a_download_with_no_submission_is_an_error(course, collect):
    with pytest.raises(CourseError, match=r"Found no submission.*slides\.pdf"):
        collect({"slides.pdf": ""})
    with pytest.raises(CourseError, match="this class's own submissions"):
        collect(course.root)


def test_a_blackboard_username_is_not_cut_to_a_classmates(collect):
    files = each(f"hw_1_{{}}_{STAMP}_ps1.ipynb", ["ann_lee", "bo", "cy"])
    collection = collect(files, "username\nlee\nbo\ncy\n")
    assert ([found.id for found in collection.found], collection.missing) == (
        ["ann_lee", "bo", "cy"],
        (("lee", ""),),
    )


def test_a_blackboard_receipt_settles_the_username(collect):
    files = {f"hw_1_s_01_{STAMP}.txt": "Name: Synthetic One (s_01)\n"}
    collection = collect(files | each(f"hw_1_{{}}_{STAMP}_ps1.ipynb", ["s_01", "s_02", "s_03"]))
    assert [(found.id, found.name) for found in collection.found] == [
        ("s_01", "Synthetic One"),
        ("s_02", ""),
        ("s_03", ""),
    ]
