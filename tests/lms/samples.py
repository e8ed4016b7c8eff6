"""A two-task nbgrader course, and synthetic downloads and rosters for it."""

import contextlib
import io
import json
import logging
import sys
import zipfile
from unittest import mock

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from mclib import cli

CONFIG = 'c = get_config()\nc.ExportApp.plugin_class = "mclib.grading.export_plugin.GradeExport"\n'

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),ps1 (71),Current Score\r\n"
    ",,,,,Manual Posting,Manual Posting,\r\n"
    "    Points Possible,,,,,5.00,10.00,(read only)\r\n"
    '"Alpha, Synthétic",101,00731,alpha,A,4.50,,90.00\r\n'
    '"Twin, Synthetic",102,00732,twin_a,A,EX,,\r\n'
    '"Twin, Synthetic",103,00733,twin_b,"A, B",3.00,,60.00\r\n'
    '"Absent, Synthetic",104,00734,absent,B,,,\r\n'
    '"Student, Test",999,,0123456789abcdef0123456789abcdef01234567,A,,,\r\n'
)

MOODLE = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    '"Participant 11","Synthétic Alpha",alpha@example.org,Submitted,,10.00,Yes,'
    '"Monday, 2 November 2026, 11:58 PM",-,\n'
    '"Participant 12","Synthetic Twin",twin.a@example.org,Submitted,,10.00,Yes,'
    '"Tuesday, 3 November 2026, 12:30 AM",-,"two\nlines"\n'
    '"Participant 13","Synthetic Twin",twin.b@example.org,Submitted,,10.00,Yes,'
    '"Monday, 2 November 2026, 9:00 AM",-,\n'
    '"Participant 14","Synthetic Absent",absent@example.org,"No submission",,10.00,Yes,-,-,\n'
)

MOODLE_GERMAN = (
    'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung kann geändert werden",'
    '"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"\n'
    'Teilnehmer/in11,"Synthétic Alpha",alpha@example.org,Abgegeben,,"10,00",Ja,'
    '"Montag, 2. November 2026, 23:58",-\n'
    'Teilnehmer/in12,"Synthetic Twin",twin.a@example.org,Abgegeben,,"10,00",Ja,'
    '"Dienstag, 3. November 2026, 00:30",-\n'
    'Teilnehmer/in13,"Synthetic Twin",twin.b@example.org,Abgegeben,,"10,00",Ja,'
    '"Montag, 2. November 2026, 09:00",-\n'
)


def _cell(source, id, **flags):
    metadata = {"grade_id": id, "schema_version": 3, "grade": False, "solution": False, "locked": False}
    cell = {"cell_type": "code", "id": id, "source": source, "outputs": [], "execution_count": None}
    return cell | {"metadata": {"nbgrader": metadata | flags}}


def notebook(a="a = 1", b="b = 2"):
    """Task `a` is worth 4 points and task `b` 6; the defaults are right."""
    cells = [
        _cell(a, "a", solution=True),
        _cell("assert a == 1", "a-test", grade=True, locked=True, points=4),
        _cell(b, "b", solution=True),
        _cell("assert b == 2", "b-test", grade=True, locked=True, points=6),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}).encode()


HANDED_IN = {
    "alphasynthétic_101_500_ps1.ipynb": notebook(),
    "twinsynthetic_LATE_102_501_ps1.ipynb": notebook(b="b = 3"),
    "twinsynthetic_103_502_ps1.ipynb": notebook()[:100],
}


def make_class(folder):
    solutions = (f"### BEGIN SOLUTION\n{line}\n### END SOLUTION" for line in ("a = 1", "b = 2"))
    source = notebook(*solutions)
    for sheet in ("ps1", "ps2"):
        (folder / "source" / sheet).mkdir(parents=True)
        (folder / "source" / sheet / f"{sheet}.ipynb").write_bytes(source)
        directory = CourseDirectory(root=str(folder), assignment_id=sheet)
        GenerateAssignment(directory, log=logging.getLogger(__name__)).start()
    (folder / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def run(*arguments):
    """`mclib ...` in this process: the exit code, and everything that it printed."""
    output, code = io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["mclib", *map(str, arguments)]),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            code = stop.code or 0
    return code, output.getvalue()
