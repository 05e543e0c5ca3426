"""Run a pipeline on texts of any length and layout: parse in pieces, resolve across them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import BpmError
from ..spans.keys import SPEAKERS_KEY
from .pieces import cut_into_pieces, join, tokenize
from .tidy import TidyText

__all__ = ["MAX_LENGTH", "process_long_text"]

FACTORY = "bpm_coref"
MAX_LENGTH = 10_000_000
BATCH_TOKENS = 4_000

Turn = tuple[int, int, str]
Progress = Callable[[float], None]  # Is told the share of the work that is done.


class Passage(NamedTuple):
    """A text with what the user knows about it."""

    text: str
    speakers: Sequence[Turn] = ()
    hints: Mapping[str, Any] | None = None


def process_long_text(
    nlp: Language,
    text: str,
    *,
    speakers: Sequence[Turn] = (),
    hints: Mapping[str, Any] | None = None,
) -> Doc:
    """Like `nlp(text)`, for texts of up to ten million characters, whatever their layout.

    The pipes before `bpm_coref` read the text in pieces, without hard wraps, doubled spaces or
    curly quotes. The result is one Doc whose text is `text`.

    speakers: one `(start, end, name)` a turn, in characters of `text`.
    hints: the Doc's `bpm_hints`.
    """
    [doc] = process_passages(nlp, [Passage(text, speakers, hints)])
    return doc


def process_passages(
    nlp: Language, passages: Sequence[Passage], on_progress: Progress | None = None
) -> list[Doc]:
    """`process_long_text` for several texts, of which short ones share a batch."""
    names = nlp.pipe_names
    position = coref_position(nlp)
    speakers_key = nlp.get_pipe_config(names[position]).get("speakers_key", SPEAKERS_KEY)
    for passage in passages:
        check_passage(passage)
    texts = [TidyText(passage.text) for passage in passages]
    turns = [tidy_turns(tidy, p.speakers) for tidy, p in zip(texts, passages, strict=True)]

    docs = parse(nlp, names[:position], [tidy.text for tidy in texts], turns, on_progress)
    for doc, passage, doc_turns in zip(docs, passages, turns, strict=True):
        if doc_turns:
            doc.spans[speakers_key or SPEAKERS_KEY] = turn_spans(doc, doc_turns)
        if passage.hints is not None:
            doc._.bpm_hints = passage.hints
    docs = run_pipes(nlp, [names[position]], docs)
    docs = [tidy.restore(doc) for tidy, doc in zip(texts, docs, strict=True)]
    return run_pipes(nlp, names[position + 1 :], docs)


def coref_position(nlp: Language) -> int:
    for position, name in enumerate(nlp.pipe_names):
        if nlp.get_pipe_meta(name).factory == FACTORY:
            return position
    raise BpmError(f'The pipeline has no active {FACTORY}: call nlp.add_pipe("{FACTORY}") first.')


def check_passage(passage: Passage) -> None:
    text = passage.text
    if not isinstance(text, str):
        raise BpmError(f"The text must be a string, not {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        raise BpmError(
            f"The text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Split it into several documents."
        )
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise BpmError(
            f"The text has half of a surrogate pair at character {error.start}. "
            "Remove it, or restore the character that was cut in two."
        ) from None
    previous_end = 0
    for start, end, name in passage.speakers:
        if not previous_end <= start <= end <= len(text):
            raise BpmError(
                f"The turn {(start, end, name)} overlaps the one before or leaves the text. "
                "Give the turns in order, as (start, end, name) in characters."
            )
        previous_end = end


def tidy_turns(tidy: TidyText, turns: Sequence[Turn]) -> list[Turn]:
    """The turns that are not blank, in characters of the tidy text."""
    moved = []
    for start, end, name in turns:
        said = tidy.original[start:end]
        if said.strip():
            first, last = tidy.to_tidy([end - len(said.lstrip()), start + len(said.rstrip()) - 1])
            moved.append((int(first), int(last) + 1, name))
    return moved


def turn_spans(doc: Doc, turns: list[Turn]) -> list[Span]:
    spans = [doc.char_span(start, end, name, alignment_mode="expand") for start, end, name in turns]
    return [span for span in spans if span is not None and span.label_]


def parse(
    nlp: Language,
    names: list[str],
    texts: list[str],
    turns: list[list[Turn]],
    on_progress: Progress | None,
) -> list[Doc]:
    """One Doc a text, on whose pieces the pipes `names` have run."""
    pieces = [list(cut_into_pieces(text)) for text in texts]
    tokenized = (
        doc
        for text_pieces, text_turns in zip(pieces, turns, strict=True)
        for doc in tokenize_pieces(nlp, text_pieces, text_turns)
    )
    total = sum(map(len, pieces))
    parsed: list[Doc] = []
    for batch in in_batches(tokenized):
        parsed += map(without_tensor, run_pipes(nlp, names, batch))
        if on_progress:
            on_progress(len(parsed) / total)
    remaining = iter(parsed)
    return [join(list(islice(remaining, len(text_pieces)))) for text_pieces in pieces]


def tokenize_pieces(nlp: Language, pieces: list[str], turns: list[Turn]) -> Iterator[Doc]:
    """Start a sentence at each turn, since turns often lack a full stop."""
    turn_starts = np.array([start for start, _, _ in turns], dtype=np.int64)
    for piece in pieces:
        doc = tokenize(nlp, piece)
        if turns:
            token_starts = doc.to_array("IDX").astype(np.int64)
            for index in np.flatnonzero(np.isin(token_starts, turn_starts)):
                doc[int(index)].is_sent_start = True
            turn_starts -= len(piece)
        yield doc


def in_batches(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """Batch by tokens, which is what the parser's memory grows with."""
    batch: list[Doc] = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if tokens >= BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def run_pipes(nlp: Language, names: list[str], docs: list[Doc]) -> list[Doc]:
    return list(nlp.pipe(docs, disable=[name for name in nlp.pipe_names if name not in names]))


def without_tensor(doc: Doc) -> Doc:
    """Drop the networks' hidden states, which are several times the size of the Doc."""
    doc.tensor = np.zeros((0,), dtype=np.float32)
    doc.user_data.pop(("._.", "trf_data", None, None), None)  # type: ignore[call-overload]
    return doc
