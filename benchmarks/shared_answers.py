"""How many planted copies the report lists as shared answers, and how many honest pairs."""

import random
import tomllib
from math import comb
from pathlib import Path
from types import SimpleNamespace

from mclib.grading.answers import Answer
from mclib.reporting.shared_answers import shared_answers

CLASS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def listed(students: list[dict]) -> set[tuple[str, str]]:
    answers = [
        Answer(
            SimpleNamespace(key=task),
            each[task],
            bool(stub),
            each["id"] + task,
            (SimpleNamespace(work=each["id"]),),
        )
        for each in students
        for task, stub in CLASS["stubs"].items()
    ]
    return {pair.works for pair in shared_answers(answers, CLASS["stubs"])}


def main() -> None:
    honest, copies = CLASS["honest"], CLASS["copy"]
    source = {each["id"]: each.get("of", each["id"]) for each in honest + copies}
    found = listed(honest + copies)
    missed = [each for each in copies if (each["id"], each["of"]) not in found]
    print(f"Copies listed with their source: {len(copies) - len(missed)} of {len(copies)}")
    for each in missed:
        print(f"  missed: {each['id']}, {each['how']}")
    unrelated = sum(source[a] != source[b] for a in source for b in source if a < b)
    print(f"Unrelated pairs listed: {sum(source[a] != source[b] for a, b in found)} of {unrelated}")
    print(f"With no copy in the class: {len(listed(honest))} of {comb(len(honest), 2)}")
    chance = random.Random(0)
    for size in (6, 12):
        mean = sum(len(listed(chance.sample(honest, size))) for _ in range(100)) / 100
        print(f"In 100 classes of {size} honest students: {mean:.2f} pairs in each")


if __name__ == "__main__":
    main()
