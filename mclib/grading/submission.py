"""One student's folder, made ready to run: its notebooks found and repaired, and its other files chosen."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .assignment import Assignment
from .files import Files, digest, digest_files, list_files
from .records import Concern
from .repair.finding import Finder
from .repair.plan import Plan, repair
from .running.settings import MclibSandbox
from .template import Template


@dataclass
class Submission:
    """With no `plans` it cannot be graded, and `notes` say why."""

    plans: list[Plan] = field(default_factory=list)
    absent: list[Template] = field(default_factory=list)
    files: Files = field(default_factory=dict)  # what its code will find beside the notebooks
    notebooks: Files = field(default_factory=dict)  # for a notebook that imports another
    answers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


def prepare(
    folder: Path, assignment: Assignment, finder: Finder, ignore: Iterable[str], limits: MclibSandbox
) -> Submission:
    handed_in = list_files(folder, ignore)
    found = finder.find(handed_in)
    scored = {template.name for template in assignment.templates if template.tasks}
    if not found.documents or (scored and not scored & found.documents.keys()):
        links = [path.name for path in sorted(folder.glob("*")) if path.is_symlink()]
        unfollowed = [f"`{name}` is a link, and links are not followed." for name in links[:3]]
        return Submission(notes=[*found.problems.values(), *unfollowed])
    submission = Submission(notes=found.notes, concerns=[Concern(text) for text in found.doubts])
    sources = {document.name for document in found.documents.values()}
    own = {
        name: path for name, path in handed_in.items() if name not in sources and not name.endswith(".ipynb")
    }
    own, left_out = _within_limits(_lifted(own, sources), limits)
    if left_out:
        text = (
            f"{len(left_out)} files, such as `{left_out[0]}`, were left out because the folder is too large."
        )
        submission.concerns.append(Concern(text))
    submission.files = {**assignment.editable, **own, **assignment.support}
    submission.notebooks = {
        f"{name}.ipynb": handed_in[document.name]
        for name, document in found.documents.items()
        if document.name in handed_in
    }
    code = {name: path for name, path in own.items() if name.endswith(".py") or name in assignment.editable}
    modules = digest_files({name: path for name, path in code.items() if name not in assignment.support})
    for template in assignment.templates:
        if template.name in found.documents:
            plan = repair(template, found.documents[template.name].cells)
            submission.plans.append(plan)
            submission.answers |= _answers(plan, modules)
        elif template.name in scored:
            cells = tuple(template.key(cell) for group in template.groups for cell in group.scored)
            submission.absent.append(template)
            submission.answers |= dict.fromkeys(cells, "absent")
            submission.concerns.append(Concern(f"{found.problems[template.name]} It scores 0.", cells))
    return submission


def _lifted(files: Files, notebooks: set[str]) -> Files:
    """If the notebook was in a subfolder, the files beside it come up with it."""
    lifted = dict(files)
    for parent in sorted({PurePosixPath(name).parent for name in notebooks} - {PurePosixPath()}):
        for name, path in files.items():
            if PurePosixPath(name).is_relative_to(parent):
                lifted.setdefault(str(PurePosixPath(name).relative_to(parent)), path)
                lifted.pop(name, None)
    return lifted


def _within_limits(files: Files, limits: MclibSandbox) -> tuple[dict[str, Path], list[str]]:
    """Shallow and small files first: what overflows is most likely a stray environment or data set."""
    kept: dict[str, Path] = {}
    room = limits.disk_mb << 20
    for _, size, name in sorted((name.count("/"), path.stat().st_size, name) for name, path in files.items()):
        if size <= room and len(kept) < limits.files:
            kept[name] = files[name]
            room -= size
    return kept, sorted(files.keys() - kept.keys())


def _answers(plan: Plan, modules: str) -> dict[str, str]:
    """For each scored cell, a hash of the work that a manual mark on it is a judgement of."""
    everything = [item for item in plan.items if not item.fixed]
    hashes: dict[str, str] = {}
    for group in plan.template.groups:
        parts = plan.answer_to(group) or everything
        work = [(item.source.strip(), item.attachments) for item in parts]
        written = all(item.type == "markdown" for item in parts)
        hashes |= {plan.template.key(cell): digest(work, written or modules) for cell in group.scored}
    return hashes
