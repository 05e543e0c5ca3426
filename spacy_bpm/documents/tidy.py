"""Give the parser a text without layout, and carry its annotations back to the original.

A line break, a second space or a curly quote changes the parse, and with it the chains.
"""

import re

import numpy as np
from numpy.typing import ArrayLike
from spacy.tokens import Doc

from ..util.arrays import Ints
from .transfer import spread_over

PARAGRAPH_BREAK = "\n\n"

STRAIGHT_QUOTES = str.maketrans("“”„‟‘’‚‛", "\"\"\"\"''''")
LAYOUT = re.compile(r"\s{2,}|[^\S ]|^ | \Z")
LINE_BREAK = re.compile(r"\r{0,2}\n|[\r\v\f\x85\u2028]")
# Wrapping also breaks lines where there was no space: after a hyphen, and beside a dash.
TIGHT_DASH_BEFORE = re.compile(r"(?:\w-|[^\s-](?:--|[–—]))\Z")
TIGHT_DASH_AFTER = re.compile(r"(?:--|[–—])[^\s-]")


class TidyText:
    """`text` is `original` with straight quotes, single spaces and bare paragraph breaks."""

    def __init__(self, original: str) -> None:
        self.original = original
        # From each anchor up to the next, the two texts agree character by character.
        tidy_anchors, original_anchors = [0], [0]

        def replace(run: re.Match[str]) -> str:
            replacement = replacement_of(run)
            start = run.start() - original_anchors[-1] + tidy_anchors[-1]
            # A replacement's last character stands for the run's last.
            overlap = 1 if replacement else 0
            tidy_anchors.append(start + len(replacement) - overlap)
            original_anchors.append(run.end() - overlap)
            return replacement

        self.with_own_quotes = LAYOUT.sub(replace, original)
        self.text = self.with_own_quotes.translate(STRAIGHT_QUOTES)
        self.tidy_anchors = np.array(tidy_anchors)
        self.original_anchors = np.array(original_anchors)

    def to_original(self, positions: ArrayLike) -> Ints:
        """Return where these characters of the tidy text stand in the original."""
        return shifted(positions, self.tidy_anchors, self.original_anchors)

    def to_tidy(self, positions: ArrayLike) -> Ints:
        """Return where these characters of the original, none of them whitespace, stand now."""
        return shifted(positions, self.original_anchors, self.tidy_anchors)

    def restore(self, parsed: Doc) -> Doc:
        """Return a Doc of the original with the annotations of `parsed`, the tidy text's Doc."""
        if self.text == self.original:
            return parsed
        return spread_over(parsed, self.original, *self.token_bounds(parsed))[0]

    def token_bounds(self, parsed: Doc) -> tuple[Ints, Ints]:
        """Return where each token of `parsed` starts and ends in the original."""
        starts, lengths = parsed.to_array(["IDX", "LENGTH"]).astype(np.int64).T
        return self.to_original(starts), self.to_original(starts + lengths - 1) + 1


def replacement_of(run: re.Match[str]) -> str:
    """Return what stands for a run of whitespace in the tidy text."""
    text, start, end = run.string, run.start(), run.end()
    if start == 0 or end == len(text):
        return ""
    line_breaks = len(LINE_BREAK.findall(run[0]))
    if line_breaks > 1 or "\u2029" in run[0]:
        return PARAGRAPH_BREAK
    if line_breaks and (
        TIGHT_DASH_BEFORE.search(text, max(start - 3, 0), start)
        or TIGHT_DASH_AFTER.match(text, end)
    ):
        return ""
    return " "


def shifted(positions: ArrayLike, old_anchors: Ints, new_anchors: Ints) -> Ints:
    positions = np.asarray(positions, dtype=np.int64)
    anchor = np.searchsorted(old_anchors, positions, side="right") - 1
    return positions - old_anchors[anchor] + new_anchors[anchor]
