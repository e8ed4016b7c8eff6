"""Split Markdown into its headings, its fenced blocks and the text between them."""

import re
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from rapidfuzz.distance import OSA

from mclib.files.labels import Cell, role_of

# A block's role is the word after its language.
PUBLIC_ROLES = ("setup", "problem")
SECRET_ROLES = (
    *("solution", "start", "proof", "number", "formula", "options", "several", "written"),
    *("rubric", "cases", "rule", "check", "right", "wrong", "try"),
)
LIKE_AN_IDEA = re.compile(r"(?i)[\W_]*(idea|solution|answer)[*_ ]*(:|[-–—] )")

_MARKDOWN = MarkdownIt().disable("inline")  # only the blocks are wanted
# Also a fence with too few signs or the wrong ones, or inside a list or a quotation.
_FENCE = re.compile(r"[\s>*+#-]*(?:(?P<ticks>[`´]{2,}|~{3,})|['‘’\"]{3}|`)\s*(?P<words>[\w{][\w{}., :=-]*)")
_CASE_OR_OPTION = re.compile(r"\s*(?:case|hidden)\(.*\bexpect=|\+ .+ => ")


@dataclass(frozen=True)
class Block:
    """A fenced block, a heading, or any other stretch of Markdown."""

    source: str
    line: int  # its first, counted from 1
    level: int = 0  # of a heading
    info: list[str] | None = None  # the words after a fence, such as `text proof variance_bound`
    content: str = ""  # of a fence

    @property
    def name(self) -> str:
        """The word after the role."""
        return "".join((self.info or [])[2:3])

    @property
    def role(self) -> str:
        word = "".join((self.info or [])[1:2])
        return word if word in PUBLIC_ROLES + SECRET_ROLES else ""

    @property
    def is_secret(self) -> bool:
        return self.role in SECRET_ROLES

    @property
    def lines(self) -> list[tuple[int, str]]:
        """The lines inside a fence that are not blank, each with its number."""
        below = enumerate(self.source.split("\n")[1:], self.line + 1)
        return [(number, line) for number, line in below if line.strip("`~ \t")]

    def fault(self, why: str, number: int = 0) -> ValueError:
        """Make an error that quotes the line with that `number`, or else the first."""
        number = number or self.line
        line = self.source.split("\n")[number - self.line]
        return ValueError(f"line {number}, “{line.strip()[:40]}”: {why}")


@lru_cache(maxsize=512)
def blocks(text: str) -> tuple[Block, ...]:
    lines, found = re.split(r"\r\n?|\n", text), []
    for token in _MARKDOWN.parse(text):
        if token.level == 0 and token.map:
            source, line = "\n".join(lines[slice(*token.map)]).strip("\n"), token.map[0] + 1
            level = int(token.tag[1]) if token.type == "heading_open" else 0
            fence = (token.info.split(), token.content.strip("\n")) if token.type == "fence" else (None, "")
            found.append(Block(source, line, level, *fence))
    return tuple(found)


def contents(text: str, role: str) -> list[str]:
    return [block.content for block in blocks(text) if block.role == role]


def holds_a_task(cell: Cell) -> bool:
    """Whether a cell is a task as its author wrote it: text with blocks that students must not see."""
    is_text = cell["cell_type"] != "code" and role_of(cell) != "answer"
    return is_text and any(block.is_secret for block in blocks(cell["source"]))


def is_like_notation(line: str) -> bool:
    """Whether a line opens a block such as `python solution`, exactly or nearly, or is from inside one."""
    if not (fence := _FENCE.fullmatch(line.rstrip())):
        return bool(_CASE_OR_OPTION.match(line))
    words = re.findall(r"[^\W_]+", fence["words"].lower())
    if not (fence["ticks"] or words[:1] in (["python"], ["text"])):
        return False  # a docstring
    return any(OSA.distance(word, role) <= len(role) // 4 for word in words for role in SECRET_ROLES)
