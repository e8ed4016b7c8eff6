"""One name means one thing in the whole package."""

import ast
from collections import defaultdict
from pathlib import Path

import mclib


def test_no_two_classes_share_a_name():
    places = defaultdict(list)
    for path in Path(mclib.__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                places[node.name].append(path)
    assert "Task" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
