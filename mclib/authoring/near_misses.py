"""Recognise a line that was meant to keep something from students, and would not."""

import re

from rapidfuzz.distance import OSA

from mclib.authoring.blocks import Role

SECRET_ROLES = [role.value for role in Role if not role.is_public]
LIKE_AN_IDEA = re.compile(r"(?i)[\W_]*(idea|solution|answer)[*_ ]*(:|[-–—] )")

_VERBS = ("begin", "start", "end", "stop")
_MARKERS = [
    order
    for verb in _VERBS
    for noun in ("solution", "hidden", "hiddentest", "hiddentests", "markscheme")
    for order in (verb + noun, noun + verb)
]
_SECRET_WORDS = {"hidden", "secret", "private", "rubric", "scheme", "marking"}
# Also a fence with too few signs or the wrong ones, or inside a list or a quotation.
_FENCE = re.compile(r"[\s>*+#-]*(?:(?P<ticks>[`´]{2,}|~{3,})|['‘’\"]{3}|`)\s*(?P<words>[\w{][\w{}., :=-]*)")
_CASE_OR_OPTION = re.compile(r"\s*(?:case|hidden)\(.*\bexpect=|\+ .+ => ")


def is_like_a_marker(line: str) -> bool:
    """Whether a line, or the comment that ends it, is one of nbgrader's markers but for a slip."""
    text = re.sub(r"\(.*\)", "", line[-200:].strip("# \t\r").rpartition("#")[2])
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in ("of", "the", "here")]
    is_loud = text.isupper()
    is_set_off = line.lstrip().startswith(("#", "=", "<", "%", "\\", "**")) or "##" in line
    # After code, `# start solution` may be a remark on that code. `# begin hidden tests` is not.
    is_secret_remark = "#" in line and not _SECRET_WORDS.isdisjoint(words)
    if not (is_loud or is_set_off or is_secret_remark) or not 0 < len(words) <= 4:
        return False
    has_a_verb = any(word.removesuffix("s") in _VERBS for word in (words[0], words[-1]))
    if has_a_verb and (not _SECRET_WORDS.isdisjoint(words) or (is_loud and words[1:] == ["tests"])):
        return True
    # In capitals it is hardly anything else. In small letters it may be prose, such as `and solution`.
    letters = "".join(words)
    near = [known for known in _MARKERS if letters.isalpha() and (is_loud or known[0] == letters[0])]
    return any(OSA.distance(letters, known) <= (2 if is_loud else 1) for known in near)


def is_like_notation(line: str) -> bool:
    """Whether a line opens a block such as `python solution`, exactly or nearly, or is from inside one."""
    if not (fence := _FENCE.fullmatch(line.rstrip())):
        return bool(_CASE_OR_OPTION.match(line))
    words = re.findall(r"[^\W_]+", fence["words"].lower())
    if not (fence["ticks"] or words[:1] in (["python"], ["text"])):
        return False  # a docstring
    return any(OSA.distance(word, role) <= len(role) // 4 for word in words for role in SECRET_ROLES)
