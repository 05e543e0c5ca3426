"""What `resolve` returns: a text, and the edits that made it."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class _Offsets(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int
    old: str
    new: str


class Edit(_Offsets):
    """One replacement: `doc.text[start:end]` became `resolved.text[new_start:new_end]`.

    `confidence` is the probability that the name put in is the right one, or None if that is
    unknown. It is an attribute only: an Edit unpacks and compares as a tuple of six values.
    """

    confidence: float | None = None

    def __new__(
        cls,
        start: int,
        end: int,
        new_start: int,
        new_end: int,
        old: str,
        new: str,
        confidence: float | None = None,
    ) -> "Edit":
        edit = super().__new__(cls, start, end, new_start, new_end, old, new)
        edit.confidence = confidence
        return edit

    def _replace(self, /, **values: Any) -> "Edit":  # type: ignore[misc]
        return Edit(**{**self._asdict(), "confidence": self.confidence, **values})

    __replace__ = _replace  # type: ignore[misc]

    def __repr__(self) -> str:
        fields = super().__repr__()
        if self.confidence is None:
            return fields
        return f"{fields[:-1]}, confidence={self.confidence:.3g})"


@dataclass(frozen=True)
class Resolved:
    """A resolved text, and the edits that made it, in text order."""

    text: str
    edits: list[Edit]

    def __str__(self) -> str:
        return self.text
