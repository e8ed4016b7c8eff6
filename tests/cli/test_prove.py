import json

import pytest
from typer.testing import CliRunner

from mclib.cli import app

PROOF = "var x  # été\ngoal: x^2 + 1 >= 2*x\nproof\nshow: x^2 + 1 - 2*x = (x - 1)^2 >= 0\n"


def prove(*arguments):
    return CliRunner().invoke(app, ["prove", *map(str, arguments)])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_proof_from_any_editor_is_proved(tmp_path, encoding, newline):
    file = tmp_path / "a.proof"
    file.write_bytes(PROOF.replace("\n", newline).encode(encoding))
    result = prove(file)
    assert result.exit_code == 0
    assert result.stdout.startswith(f"{file}: proved.")


def test_every_file_gets_one_json_line_in_order(tmp_path):
    contents = {
        "false": PROOF.replace("- 1)^2", "+ 1)^2").encode(),
        "empty": b"",
        "binary": bytes(range(256)),
        "huge": b"x" * 5_000_000,
        "true": PROOF.encode(),
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    files = [tmp_path / "missing", tmp_path, *(tmp_path / name for name in contents)]
    result = prove("--json", *files)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 1
    assert [line["file"] for line in lines] == list(map(str, files))
    assert [line["verdict"] for line in lines] == [
        "invalid",
        "invalid",
        "refuted",
        *["invalid"] * 3,
        "proved",
    ]
    assert [line["line"] for line in lines] == [None, None, 4, None, 1, None, None]
    assert all(list(line) == ["file", "verdict", "line", "message", "credit", "advice"] for line in lines)
    assert [line["credit"] for line in lines if line["verdict"] != "refuted"] == [0] * 5 + [1]
    assert "50,000" in lines[5]["message"]
