"""One student's folder, made ready to run: its notebooks found and repaired, and its other files chosen."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from mclib.classroom.records import Concern, Doubt
from mclib.files.trees import Files, digest, digest_files, lifted
from mclib.grading.repair.finding import Finder
from mclib.grading.repair.plan import Plan, repair
from mclib.grading.sandbox.settings import MclibSandbox
from mclib.grading.sheet import Sheet, SheetNotebook


@dataclass
class Submission:
    """With no `plans` it cannot be graded, and `notes` say why."""

    plans: list[Plan] = field(default_factory=list)
    absent: list[SheetNotebook] = field(default_factory=list)
    files: Files = field(default_factory=dict)  # what its code will find beside the notebooks
    notebooks: Files = field(default_factory=dict)  # for a notebook that imports another
    answers: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


def prepare(folder: Path, handed_in: Files, sheet: Sheet, finder: Finder, limits: MclibSandbox) -> Submission:
    found = finder.find(handed_in)
    scored = {notebook.name for notebook in sheet.notebooks if notebook.points}
    if not found.documents or (scored and not scored & found.documents.keys()):
        links = [path.name for path in sorted(folder.glob("*")) if path.is_symlink()]
        unfollowed = [f"`{name}` is a link, and links are not followed." for name in links[:3]]
        return Submission(notes=[*found.problems.values(), *unfollowed])
    submission = Submission(
        notes=found.notes, concerns=[Concern(Doubt.REPAIR, text) for text in found.doubts]
    )
    sources = {document.name for document in found.documents.values()}
    own = {
        name: path for name, path in handed_in.items() if name not in sources and not name.endswith(".ipynb")
    }
    own, left_out = _within_limits(_lifted(own, sources), limits)
    if left_out:
        text = (
            f"{len(left_out)} files, such as `{left_out[0]}`, were left out because the folder is too large."
        )
        submission.concerns.append(Concern(Doubt.REPAIR, text))
    submission.files = {**own, **sheet.support}
    submission.notebooks = {
        f"{name}.ipynb": handed_in[document.name]
        for name, document in found.documents.items()
        if document.name in handed_in
    }
    code = {name: path for name, path in own.items() if name.endswith(".py") or name in sheet.editable}
    modules = digest_files({name: path for name, path in code.items() if name not in sheet.support})
    for notebook in sheet.notebooks:
        if notebook.name in found.documents:
            plan = repair(notebook, found.documents[notebook.name])
            submission.plans.append(plan)
            submission.answers |= _answers(plan, modules)
        elif notebook.name in scored:
            submission.absent.append(notebook)
            submission.answers |= dict.fromkeys(notebook.points, "absent")
            text = f"{found.problems[notebook.name]} It scores 0."
            submission.concerns.append(Concern(Doubt.REPAIR, text, tuple(notebook.points)))
    if lacking := sorted(sheet.editable.keys() - own.keys()):
        submission.notes.append(f"`{lacking[0]}` was to be handed in with the notebook, and is not there.")
    return submission


def _lifted(files: Files, notebooks: set[str]) -> Files:
    """If the notebook was in a subfolder, the files beside it come up with it."""
    for folder in sorted({PurePosixPath(name).parts[:-1] for name in notebooks}):
        deepest_first = sorted(files, key=lambda name: -name.count("/"))  # a file already on top stays
        files = {"/".join(lifted(tuple(name.split("/")), folder)): files[name] for name in deepest_first}
    return files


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
    """For each cell of a task, a digest of the work that a mark or a comment on it is about.

    These are stored, so a change to them would put every class's marks in doubt.
    """
    everything = [item for item in plan.items if not item.fixed]
    hashes: dict[str, str] = {}
    for task in plan.notebook.tasks:
        parts = plan.answer_to(task) or everything
        work = [(item.source.strip(), item.attachments) for item in parts]
        written = all(item.type == "markdown" for item in parts)
        hashes |= {
            plan.notebook.key(cell): digest(work, written or modules) for cell in task.answers_and_tests
        }
    return hashes
