"""The third-party files that pages load, copied from the npm packages together with their licences."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

# Static faces, since Chromium turns a variable font into bare outlines in a PDF.
_FAMILIES = ("source-serif-4", "source-sans-3", "jetbrains-mono")
_FACES = ("400", "400-italic", "600")
_SCRIPTS = ("latin", "latin-ext", "greek")
# Each package's script, and the name under which pages load it.
_LIBRARIES = {
    "katex": ("dist/katex.min.js", "katex.min.js"),
    "minisearch": ("dist/umd/index.js", "minisearch.js"),
    "localforage": ("dist/localforage.min.js", "localforage.js"),
    "js-md5": ("build/md5.modern.min.mjs", "md5.js"),
}
_OLDER_FORMATS = re.compile(r", ?url\([^)]*\) format\(.(?:woff|truetype).\)")


def copy_vendor(node_modules: Path, target: Path) -> None:
    """Fill `target` with the scripts, the fonts, and one `vendor.css` that declares the fonts."""
    (target / "fonts").mkdir(parents=True, exist_ok=True)
    for name, (script, served) in _LIBRARIES.items():
        shutil.copyfile(node_modules / name / script, target / served)
        shutil.copyfile(next((node_modules / name).glob("LICENSE*")), target / f"LICENSE-{name}.txt")
    katex = node_modules / "katex"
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
