"""Pairs of students whose answers agree where few others' do. It is evidence for a person, never a verdict.

An answer is the set of its runs of a few tokens, once names, comments and layout are taken out. A run is rare
if few in the class have it. Two answers agree if they share most of their runs, and enough rare ones.
"""

import builtins
import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from mclib.grading.answers import Answer

_RUN = 6  # tokens
_MOST = 0.6  # of the shorter answer's runs
_FEWEST_RARE = 10  # runs; so a short answer counts for nothing
_RUNS_PER_NAT = 15
_LONGEST = 20_000  # characters of an answer that are compared

_KNOWN = {*keyword.kwlist, *(name for name in dir(builtins) if name.islower())}
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<text>[rRfF]?(?:\"{3}.*?\"{3}|'{3}.*?'{3}))
      | (?P<kept>(?<=\.)[^\W\d]\w*|\d[\w.]*)
      | (?P<name>\w+)
      | [^\s"']""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Agreement:
    """Two answers to one task. `others` wrote much the same, and `weight` is the surprise, in nats."""

    answers: tuple[Answer, Answer]
    share: float
    others: int
    weight: float


@dataclass(frozen=True)
class Pair:
    works: tuple[str, str]
    agreements: tuple[Agreement, ...]

    @property
    def weight(self) -> float:
        return sum(agreement.weight for agreement in self.agreements)


def shared_answers(answers: Sequence[Answer], given: Mapping[str, str]) -> list[Pair]:
    """The most surprising first. `given` is, by task, the text that everyone was handed."""
    by_task: dict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        by_task[answer.task.key] |= {result.work: answer for result in answer.results}  # a group counts once
    size = len({work for each in by_task.values() for work in each})
    found = defaultdict(list)
    for task, by_work in by_task.items():
        for works, agreement in _agreements(by_work, given.get(task, ""), size):
            found[works].append(agreement)
    # Among so many pairs and tasks, chance alone gives about this much.
    chance = max(4.0, math.log(max(1, math.comb(size, 2) * len(by_task))) + 1)
    pairs = (Pair(works, tuple(agreements)) for works, agreements in found.items())
    surprising = [pair for pair in pairs if pair.weight >= chance]
    return sorted(surprising, key=lambda pair: (-pair.weight, pair.works))


def _agreements(
    by_work: Mapping[str, Answer], given: str, size: int
) -> Iterator[tuple[tuple[str, str], Agreement]]:
    handed_out = _runs(given, is_code=True) | _runs(given, is_code=False)
    distinct = {answer.code: answer for answer in by_work.values()}
    by_code = {code: _runs(answer.text, answer.is_code) - handed_out for code, answer in distinct.items()}
    runs = {work: by_code[answer.code] for work, answer in sorted(by_work.items())}
    holders = defaultdict(list)
    for work, own in runs.items():
        for run in own:
            holders[run].append(work)
    few = max(2, min(size // 3, 2 + size // 9, 10))
    rare: Counter[tuple[str, str]] = Counter()
    for works, count in Counter(tuple(each) for each in holders.values() if len(each) <= few).items():
        rare.update(dict.fromkeys(combinations(works, 2), count))
    shares = {
        (a, b): share
        for (a, b), count in rare.items()
        if count >= _FEWEST_RARE
        and (share := len(runs[a] & runs[b]) / min(len(runs[a]), len(runs[b]))) >= _MOST
    }
    partners = defaultdict(set)
    for a, b in shares:
        partners[a].add(b)
        partners[b].add(a)
    for (a, b), share in shares.items():
        # Where many pairs agree, each in its own way, the task leaves little room, and one more says little.
        surprise, length = math.log(math.comb(size, 2) / len(shares)), rare[a, b] / _RUNS_PER_NAT
        others = len(partners[a] | partners[b]) - 2  # the more there are, the likelier a common source
        weight = share * (surprise * min(1.0, length / 2) + length / (1 + others))
        yield (a, b), Agreement((by_work[a], by_work[b]), share, others, weight)


def _runs(text: str, is_code: bool) -> set[int]:
    tokens = [*_code_tokens(text[:_LONGEST])] if is_code else _words(text[:_LONGEST])
    length = _RUN if is_code else _RUN // 2  # a word says about as much as two tokens of code
    return {hash(tuple(tokens[start : start + length])) for start in range(len(tokens) - length + 1)}


def _code_tokens(source: str) -> Iterator[str]:
    """It need not be valid Python. A long string is a proof, unless it is a function's own description."""
    last = ""
    for found in _TOKEN.finditer(source):
        if found.lastgroup == "text":
            yield from _words(re.sub("#.*", "", found[0]), signs=True) if last != ":" else ()
        elif found.lastgroup != "comment":
            yield (last := "name" if found.lastgroup == "name" and found[0] not in _KNOWN else found[0])


def _words(text: str, *, signs: bool = False) -> list[str]:
    """In mathematics a single letter is a name."""
    found = re.findall(r"[^\W_]+|[-+*/^=<>]" if signs else r"[^\W_]+", text.casefold())
    return ["name" if signs and word.isalpha() and len(word) == 1 else word for word in found]
