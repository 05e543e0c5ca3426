"""Run a pipeline on texts of any length and layout: parse in pieces, resolve across them."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import BpmError
from ..hints.turns import Turn
from ..spans.keys import SPEAKERS_KEY
from ..util.arrays import Bools, Ints
from .format_table import check_document_format
from .layout import Layout
from .pieces import cut_into_pieces, in_batches, join, run_pipes, tokenize, without_tensor
from .prose import read
from .prose_view import FOREIGN_KEY
from .speaker_turns import finish_turns, mark_turns

FACTORY = "bpm_coref"
MAX_LENGTH = 10_000_000
MAX_LENGTH_WITH_MARKUP = 60_000_000  # A mail holds its attachments.
FOREIGN_WARNING = (
    "The text does not look like the pipeline's language ({}), so nothing in it is rewritten. "
    "Use a pipeline for its language, with the weights xx_context."
)

Progress = Callable[[float], None]  # Is told the share of the work that is done.


class Passage(NamedTuple):
    """A text with what the user knows about it."""

    text: str
    speakers: Sequence[tuple[int, int, str]] = ()
    hints: Mapping[str, Any] | None = None
    format: str = "text"


class Processed(NamedTuple):
    """A text's Doc, and the Doc that the coreference pipe read: that of the layout's text."""

    doc: Doc
    parsed: Doc
    layout: Layout | None  # None where the pipe read the text as it stands.

    @property
    def warning(self) -> str | None:
        """What the user should be told about the text."""
        foreign = self.parsed.spans.get(FOREIGN_KEY, ())
        is_foreign = any(len(span) == len(self.parsed) for span in foreign)
        doubt = self.layout.warning if self.layout else None
        return FOREIGN_WARNING.format(self.doc.lang_) if is_foreign else doubt


def process(
    nlp: Language,
    text: str,
    *,
    format: str = "text",
    speakers: Sequence[tuple[int, int, str]] | None = None,
    hints: Mapping[str, Any] | None = None,
) -> Doc:
    """Run a pipeline on a document of up to ten million characters, and return one Doc.

    The Doc's text is `text`, markup included. The pipeline reads only the prose, in pieces, and
    without hard wraps, doubled spaces or curly quotes. A text that does not look like the
    pipeline's language gets a warning, and `resolve` leaves it as it is.

    nlp: A pipeline with `bpm_coref`.
    format: "text", "markdown", "html", "transcript", "vtt", "srt" or "email".
    speakers: One `(start, end, name)` for each turn, in characters of `text`. They take the
        place of the speakers that the document names.
    hints: The Doc's `bpm_hints`.
    """
    [processed] = process_passages(nlp, [Passage(text, list(speakers or ()), hints, format)])
    if warning := processed.warning:
        warnings.warn(warning, stacklevel=2)
    return processed.doc


def process_passages(
    nlp: Language, passages: Sequence[Passage], on_progress: Progress | None = None
) -> list[Processed]:
    """Do what `process` does for several texts, of which short ones share a batch."""
    names = nlp.pipe_names
    position = coref_position(nlp)
    for passage in passages:
        check_passage(passage)
    layouts = [
        Layout(p.text, read(p.text, p.format), list(map(Turn._make, p.speakers))) for p in passages
    ]
    for layout in layouts:
        check_length(layout.text, MAX_LENGTH)
    parsed = parse(nlp, names[:position], layouts, on_progress)
    for doc, passage in zip(parsed, passages, strict=True):
        if passage.hints is not None:
            doc._.bpm_hints = passage.hints
    docs = run_pipes(nlp, names[position + 1 :], link(nlp, parsed, layouts))
    return list(map(Processed, docs, parsed, layouts))


def link(nlp: Language, parsed: list[Doc], layouts: list[Layout]) -> list[Doc]:
    """Run the coreference pipe on the Docs of the layouts' texts, and return the originals'."""
    name = nlp.pipe_names[coref_position(nlp)]
    speakers_key = nlp.get_pipe_config(name).get("speakers_key") or SPEAKERS_KEY
    for doc, layout in zip(parsed, layouts, strict=True):
        mark_turns(doc, layout.turns, speakers_key)
    restored = []
    for doc, layout in zip(run_pipes(nlp, [name], parsed), layouts, strict=True):
        if layout.turns:
            finish_turns(doc, speakers_key)
        restored.append(layout.restore(doc))
    return restored


def coref_position(nlp: Language) -> int:
    for position, name in enumerate(nlp.pipe_names):
        if nlp.get_pipe_meta(name).factory == FACTORY:
            return position
    raise BpmError(f'The pipeline has no active {FACTORY}: call nlp.add_pipe("{FACTORY}") first.')


def check_passage(passage: Passage) -> None:
    text = passage.text
    check_document_format(passage.format)
    if not isinstance(text, str):
        raise BpmError(f"The text must be a string, not {type(text).__name__}.")
    check_length(text, MAX_LENGTH if passage.format == "text" else MAX_LENGTH_WITH_MARKUP)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise BpmError(
            f"The text has half of a surrogate pair at character {error.start}. "
            "Remove it, or restore the character that was cut in two."
        ) from None
    previous_end = 0
    for turn in passage.speakers:
        if not is_turn(turn):
            raise BpmError(f"The turn {turn!r} is not (start, end, name), as in (0, 18, 'Ana').")
        start, end, name = turn
        if not previous_end <= start <= end <= len(text):
            raise BpmError(
                f"The turn {(start, end, name)} overlaps the one before or leaves the text. "
                "Give the turns in order, as (start, end, name) in characters."
            )
        previous_end = end


def check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        raise BpmError(
            f"The text has {len(text):,} characters, and the limit is {limit:,}. "
            "Split it into several documents."
        )


def is_turn(turn: Any) -> bool:
    try:
        start, end, _ = turn
    except (TypeError, ValueError):
        return False
    return isinstance(start, Integral) and isinstance(end, Integral)


def parse(
    nlp: Language, names: list[str], layouts: list[Layout], on_progress: Progress | None
) -> list[Doc]:
    """Return a Doc for each layout's text, on whose pieces the pipes `names` have run."""
    pieces = [list(cut_into_pieces(layout.text)) for layout in layouts]
    tokenized = (
        doc
        for text_pieces, layout in zip(pieces, layouts, strict=True)
        for doc in tokenize_pieces(nlp, text_pieces, layout.sentence_starts())
    )
    total = sum(map(len, pieces))
    parsed: list[Doc] = []
    for batch in in_batches(tokenized):
        parsed += map(without_tensor, run_pipes(nlp, names, batch))
        if on_progress:
            on_progress(len(parsed) / total)
    remaining = iter(parsed)
    return [join(list(islice(remaining, len(text_pieces)))) for text_pieces in pieces]


def tokenize_pieces(nlp: Language, pieces: list[str], sentence_starts: Ints) -> Iterator[Doc]:
    """Yield each piece's Doc, with sentences that begin at these characters of the whole."""
    offset = 0
    for piece in pieces:
        doc = tokenize(nlp, piece)
        first, stop = sentence_starts.searchsorted([offset, offset + len(piece)])
        if first < stop:
            token_starts = doc.to_array("IDX").astype(np.int64) + offset
            mark_sentence_starts(doc, np.isin(token_starts, sentence_starts[first:stop]))
        offset += len(piece)
        yield doc


def mark_sentence_starts(doc: Doc, is_start: Bools) -> None:
    # Setting `token.is_sent_start` scans the whole Doc each time.
    column: Any = np.where(is_start, np.uint64(1), doc.to_array("SENT_START"))
    doc.from_array(["SENT_START"], column)
