"""Running commands on a small synthetic class, and reading what they write."""

import csv
import zipfile

from mclib.classroom.results import class_results
from tests.lms.samples import run


def mclib(course, *arguments, code=0):
    found, output = run(*arguments, "--course", course.root)
    assert found == code, output
    return " ".join(output.split())


def standing(course, sheet="ps1"):
    return {result.id: (result.status, result.score) for result in class_results(course, sheet)}


def rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def zipped_names(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()
