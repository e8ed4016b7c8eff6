"""A page of worked solutions for each sheet that the site's builder names. Otherwise the site has none."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx_external_toc.api import Document, FileItem

from mclib import proofs
from mclib._errors import CourseError
from mclib.authoring.checks import with_typeset_problem
from mclib.authoring.keys import question_block, read_question
from mclib.authoring.notation import without_markers
from mclib.authoring.sheets import sheet_names, sheet_tasks
from mclib.authoring.task import Kind, Task
from mclib.site.parts import parts_of
from mclib.site.sheets import title_of

_OPENING = """\
# Solutions to {sheet}

Try each task before you unfold anything. If you are stuck, read only the idea and try again. If you have
an answer, look through the common mistakes too, which are given as the check would explain them to you.
"""


def chosen(names: Iterable[str], handed_out: Collection[str]) -> list[str]:
    """Return the sheets that `names` mean, in the book's order. `all` is every one that is handed out."""
    names, possible = set(names), [name for name in sheet_names() if name in handed_out]
    if unknown := sorted(names - {"all", *possible}):
        left_out = "its chapter is not in _toc.yml, or this class has not released it"
        why = left_out if unknown[0] in sheet_names() else "the book has no such sheet"
        choices = ", ".join([*possible, "all"])
        raise CourseError(f"The solutions of {unknown[0]} cannot be published: {why}. Choose from {choices}.")
    return [name for name in possible if names & {name, "all"}]


def page_of(sheet: str) -> str:
    return f"chapters/{sheet}/solutions"


def _fenced(opening: str, body: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{opening}\n{body}\n{fence}"


def _folded(title: str, *parts: str) -> str:
    return _fenced(f"{{admonition}} {title}", "\n\n".join([":class: dropdown worked", *filter(None, parts)]))


def _shown(task: Task[str], answer: str) -> str:
    if block := question_block(task.secret.notes):
        return f"The answer is {read_question(block).label(answer)}. {task.secret.idea}"
    if task.kind is Kind.PROOF:
        return _fenced("{checked-proof}", f"{task.public.problem}\n\nproof\n{answer}")
    return answer if task.kind is Kind.WRITTEN else _fenced("python", answer)


def _mistakes(task: Task[str]) -> Iterator[str]:
    """Each mistake that has an explanation. For a proof, also one false step, as the checker sees it."""
    explained: dict[str, str] = {}
    for answer in task.secret.wrong:
        if answer.advice:
            explained.setdefault(answer.advice, answer.name)
    for advice, name in explained.items():
        title = re.sub(r"^(?:[a-z]{2}|a )", lambda start: start[0].capitalize(), name)  # not a symbol, like g
        yield advice if f"Likely cause: {name}" in advice else f"*{title}.* {advice}"
    for answer in task.secret.wrong if task.kind is Kind.PROOF else []:
        if (report := proofs.check(task.public.problem, answer.code)).verdict == "refuted":
            yield "This attempt fails. Can you see why, before you read the verdict?"
            yield _fenced("text", answer.code)  # typeset, each would add 30 kB to the page
            yield report.message
            return


def _section(task: Task[str], number: int) -> Iterator[str]:
    yield f"## Task {number}: {task.title}"
    statement = task.public.statement
    if task.kind is Kind.PROOF:
        statement = with_typeset_problem(statement, task.public.problem)
    yield re.sub(r"(?m)^```text problem$", "```text", statement)
    if task.kind is not Kind.QUESTION:
        if task.public.start:
            yield _fenced("python" if task.kind is Kind.CODE else "text", task.public.start)
        if task.secret.idea:
            yield _folded("The idea", task.secret.idea)
    yield _folded("A solution", _shown(task, without_markers(task.secret.solution)))
    for route in task.secret.right[:1]:
        yield _folded("Another route", route.advice, _shown(task, route.code))
    if mistakes := list(_mistakes(task)):
        yield _folded("Common mistakes", *mistakes)


def write_solutions(app: Sphinx, docname: str, source: list[str]) -> None:
    for sheet in app.config.mclib_solutions:
        if docname == page_of(sheet):
            parts = [_OPENING.format(sheet=title_of(sheet))]
            tasks = {task.name: task for task in sheet_tasks(sheet)}
            # A class may have dropped, added or moved tasks, and so have its own numbers.
            for name, handed_out in parts_of(app).sheets[sheet].tasks.items():
                if name in tasks:
                    parts += _section(tasks[name], handed_out.number)
            # Jupyter displays $$…$$ anywhere, and MyST only as a paragraph of its own.
            source[0] = re.sub(r"(?s)\$\$.+?\$\$", r"\n\n\g<0>\n\n", "\n\n".join(parts))


def list_solutions(app: Sphinx, config: Config) -> None:
    """Make each page the last section of its chapter. Sphinx reads only pages that have a file."""
    for sheet in config.mclib_solutions:
        page, chapter = page_of(sheet), f"chapters/{sheet}/index"
        if chapter not in config.external_site_map or not Path(app.srcdir, f"{page}.md").exists():
            needs = f"the chapter {chapter}.md and the file {page}.md"
            raise CourseError(f"The solutions of {sheet} need {needs}.")
        config.external_site_map[chapter].subtrees[-1].items.append(FileItem(page))
        config.external_site_map[page] = Document(page)
        config.exclude_patterns = [pattern for pattern in config.exclude_patterns if pattern != f"{page}.md"]
