"""What a reader says of a document: what is prose, where blocks end, and who speaks."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..util.arrays import Bools, Ints
from .format_table import FORMATS, code_at
from .tidy import PARAGRAPH_BREAK

ADDRESS = re.compile(
    r"""(?:\b[a-z]{2,8}://|\bwww\.)[^\s<>"]*[\w/=#]"""
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
)

LINE_END = re.compile(r"\r\n|\r|\n|\Z")


class Voice(NamedTuple):
    """Who speaks from a place in the prose on, and to whom. An empty name is someone unknown."""

    start: int
    speaker: str
    addressee: str | None  # None leaves it to the order of the turns.


class Prose:
    """The prose of `source`, which a reader adds in order. What it leaves out is markup.

    One Prose may be read from the `text` of another, as a web page is from the body of a mail.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.length = 0
        self.voices: list[Voice] = []
        self.locked: list[tuple[int, int]] = []  # Stretches that must not be rewritten.
        self.code: list[tuple[int, int]] = []  # Stretches that are no mentions either.
        self.code_words: dict[str, str] = {}  # The code that each stand-in replaces.
        self.echoes: list[tuple[int, int, int]] = []  # A word's bounds, and where it is repeated.
        self.doubts: list[str] = []  # What the reader left alone, and why, for the user.
        self._stand_ins: dict[str, str] = {}
        self._parts: list[str] = []
        self._stretches: list[tuple[int, int, int, int]] = []

    def add(self, start: int, end: int, words: str | None = None) -> None:
        """Add a stretch that reads as `words`, such as "&" for "&amp;", or else as it stands."""
        words = self.source[start:end] if words is None else words
        self._stretches.append((self.length, len(words), start, end))
        self.separate(words)

    def add_words(self, start: int, end: int) -> None:
        """Add a stretch of running text, in which addresses are code and line breaks spaces."""
        words = self.source[start:end].replace("\n", " ").replace("\r", " ")
        done = 0
        if "@" in words or "://" in words or "www." in words:
            for address in ADDRESS.finditer(words):
                self.add(start + done, start + address.start(), words[done : address.start()])
                self.add_code(start + address.start(), start + address.end(), address[0])
                done = address.end()
        self.add(start + done, end, words[done:])

    def add_code(self, start: int, end: int, code: str) -> None:
        """Add code that is part of a sentence. The parser gets a name in its place."""
        stand_in = self._stand_ins.setdefault(code, f"X{len(self._stand_ins) + 1}")
        self.code_words[stand_in] = code
        self.code.append((start, end))
        self.locked.append((start, end))
        self.add(start, end, stand_in)

    def separate(self, gap: str = " ") -> None:
        """Put a gap that the source shows in another way, as by a tag, into the prose."""
        self._parts.append(gap)
        self.length += len(gap)

    def end_block(self) -> None:
        """End a paragraph, heading, list item or cell, and with it the sentence."""
        if self._parts and self._parts[-1] != PARAGRAPH_BREAK:
            self.separate(PARAGRAPH_BREAK)

    def speak(self, speaker: str, addressee: str | None = None) -> None:
        """Begin a turn, which lasts until the next."""
        self.end_block()
        name = "".join(filter(str.isprintable, speaker))
        self.voices.append(Voice(self.length, name, addressee))

    @cached_property
    def text(self) -> str:
        """The prose. Ask for it only once the reader has finished."""
        return "".join(self._parts)

    @cached_property
    def _table(self) -> Ints:
        """The stretches as columns, after an empty one that serves positions before the first."""
        return np.array([(0, 0, 0, 0), *self._stretches], dtype=np.int64).T

    def source_bounds(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Bools]:
        """Return where stretches of the prose lie in the source, and which hold markup there."""
        own, lengths, source_starts, source_ends = self._table
        first, last = (own.searchsorted(at, side="right") - 1 for at in (starts, ends - 1))
        gaps = np.cumsum(source_starts != np.roll(source_ends, 1))
        new_starts = np.minimum(source_starts[first] + starts - own[first], source_ends[first])
        new_ends = np.minimum(source_starts[last] + ends - own[last], source_ends[last])
        new_ends = np.where(ends - own[last] >= lengths[last], source_ends[last], new_ends)
        return new_starts, new_ends, gaps[first] != gaps[last]

    def positions(self, source_positions: Ints) -> Ints:
        """Return how much of the prose lies before each of these places in the source."""
        own, lengths, source_starts, source_ends = self._table
        i = source_starts.searchsorted(source_positions, side="right") - 1
        inside = np.minimum(source_positions - source_starts[i], lengths[i])
        return own[i] + np.where(source_positions >= source_ends[i], lengths[i], inside)


class Reading(NamedTuple):
    """What a reader returns."""

    layers: list[Prose]  # The first reads the document, and each other the text of the one before.
    escapes: tuple[str, ...] = ()  # How to write new words; see `prose_view.escape`.
    other_escapes: Sequence[tuple[int, int, tuple[str, ...]]] = ()  # For stretches that differ.


class TextLine(NamedTuple):
    """A line without its line break."""

    start: int
    end: int
    text: str


def overlaps(starts: Ints, ends: Ints, stretches: list[tuple[int, int]]) -> Bools:
    """Return which of the ranges share a character with any of the stretches."""
    lows, highs = np.sort(np.array(stretches, dtype=np.int64).reshape(-1, 2), axis=0).T
    return lows.searchsorted(ends) > highs.searchsorted(starts, side="right")


def lines_of(text: str) -> Iterator[TextLine]:
    """Yield the lines of a text, which may begin with a byte-order mark."""
    start = int(text.startswith("\ufeff"))
    for end in LINE_END.finditer(text):
        yield TextLine(start, end.start(), text[start : end.start()])
        start = end.end()


def read(text: str, format: str) -> Reading:
    """Return what the format's reader makes of a document."""
    return code_at(FORMATS[format].reader)(text)


def read_text(text: str) -> Reading:
    """Plain text is all prose, and so needs no layer."""
    return Reading([])
