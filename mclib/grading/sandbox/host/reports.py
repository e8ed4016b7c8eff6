"""What a cell did. A student's process wrote the report, so every field is checked and cut to size."""

import base64
from dataclasses import dataclass, field
from typing import Any

from mclib.grading.sandbox.child.capture import CUT, MAX_OUTPUTS, MAX_TEXT
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sandbox.wire import Message

Output = dict[str, Any]

_TEXT_TYPES = ("text/plain", "text/markdown", "text/latex", "text/html", "image/svg+xml")
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")


@dataclass
class CellRun:
    """`findings` come from the judge only. `public` is its run in a process that saw no hidden test."""

    outputs: list[Output] = field(default_factory=list)
    incidents: dict[Incident, str] = field(default_factory=dict)
    findings: list[dict[str, Any]] = field(default_factory=list)
    public: "CellRun | None" = None

    @property
    def quotes_nothing(self) -> bool:
        """Whether this is a check whose feedback has no word of the answer's."""
        return bool(self.findings) and not any(finding["quotes"] for finding in self.findings)

    @property
    def shown(self) -> "CellRun":
        """The run that the student may read."""
        return self if self.public is None or self.quotes_nothing else self.public

    def fail(self, name: str, text: str) -> None:
        """An interrupt is only the means by which we stopped the cell, so it is not shown."""
        self.outputs = [output for output in self.outputs if output.get("ename") != "KeyboardInterrupt"]
        self.outputs.append(error_output(name, text))

    @property
    def draws(self) -> bool:
        return any(output["output_type"] == "display_data" for output in self.outputs)

    @property
    def errors(self) -> list[Output]:
        return [output for output in self.outputs if output["output_type"] == "error"]


def error_output(name: str, text: str) -> Output:
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": [f"{name}: {text}"]}


def read_report(message: Message | None) -> CellRun:
    message = message or {}
    outputs = message.get("outputs")
    checked = map(_output, outputs[: 2 * MAX_OUTPUTS]) if isinstance(outputs, list) else ()
    return CellRun([*filter(None, checked)], read_incidents(message))


def read_incidents(message: Message) -> dict[Incident, str]:
    incidents = message.get("incidents")
    if not isinstance(incidents, dict):
        return {}
    told = (kind for kind in Incident if kind.name in incidents and kind is not Incident.JUDGE)
    return {kind: " ".join(_text(incidents[kind.name], 120).split()) for kind in told}


def _output(item: Any) -> Output | None:
    match item:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return {"output_type": "stream", "name": name, "text": _text(text, MAX_TEXT + len(CUT))}
        case {"output_type": "error", "ename": name, "evalue": value, "traceback": list(lines)}:
            lines = [_text(line, 2000) for line in lines[:100]]
            return error_output(_text(name, 100), _text(value, 2000)) | {"traceback": lines}
        case {"output_type": "display_data" | "execute_result" as kind, "data": dict(bundle)}:
            data = {mime: _text(bundle[mime]) for mime in _TEXT_TYPES if mime in bundle}
            data |= {mime: image for mime in _IMAGE_TYPES if (image := _image(bundle.get(mime)))}
            count = {"execution_count": None} if kind == "execute_result" else {}
            return {"output_type": kind, "data": data, "metadata": {}, **count}
    return None


def _text(value: Any, limit: int | None = None) -> str:
    return value[:limit].encode(errors="replace").decode() if isinstance(value, str) else ""


def _image(value: Any) -> str | None:
    try:
        return base64.b64encode(base64.b64decode(value)).decode()
    except (TypeError, ValueError):
        return None
