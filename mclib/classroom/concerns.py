"""Which doubts are still open. A mark or an acceptance settles only what the person had before them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from mclib._checks_version import CHECKS_VERSION
from mclib.classroom.gradebook import Mark
from mclib.classroom.records import Basis, Concern, Doubt, Grading, Inputs
from mclib.files.trees import digest

Marks = Mapping[str, Mark]

_ABOUT_THE_MARK = (Doubt.MARK_OUTDATED, Doubt.MARK_OUT_OF_RANGE)


def stock_grading(inputs: Inputs, marks: Marks, answers: Mapping[str, str] | None = None) -> Grading:
    """Stand in for the record that `nbgrader autograde` does not leave. It flags marks that it ran over."""
    return Grading(
        inputs,
        CHECKS_VERSION,
        complete=True,
        answers=dict.fromkeys(marks, inputs.submission) if answers is None else dict(answers),
        scores={key: mark.auto for key, mark in marks.items()},
        points={key: mark.points for key, mark in marks.items()},
        marked_for={key: Basis(m.manual) for key, m in marks.items() if m.flagged and m.manual is not None},
    )


def marked_for(grading: Grading, marks: Marks) -> dict[str, Basis]:
    """What each manual mark was given for. A person who saves a mark clears its flag in the gradebook."""
    bases = {}
    for key, mark in marks.items():
        if mark.manual is None:
            continue
        known = grading.marked_for.get(key)
        asked_for = grading.scores.get(key) is None or any(key in each.cells for each in grading.concerns)
        if grading.complete and (not mark.flagged or (asked_for and known is None)):
            seen = (grading.answers.get(key), grading.scores.get(key), grading.points.get(key))
            bases[key] = Basis(mark.manual, *seen)
        else:
            bases[key] = known if known and known.mark == mark.manual else Basis(mark.manual)
    return bases


def outdated_marks(grading: Grading, bases: Mapping[str, Basis]) -> dict[str, str]:
    """The marks that were given for something else than what is there now, each with the reason."""
    reasons = {}
    for key, basis in bases.items():
        name, score = _name(key), grading.scores.get(key) or 0.0
        if basis.answer is None:
            reasons[key] = f"`{name}` was graded again after it was marked by hand."
        elif basis.answer != grading.answers.get(key):
            reasons[key] = f"The answer changed after `{name}` was marked by hand."
        elif basis.points != grading.points.get(key):
            reasons[key] = f"`{name}` was worth {basis.points:g} points when it was marked by hand."
        elif score > max(basis.score or 0.0, basis.mark or 0.0):
            more = "more than when it was marked by hand"
            reasons[key] = f"The test `{name}` now gives {score:g} points, {more}."
    return reasons


def earlier_scores(before: Grading, now: Grading) -> dict[str, Basis]:
    """Return what earlier checks gave for each answer, if the present ones do not give as much."""
    earlier = dict(before.earlier_scores)
    if before.checks != now.checks:
        is_same_work = before.inputs.submission == now.inputs.submission and not now.failed
        answers = now.answers if is_same_work else before.answers  # a version may find other cells to count
        for key, score in before.scores.items():
            earlier.setdefault(key, Basis(None, answers.get(key), score, before.points.get(key)))
    if now.failed:  # the next grading is to be compared with them
        return earlier
    return {
        key: basis
        for key, basis in earlier.items()
        if (basis.answer, basis.points) == (now.answers.get(key), now.points.get(key))
        and (now.scores.get(key) or 0.0) < (basis.score or 0.0) - 1e-9
    }


def unsettled(grading: Grading, marks: Marks) -> Iterator[Concern]:
    """The concerns that no mark has answered, each narrowed to the cells that still wait."""
    outdated = outdated_marks(grading, marked_for(grading, marks))
    marked = {key for key, mark in marks.items() if mark.manual is not None and key not in outdated}
    for concern in grading.concerns:
        lost = [key for key in concern.cells if key in marks and (marks[key].auto or 0.0) < marks[key].points]
        if waiting := tuple(key for key in lost if key not in marked):
            yield replace(concern, cells=waiting)
        elif not lost and marked.isdisjoint(concern.cells):
            yield concern
    for key, basis in grading.earlier_scores.items():
        if key in marks and key not in marked and not grading.failed:
            text = f"`{_name(key)}` had {basis.score:g} of {basis.points:g} points. Newer checks give less."
            yield Concern(Doubt.NEW_CHECKS, text, (key,))
    for key, mark in sorted(marks.items()):
        if mark.manual is None and mark.auto is None:
            yield Concern(Doubt.UNMARKED, f"`{_name(key)}` is waiting for a manual mark.", (key,))
        if key in outdated:
            yield Concern(Doubt.MARK_OUTDATED, f"{outdated[key]} The mark of {mark.manual:g} stands.", (key,))
        for what, value, lowest in (("mark", mark.manual, 0.0), ("extra credit", mark.extra, -mark.points)):
            if value is not None and not lowest <= value <= mark.points:
                text = f"The {what} of {value:g} on `{_name(key)}` does not fit its {mark.points:g} points."
                yield Concern(Doubt.MARK_OUT_OF_RANGE, text, (key,))


def identities(concern: Concern, grading: Grading, marks: Marks) -> dict[str, str]:
    """What accepting a concern accepts, by cell: this kind of doubt, about this answer with this score."""
    if not concern.cells:
        return {"": digest(concern.doubt, concern.about, grading.inputs.submission)}
    found = {}
    for key in concern.cells:
        mark = marks.get(key, Mark())
        by_hand = (mark.manual, mark.extra) if concern.doubt in _ABOUT_THE_MARK else None
        found[key] = digest(concern.doubt, key, grading.answers.get(key), mark.auto, mark.points, by_hand)
    return found


def unaccepted(
    concerns: Iterable[Concern], grading: Grading, marks: Marks, accepted: frozenset[str]
) -> Iterator[Concern]:
    for concern in concerns:
        by_cell = identities(concern, grading, marks)
        left = [key for key in by_cell if by_cell[key] not in accepted]
        # An outdated mark is confirmed in the gradebook itself, as formgrader does it.
        if left or concern.doubt is Doubt.MARK_OUTDATED:
            yield replace(concern, cells=tuple(filter(None, left)) or concern.cells)


def _name(key: str) -> str:
    return key.partition("/")[2]
