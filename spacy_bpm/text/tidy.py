"""Give the parser a text without layout, and carry its annotations back to the original.

A line break, a second space or a curly quote changes the parse, and with it the chains.
"""

import re

import numpy as np
from numpy.typing import ArrayLike, NDArray
from spacy.parts_of_speech import SPACE
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.store import StoredChain, last_run, read_chains, write_chains

PARAGRAPH_BREAK = "\n\n"
TOKEN_COLUMNS = ["HEAD", "DEP", "TAG", "POS", "MORPH", "LEMMA", "NORM"]
ENTITY_COLUMNS = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
INSIDE_ENTITY, OUTSIDE_ENTITY = 1, 2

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

        self.text = LAYOUT.sub(replace, original).translate(STRAIGHT_QUOTES)
        self.tidy_anchors = np.array(tidy_anchors)
        self.original_anchors = np.array(original_anchors)

    def to_original(self, positions: ArrayLike) -> NDArray[np.int64]:
        """Where these characters of the tidy text stand in the original."""
        return shifted(positions, self.tidy_anchors, self.original_anchors)

    def to_tidy(self, positions: ArrayLike) -> NDArray[np.int64]:
        """Where these characters of the original, none of them whitespace, stand now."""
        return shifted(positions, self.original_anchors, self.tidy_anchors)

    def restore(self, parsed: Doc) -> Doc:
        """A Doc of the original text with the annotations of `parsed`, a Doc of the tidy one."""
        if self.text == self.original:
            return parsed
        starts, lengths = parsed.to_array(["IDX", "LENGTH"]).astype(np.int64).T
        words, spaces, places = split_at(
            self.original,
            self.to_original(starts).tolist(),
            (self.to_original(starts + lengths - 1) + 1).tolist(),
        )
        doc = Doc(parsed.vocab, words=words, spaces=spaces)
        doc.cats = parsed.cats
        if places:
            copy_token_annotations(parsed, doc, np.array(places))
        copy_spans(parsed, doc, places)
        # Tuple keys belong to token and span extensions and hold offsets of the tidy text.
        doc.user_data.update(
            (key, value)
            for key, value in parsed.user_data.items()
            if not isinstance(key, tuple) or key[-1] is key[-2] is None
        )
        return doc


def replacement_of(run: re.Match[str]) -> str:
    """What stands for a run of whitespace in the tidy text."""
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


def shifted(
    positions: ArrayLike, old_anchors: NDArray[np.int64], new_anchors: NDArray[np.int64]
) -> NDArray[np.int64]:
    positions = np.asarray(positions, dtype=np.int64)
    anchor = np.searchsorted(old_anchors, positions, side="right") - 1
    return positions - old_anchors[anchor] + new_anchors[anchor]


def split_at(
    text: str, starts: list[int], ends: list[int]
) -> tuple[list[str], list[bool], list[int]]:
    """The words and spaces of `text`, and the index among them of each given token.

    What lies between the tokens becomes whitespace tokens, as in spaCy's tokenizer.
    """
    words: list[str] = []
    spaces: list[bool] = []
    places = []

    def add_gap(gap: str) -> None:
        if words and gap.startswith(" "):
            spaces[-1] = True
            gap = gap[1:]
        if gap:
            words.append(gap)
            spaces.append(False)

    position = 0
    for start, end in zip(starts, ends, strict=True):
        add_gap(text[position:start])
        places.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        position = end
    add_gap(text[position:])
    return words, spaces, places


def copy_token_annotations(parsed: Doc, doc: Doc, places: NDArray[np.int64]) -> None:
    """Annotate `doc`, whose tokens at `places` are those of `parsed` and the rest whitespace."""
    names: list[int | str] = [*TOKEN_COLUMNS, *ENTITY_COLUMNS]
    table = np.zeros((len(doc), len(names)), dtype=np.uint64)
    table[places] = parsed.to_array(names)
    column = dict(zip(names, table.T, strict=True))
    added = np.setdiff1d(np.arange(len(doc)), places)

    heads = column["HEAD"].view(np.int64)
    heads[places] = places[np.arange(len(places)) + heads[places]] - places
    heads[added] = np.where(added == 0, 1, -1)
    strings = doc.vocab.strings
    for name, value in ("DEP", strings.add("dep")), ("TAG", strings.add("_SP")), ("POS", SPACE):
        column[name][added] = value
    column["LEMMA"][added] = doc.to_array("ORTH")[added]

    if parsed.has_annotation("ENT_IOB"):
        column["ENT_IOB"][added] = OUTSIDE_ENTITY
        inner = added[added < len(doc) - 1]
        inner = inner[column["ENT_IOB"][inner + 1] == INSIDE_ENTITY]
        for name in ENTITY_COLUMNS:
            column[name][inner] = column[name][inner + 1]
    doc.from_array(names, table)  # type: ignore[arg-type]


def copy_spans(parsed: Doc, doc: Doc, places: list[int]) -> None:
    run = last_run(parsed)
    chains = read_chains(parsed, run.prefix)
    rewritten = {chain.key for chain in chains}
    for key, group in parsed.spans.items():
        if key not in rewritten:
            spans = [moved(span, doc, places) for span in group]
            doc.spans[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=spans)
    stored = (
        StoredChain(
            [places[start] for start in chain.starts],
            [places[end - 1] + 1 for end in chain.ends],
            chain.antecedents,
            chain.confidences,
            chain.speaker,
        )
        for chain in chains
    )
    write_chains(doc, stored, *run)


def moved(span: Span, doc: Doc, places: list[int]) -> Span:
    if len(span):
        start, end = places[span.start], places[span.end - 1] + 1
    else:
        start = end = places[span.start - 1] + 1 if span.start else 0
    return Span(doc, start, end, label=span.label, kb_id=span.kb_id, span_id=span.id)
