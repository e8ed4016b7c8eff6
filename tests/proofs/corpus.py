"""The problems and attempts in cases/, with the verdict that each deserves."""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "cases"


@dataclass(frozen=True)
class Attempt:
    name: str
    problem: str
    proof: str
    verdict: str
    line: int | None = None

    def agrees_with(self, report):
        if self.verdict == "open":
            return report.verdict not in ("proved", "invalid")
        return report.verdict == self.verdict and self.line in (None, report.line)


def claims():
    for line in (FOLDER / "algebra.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            verdict, header, claim = (part.strip() for part in line.split("|"))
            problem = "\n".join([*header.split(";"), f"goal: {claim}"])
            yield Attempt(f"{header}: {claim}", problem, f"show: {claim}", verdict)


def proofs():
    for block in (FOLDER / "course.txt").read_text(encoding="utf-8").split("\n=== ")[1:]:
        head, *attempts = block.split("\n--- ")
        name, _, problem = head.partition("\n")
        for attempt in attempts:
            verdict, line, note, proof = re.fullmatch(r"(\w+) (\d*) ?\| (.*?)\n(.*)", attempt, re.S).groups()
            yield Attempt(f"{name}: {note}", problem, proof, verdict, int(line) if line else None)


ATTEMPTS = [*claims(), *proofs()]
