"""Where quotation marks open and close, in the habits of any language."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..util.arrays import Ints

# In tokens. A mark that is never closed must not swallow the text.
LONGEST_UNCLOSED = 300
LONGEST_QUOTATION = 3000
# The marks that close each opening mark.
CLOSERS = {
    '"': ('"', "”"),
    "“": ("”", '"', "''"),
    "„": ("“", "”", '"'),
    "”": ("”",),
    "``": ("''", '"'),
    "«": ("»",),
    "»": ("«", "»"),
    "'": ("'", "’"),
    "‘": ("’", "'"),
    "‚": ("‘", "’"),
    "‹": ("›",),
    "›": ("‹",),
    "「": ("」",),
    "『": ("』",),
}
_SINGLE = frozenset("'‘’‚")
_MARK = re.compile("``|''|[\"“”„«»'‘’‚‹›「」『』]")
_BEFORE_OPENING = "([—–-:"
_AFTER_CLOSING = ".,;:!?)]—–-…"
_SENTENCE_ENDS = tuple(".!?…。！？")


class Quoted(NamedTuple):
    """A stretch in quotation marks, with the marks. A token may hold a mark and more."""

    start: int
    end: int
    start_char: int
    end_char: int
    is_closed: bool = True


class _Mark(NamedTuple):
    text: str
    i: int
    offset: int
    side: int  # By the spaces around it: 1 if it opens, -1 if it closes, and 0 if they do not say.
    before: str  # The last character before it that is no space.


def paragraph_numbers(doc: Doc) -> Ints:
    """Return each token's paragraph. Unless lines are wrapped, one line break may end it."""
    spaces = (doc[i] for i in doc.to_array("IS_SPACE").nonzero()[0].tolist())
    breaks = [token for token in spaces if "\n" in token.text and 0 < token.i < len(doc) - 1]
    is_wrapped = 5 * sum(token.nbor().is_lower for token in breaks) > len(breaks)
    opens = np.zeros(len(doc), dtype=np.intp)
    for token in breaks:
        last = token.nbor(-1)
        is_whole = not (is_wrapped or last.text in ",;" or token.nbor().is_lower)
        opens[token.i] = token.text.count("\n") > 1 or (is_whole and last.is_punct)
    return opens.cumsum()


def _marks(doc: Doc) -> list[_Mark]:
    text, marks = doc.text, []
    found = list(_MARK.finditer(text))
    places = doc.to_array("IDX").astype(np.intp).searchsorted([m.start() for m in found], "right")
    for match, i in zip(found, (places - 1).tolist(), strict=True):
        start, end = match.span()
        if match[0] in _SINGLE and any(map(str.isalnum, doc[i].text)):
            continue
        left, right = text[max(start - 4, 0) : start], text[end : end + 4]
        outer_left, outer_right = _MARK.sub("", left)[-1:], _MARK.sub("", right)[:1]
        is_free_left = not outer_left.strip() or outer_left in _BEFORE_OPENING
        is_free_right = not outer_right.strip() or outer_right in _AFTER_CLOSING
        side, before = is_free_left - is_free_right, left.rstrip()[-1:]
        if match[0] in _SINGLE and not (is_free_left or is_free_right):
            continue
        if not side and match[0] in "\"'":  # Tokenized text has spaces on both sides.
            side = _side_by_words(match[0], before, right.lstrip()[:1])
        marks.append(_Mark(match[0], i, start, side, before))
    # In "‘The boys’ bus is late,’" the first of two closing marks is an apostrophe.
    singles = [mark for mark in marks if mark.text in _SINGLE]
    apostrophes = {
        mark
        for mark, following in pairwise(singles)
        if mark.text in "'’" and mark.side < 1 and mark.before.isalpha()
        if following.text in "'’" and following.side < 1 and not following.before.isalnum()
    }
    return [mark for mark in marks if mark not in apostrophes]


def _side_by_words(mark: str, before: str, after: str) -> int:
    if before in (mark, ":"):
        return 1
    runs_on = before in ("?", "!") and after.islower()
    return -(runs_on or after == mark or (mark == "'" and before.isalpha()))


def find_quoted(doc: Doc) -> list[Quoted]:
    """Return all that is quoted, in text order, and an outer quotation before those inside it.

    Speech that opens again at each paragraph, and closes only at the last, is one quotation.
    """
    marks = _marks(doc)
    if not marks:
        return []
    paragraph = paragraph_numbers(doc)
    found: list[Quoted] = []
    opened: list[_Mark] = []
    resumed = 0  # The token at which the outermost quotation last opened.

    def give_up(limit: int) -> None:
        """End the open quotation with its paragraph. A single mark was an apostrophe."""
        first = opened[0]
        opened.clear()
        if first.text not in _SINGLE:
            end = int(paragraph.searchsorted(paragraph[resumed], "right"))
            span = doc[first.i : max(min(end, limit, resumed + LONGEST_UNCLOSED), first.i + 1)]
            found.append(Quoted(span.start, span.end, first.offset, span.end_char, False))

    for mark in marks:
        closed = [depth for depth, opener in enumerate(opened) if _closes(mark, opener)]
        if opened:
            passed = paragraph[mark.i] - paragraph[resumed]
            is_first = paragraph[mark.i] != paragraph[max(mark.i - 2, 0)]
            is_repeated = mark.text == opened[0].text
            if is_repeated and passed == 1 and is_first and mark.side >= 0:
                resumed = mark.i
                continue
            surely_closes = bool(closed) and (mark.side < 0 or mark.text not in CLOSERS)
            may_run_on = surely_closes and passed < 4 and opened[0].text not in _SINGLE
            if (passed and not may_run_on) or mark.i - resumed > LONGEST_QUOTATION:
                give_up(mark.i)
                closed = []
            elif is_repeated and not closed and mark.before.endswith(_SENTENCE_ENDS):
                resumed = mark.i  # The text has lost its paragraphs.
                continue
        if closed:
            first = opened[closed[-1]]
            del opened[closed[-1] :]
            found.append(Quoted(first.i, mark.i + 1, first.offset, mark.offset + len(mark.text)))
        elif mark.text in CLOSERS and mark.side >= (mark.text in "”»›"):
            resumed = resumed if opened else mark.i
            opened.append(mark)
    if opened:
        give_up(len(doc))
    return sorted(found, key=lambda quoted: quoted.start_char)


def _closes(mark: _Mark, opener: _Mark) -> bool:
    return mark.text in CLOSERS[opener.text] and (mark.side < 1 or mark.text not in CLOSERS)


def outermost(found: list[Quoted]) -> list[Quoted]:
    """Return those of `find_quoted` that lie inside no other."""
    outer: list[Quoted] = []
    for quoted in found:
        if not outer or quoted.start_char >= outer[-1].end_char:
            outer.append(quoted)
    return outer


def quotation_numbers(doc: Doc) -> list[int]:
    """Return, for each token, the number from 1 of the innermost quotation that holds it, or 0."""
    numbers = np.zeros(len(doc), dtype=np.intp)
    for number, quoted in enumerate(find_quoted(doc), 1):
        numbers[quoted.start : quoted.end] = number
    return numbers.tolist()
