"""The third-party files that pages load, copied from the npm packages together with their licences."""

import re
from itertools import product
from pathlib import Path

from mclib.files.trees import copy_files

# Static faces, since Chromium turns a variable font into bare outlines in a PDF.
_FONTS = ("@fontsource/source-serif-4", "@fontsource/source-sans-3", "@fontsource/jetbrains-mono")
_FACES = ("400", "400-italic", "600")
_WANTED_FONT = re.compile(r"files/[\w-]+-(?:latin|latin-ext|greek)-\d+-\w+\.woff2")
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
    rules = [(node_modules / "katex/dist/katex.min.css").read_text(encoding="utf-8")]
    fonts = list((node_modules / "katex/dist/fonts").glob("*.woff2"))
    for package, face in product(_FONTS, _FACES):
        css = (node_modules / package / f"{face}.css").read_text(encoding="utf-8")
        for rule in re.findall(r"@font-face \{.*?\}", css, re.DOTALL):
            if file := _WANTED_FONT.search(rule):
                fonts.append(node_modules / package / file[0])
                rules.append(rule.replace("./files", "fonts"))
    files = {served: node_modules / name / script for name, (script, served) in _LIBRARIES.items()}
    for package in (*_LIBRARIES, *_FONTS):
        files[f"LICENSE-{Path(package).name}.txt"] = next((node_modules / package).glob("LICENSE*"))
    copy_files(files | {f"fonts/{font.name}": font for font in fonts}, target)
    (target / "vendor.css").write_text(_OLDER_FORMATS.sub("", "\n".join(rules)), encoding="utf-8")
