"""The third-party files that pages load, copied from the npm packages together with their licences."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

_FAMILIES = {"source-serif-4": "Book Serif", "source-sans-3": "Book Sans", "jetbrains-mono": "Book Mono"}
_SCRIPTS = ("latin", "latin-ext", "greek")


def copy_vendor(node_modules: Path, target: Path) -> None:
    """Fill `target` with KaTeX, the text fonts, and one `vendor.css` that declares them all."""
    (target / "fonts").mkdir(parents=True, exist_ok=True)
    katex = node_modules / "katex"
    shutil.copyfile(katex / "dist" / "katex.min.js", target / "katex.min.js")
    shutil.copyfile(katex / "LICENSE", target / "LICENSE-katex.txt")
    for font in (katex / "dist" / "fonts").glob("*.woff2"):
        shutil.copyfile(font, target / "fonts" / font.name)
    katex_css = (katex / "dist" / "katex.min.css").read_text(encoding="utf-8")
    rules = [re.sub(r',url\([^)]*\) format\("(?:woff|truetype)"\)', "", katex_css)]
    for name, family in _FAMILIES.items():
        package = node_modules / "@fontsource-variable" / name
        shutil.copyfile(package / "LICENSE", target / f"LICENSE-{name}.txt")
        rules += _font_faces(package, family, target / "fonts")
    (target / "vendor.css").write_text("\n".join(rules), encoding="utf-8")


def _font_faces(package: Path, family: str, fonts: Path) -> list[str]:
    css = "".join((package / name).read_text(encoding="utf-8") for name in ("wght.css", "wght-italic.css"))
    wanted = re.compile(rf"{package.name}-(?:{'|'.join(_SCRIPTS)})-wght-\w+\.woff2")
    faces = []
    for face in re.findall(r"@font-face \{.*?\}", css, re.DOTALL):
        if file := wanted.search(face):
            shutil.copyfile(package / "files" / file[0], fonts / file[0])
            faces.append(
                re.sub(r"font-family: .*;", f'font-family: "{family}";', face).replace("./files", "fonts")
            )
    return faces
