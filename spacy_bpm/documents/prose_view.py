"""A document's Doc without its markup, which is what names and resolved text are made from."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import BpmError
from ..spans.store import read_group, retokenized_error
from .transfer import SharedTokens, copy_annotations

# The notes are the labels and kb_ids of a group's spans, which is all that every copy keeps.
MARKUP_KEY = "bpm_markup"
LAYOUT = 2
_DOCUMENT, _WORD, _ECHO = "document", "word", "echo"
_HIDDEN, _OTHER_SPACE, _LOCKED = _MARKED = "hidden", "other_space", "locked"
FOREIGN_KEY = "bpm_foreign"  # The stretches in another language, which are never rewritten.

# What would open inline markup, and what would open a block at the start of a line.
MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^#|^[-+=](?!\w)|(?<=^\d)[.)](?!\S)")
SUBRIP_MARK = re.compile(r"-->|<(?=/?[A-Za-z])|\{(?=\\)")


def note_markup(
    doc: Doc,
    *,
    hidden: Iterable[int] = (),
    words: Mapping[int, str] | None = None,
    other_space: Iterable[int] = (),
    locked: Iterable[int] = (),
    escapes: Mapping[int, Sequence[str]] | None = None,
    echoes: Iterable[tuple[int, int]] = (),
) -> None:
    """Store in the Doc how its prose differs from its tokens, which are given by index.

    hidden: The tokens that are no part of the prose.
    words: What a token reads as, where that is not its text.
    other_space: The tokens that have a space after them in only one of Doc and prose.
    locked: The tokens that must not be rewritten.
    escapes: How to write new words, from each of these tokens on.
    echoes: Each token of the prose that a hidden token repeats, with that token.
    """
    escapes = {0: (), **(escapes or {})}
    spans = [
        Span(doc, start, end, _DOCUMENT, kb_id="\n".join(escapes[start]))
        for start, end in pairwise([*sorted(escapes), len(doc)])
        if start < end
    ]
    spans += [Span(doc, i, echo + 1, _ECHO) for i, echo in echoes]
    spans += [Span(doc, i, i + 1, _WORD, kb_id=word) for i, word in (words or {}).items()]
    for label, tokens in zip(_MARKED, (hidden, other_space, locked), strict=True):
        for _, numbered in groupby(enumerate(sorted(tokens)), lambda pair: pair[1] - pair[0]):
            run = [i for _, i in numbered]
            spans.append(Span(doc, run[0], run[-1] + 1, label))
    doc.spans[MARKUP_KEY] = SpanGroup(doc, name=MARKUP_KEY, attrs={"layout": LAYOUT}, spans=spans)


def _read_notes(doc: Doc) -> dict[str, Any]:
    """Return the arguments of `note_markup`, with the escapes by the token where they begin."""
    attrs = doc.spans[MARKUP_KEY].attrs
    if attrs.get("layout", LAYOUT) > LAYOUT:
        raise BpmError(
            f"doc.spans[{MARKUP_KEY!r}] was written by a newer spacy-bpm. "
            "Upgrade: pip install --upgrade spacy-bpm"
        )
    if attrs.get("layout") == 1:
        if attrs["length"] != len(doc):
            raise retokenized_error()
        return {**attrs, "escapes": {0: attrs["escapes"]}, "echoes": {}}
    notes: dict[str, Any] = {"words": [], "escapes": {0: []}, "echoes": {}}
    notes |= {label: [] for label in _MARKED}
    for span in read_group(doc, MARKUP_KEY):
        if span.label_ == _DOCUMENT:  # Joined Docs have several, perhaps with plain text between.
            notes["escapes"] |= {span.start: span.kb_id_.splitlines(), span.end: []}
        elif span.label_ == _ECHO:
            notes["echoes"].setdefault(span.start, []).append(span.end - 1)
        elif span.label_ == _WORD:
            notes["words"].append((span.start, span.kb_id_))
        else:
            notes[span.label_] += range(span.start, span.end)
    return notes


class ProseView:
    """`doc` is a Doc of the prose alone, with the chains and spans of the whole document's."""

    def __init__(self, whole: Doc, notes: Mapping[str, Any]) -> None:
        words = [token.text for token in whole]
        for i, word in notes["words"]:
            words[i] = word
        spaces = whole.to_array("SPACY").astype(bool)
        spaces[list(notes["other_space"])] ^= True
        shown = np.delete(np.arange(len(whole)), list(notes["hidden"]))
        self._places: list[int] = shown.tolist()
        self._shared = SharedTokens(shown, np.arange(len(shown)), len(whole))
        self._escapes = sorted(notes["escapes"].items())
        self._whole = whole
        self._echoes: Mapping[int, list[int]] = notes["echoes"]
        self._locked = set(notes["locked"])
        self._locked.update(i for i in notes["hidden"] if not words[i].isspace())
        self.foreign = {token.i for span in whole.spans.get(FOREIGN_KEY, []) for token in span}
        self._locked |= self.foreign
        self.doc = Doc(whole.vocab, [words[i] for i in self._places], spaces[shown].tolist())
        copy_annotations(whole, self.doc, self._shared)
        self.doc.spans.pop(MARKUP_KEY)
        self.doc.spans.pop(FOREIGN_KEY, None)

    def inner(self, span: Span) -> Span:
        """Return the prose of a span of the whole document, as a span of `doc`."""
        return Span(self.doc, *self.bounds(span.start, span.end))

    def bounds(self, start: int, end: int) -> tuple[int, int]:
        """Return the bounds in `doc` of some tokens of the whole document."""
        return self._shared.bounds(start, end)

    def outer(self, start: int, end: int) -> tuple[int, int]:
        """Return the bounds in the whole document of one or more tokens of `doc`."""
        return self._places[start], self._places[end - 1] + 1

    def written(self, start: int, end: int, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield the changes to the whole document that put `text` in place of tokens of `doc`.

        Rolling captions and a mail's HTML version repeat the prose, and change with it.
        """
        start, end = self.outer(start, end)
        echoes = zip(self._echoes.get(start, ()), self._echoes.get(end - 1, ()), strict=False)
        for first, last in [(start, end - 1), *echoes]:
            is_same = self._whole[first : last + 1].text == self._whole[start:end].text
            if is_same and (escaped := self._escape(first, text)) is not None:
                yield first, last + 1, escaped

    def allows(self, start: int, end: int, text: str) -> bool:
        """Return whether `text` can replace these tokens of `doc` and leave all markup as it is."""
        if not self._locked.isdisjoint(range(*self.outer(start, end))):
            return False
        return self._escape(self._places[start], text) is not None

    def _escape(self, start: int, text: str) -> str | None:
        """Return `text` as the document's format writes it at one of its tokens, if it can."""
        place = bisect_right(self._escapes, start, key=lambda entry: entry[0])
        return escape(text, self._escapes[place - 1][1])


def prose_view(doc: Doc) -> ProseView | None:
    """Return the view of a Doc that has markup or another language, or None."""
    return ProseView(doc, _read_notes(doc)) if MARKUP_KEY in doc.spans else None


def escape(text: str, escapes: Sequence[str]) -> str | None:
    """Return `text` after each of the named escapes, or None if it cannot be written there.

    Docs store these names, so each must keep its meaning.
    """
    for name in escapes:
        kind, _, charset = name.partition(":")
        if kind == "markdown":
            text = MARKDOWN_MARK.sub(r"\\\g<0>", text)
        elif kind == "html":
            text = html.escape(text, quote=False)
        elif kind == "ascii-html":
            text = html.escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()
        elif kind == "srt":
            if SUBRIP_MARK.search(text):  # The format has no escapes.
                return None
        else:
            try:
                data = text.encode(charset)
            except UnicodeError:
                return None
            if kind == "quoted-printable":
                text = "".join(chr(b) if 32 <= b < 127 and b != 61 else f"={b:02X}" for b in data)
    return text
