"""The third-party files that pages load, copied from the npm packages together with their licences."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

# Static faces, since Chromium turns a variable font into bare outlines in a PDF.
_FAMILIES = ("source-serif-4", "source-sans-3", "jetbrains-mono")
_FACES = ("400", "400-italic", "600")
_SCRIPTS = ("latin", "latin-ext", "greek")
_OLDER_FORMATS = re.compile(r", ?url\([^)]*\) format\(.(?:woff|truetype).\)")


def copy_vendor(node_modules: Path, target: Path) -> None:
    """Fill `target` with KaTeX, the text fonts, and one `vendor.css` that declares them all."""
    (target / "fonts").mkdir(parents=True, exist_ok=True)
    katex = node_modules / "katex"
    shutil.copyfile(katex / "dist" / "katex.min.js", target / "katex.min.js")
    shutil.copyfile(katex / "LICENSE", target / "LICENSE-katex.txt")
    for font in (katex / "dist" / "fonts").glob("*.woff2"):
        shutil.copyfile(font, target / "fonts" / font.name)
    rules = [(katex / "dist" / "katex.min.css").read_text(encoding="utf-8")]
    for name in _FAMILIES:
        package = node_modules / "@fontsource" / name
        shutil.copyfile(package / "LICENSE", target / f"LICENSE-{name}.txt")
        rules += _font_faces(package, target / "fonts")
    (target / "vendor.css").write_text(_OLDER_FORMATS.sub("", "\n".join(rules)), encoding="utf-8")


def _font_faces(package: Path, fonts: Path) -> list[str]:
    css = "".join((package / f"{face}.css").read_text(encoding="utf-8") for face in _FACES)
    wanted = re.compile(rf"{package.name}-(?:{'|'.join(_SCRIPTS)})-\d+-\w+\.woff2")
    rules = []
    for rule in re.findall(r"@font-face \{.*?\}", css, re.DOTALL):
        if file := wanted.search(rule):
            shutil.copyfile(package / "files" / file[0], fonts / file[0])
            rules.append(rule.replace("./files", "fonts"))
    return rules
