"""What one judge has worked out, for the judges of later submissions. No student's process can ask for it."""

from mclib.grading.sandbox.wire import Message

_ROOM = 8_000_000  # characters. What many students write comes up early, so nothing is ever dropped.


class Verdicts:
    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._used = 0

    def answer(self, message: Message) -> Message:
        """A message names a `question`, and may bring its `verdict`. The reply has the one that is known."""
        question, verdict = message["question"], message.get("verdict")
        if verdict and question not in self._known and self._used + len(verdict) <= _ROOM:
            self._known[question] = verdict
            self._used += len(verdict)
        return {"verdict": self._known.get(question)}
