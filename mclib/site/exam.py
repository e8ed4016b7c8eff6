"""An exam on paper, drawn from the book's problems: its versions and keys, and the book's `{mock-exam}`."""

import functools
import html
import io
import json
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from docutils import nodes
from pypdf import PdfWriter
from sphinx.util.docutils import SphinxDirective
from sphinx_external_toc.parsing import parse_toc_yaml

from mclib import _sources
from mclib._errors import CourseError
from mclib.files import tools
from mclib.files.trees import copy_files, digest, list_files
from mclib.files.writing import write_whole
from mclib.site import assets, page_scripts, pdf, problems
from mclib.site.markup import raw
from mclib.site.parts import Problems, parts_of
from mclib.site.unlisted import Unlisted, find_unlisted

_SHORT_MINUTES = 4  # for a question that states no time
_SHARE_IN_PARTS = 0.85  # of the time; short questions fill the rest
_SPARE_MINUTES = 15
_IN_A_PAGE = (*problems.IN_A_PAGE, "problems/exam.js")
_ON_PAPER = ("vendor/vendor.css", "base.css", "content.css", "page.js", *_IN_A_PAGE)


def _minutes(chosen: Problems) -> int:
    return sum(problem.get("minutes", _SHORT_MINUTES) for problem in chosen.values())


def choose(chapters: Sequence[Problems], own: Problems, minutes: int, seed: str) -> dict[str, int]:
    """Return the families of an exam, each with the seed of its values. The chapters take turns."""
    if _minutes(own) > minutes:
        raise CourseError(f"Your own problems take {_minutes(own)} minutes, and the exam has only {minutes}.")
    book = {name: problem for chapter in chapters for name, problem in chapter.items()}
    chosen = dict(own)
    lot = functools.partial(digest, seed)  # unlike `random`, the same in every version of Python

    def fill(in_parts: bool, limit: float) -> None:
        in_turn = sorted(chapters, key=lambda chapter: (bool(chapter.keys() & chosen), lot(sorted(chapter))))
        of_this_kind = {name for name in book if ("parts" in book[name]) == in_parts}
        queues = [sorted(chapter.keys() & of_this_kind, key=lot) for chapter in in_turn]
        for name in filter(None, chain(*zip_longest(*queues))):
            if _minutes(chosen | {name: book[name]}) <= limit:
                chosen[name] = book[name]

    fill(in_parts=True, limit=_SHARE_IN_PARTS * minutes)
    fill(in_parts=False, limit=minutes)
    fill(in_parts=True, limit=minutes)
    if minutes - _minutes(chosen) > _SPARE_MINUTES:
        raise CourseError(f"These chapters' problems fill only {_minutes(chosen)} of the {minutes} minutes.")
    return {name: int(lot(name)[-8:], 16) for name in (*book, *own) if name in chosen}


def _by_chapter(found: dict[Path, Problems], unlisted: Unlisted) -> list[Problems]:
    """Return each folder's problems that are fit for paper, and are not set on an unlisted page."""
    folders: dict[Path, Problems] = {}
    for script in found:
        for name, problem in found[script].items():
            if problem.get("exam", True) and ("label", f"practice-{name}") not in unlisted.targets:
                folders.setdefault(script.parent, {})[name] = problem
    return list(folders.values())


def _chapter_scripts(numbers: Collection[int]) -> list[Path]:
    """Return the scripts of the chapters with these numbers in the book, or of all."""
    source = _sources.root()
    pages = [Path(page) for page in parse_toc_yaml(source / "_toc.yml")]
    folders = dict.fromkeys(source / page.parent for page in pages if page.match("chapters/*/*"))
    if unknown := [number for number in numbers if not 1 <= number <= len(folders)]:
        raise CourseError(f"There is no chapter {unknown[0]}. The book has chapters 1 to {len(folders)}.")
    wanted = [folder for number, folder in enumerate(folders, 1) if number in numbers or not numbers]
    return [script for folder in wanted for name in problems.FILES for script in folder.glob(name)]


def _text(script: Path) -> str:
    """Return a script in braces, so that its names meet no other script's."""
    try:
        return f"{{{script.read_text(encoding='utf-8-sig')}\n}}"
    except UnicodeDecodeError:
        raise CourseError(f"{script} is not in UTF-8. Save it again with that encoding.") from None


def print_exam(
    out: Path, versions: int, seed: int, title: str, minutes: int, chapters: Collection[int], own: list[Path]
) -> Iterator[Path]:
    """Write each version's key and paper into the folder `out`, and yield their paths."""
    node_modules, unlisted = tools.node_modules(), find_unlisted(_sources.root())
    scripts = _chapter_scripts(chapters)
    texts = {script: _text(script) for script in (*own, *scripts)}
    found = problems.try_families(texts, node_modules, on_paper=True)
    if empty := [script for script in own if not found[script]]:
        raise CourseError(f"{empty[0]} defines no problem. Each is a call of `family`.")
    pools = _by_chapter({script: found[script] for script in scripts}, unlisted)
    own_problems = {name: problem for script in own for name, problem in found[script].items()}
    families = choose(pools, own_problems, minutes, str(seed))
    exam = {"title": title, "minutes": minutes, "seed": str(seed), "families": list(families.items())}
    with TemporaryDirectory() as site:
        copy_files(list_files(page_scripts.STATIC), Path(site, "_static"))
        assets.copy_vendor(node_modules, Path(site, "_static", "vendor"))
        with pdf.blank_page(Path(site), "the exam") as page:
            styles = [f"_static/{name}" for name in _ON_PAPER if name.endswith(".css")]
            engine = [{"src": f"_static/{name}"} for name in _ON_PAPER if name.endswith(".js")]
            page.evaluate("files => load(...files)", [styles, engine])
            for text in texts.values():
                page.add_script_tag(content=text)
            for version in range(1, versions + 1):
                for kind in ("key", "exam"):
                    page.evaluate("job => showExam(...job)", [exam, version, kind == "key"])
                    path, content = out / f"{kind}-{version}.pdf", _undated(PdfWriter(pdf.printed(page)))
                    if path.name == "key-1.pdf":
                        _require_same_exam(path, content)
                    write_whole(path, content)
                    yield path


def _undated(document: PdfWriter) -> bytes:
    """Return a PDF without the time of printing, so that the same exam gives the same bytes."""
    document.metadata = {"/Title": document.metadata.title if document.metadata else ""}
    document.write(stream := io.BytesIO())
    return stream.getvalue()


def _require_same_exam(first_key: Path, content: bytes) -> None:
    """Refuse a folder that holds another exam: its keys would be lost, or mixed with these."""
    out = first_key.parent
    has_papers = any(out.glob("exam-[0-9]*.pdf")) or any(out.glob("key-[0-9]*.pdf"))
    if has_papers and not (first_key.exists() and first_key.read_bytes() == content):
        raise CourseError(f"{out} holds the papers of another exam. Delete them, or choose another --out.")


class MockExam(SphinxDirective):
    """One exam with its key. Its argument is the minutes, and no `--seed` gives its problems."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        parts, minutes = parts_of(self.env.app), int(self.arguments[0])
        if not parts.node_modules:
            return []
        families = choose(_by_chapter(parts.problems, parts.unlisted), {}, minutes, "mock")
        scripts = [script for script, found in parts.problems.items() if found.keys() & families]
        exam = html.escape(json.dumps({"minutes": minutes, "families": list(families.items())}))
        markup = f'<mc-exam data-exam="{exam}">This exam needs JavaScript.</mc-exam>'
        return [nodes.container("", raw(markup), files=[*_IN_A_PAGE, *scripts])]
