"""Let a pipeline read a stored document as it read the text that the labels were made from.

`process` tidies a text, hides its markup and code, and starts a sentence at each block and turn.
Other input would give other chains, so what a file cannot show of that goes into one field:

    format  The format of a text that still has its markup.
    code    For prose that has lost its markup, the offsets of its code.
    turns   The turns that the pipe saw, unknown speakers and addressees included.
    length  The length of the text that `code` and `turns` were noted for.

Even an empty field says that the document's tokens are a tokenizer's, and not gold ones.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..documents.format_table import DOCUMENT_FORMATS
from ..documents.layout import STAND_IN, Layout
from ..documents.long_text import Passage, Processed, check_passage
from ..documents.prose import Prose, Reading, read
from ..documents.tidy import STRAIGHT_QUOTES
from ..errors import BpmError
from ..hints.turns import Turn
from ..util.text import one_line
from .document import READING_KEY, Document, Offsets, move_mentions, trimmed


def note_on_source(passage: Passage, layout: Layout | None) -> dict[str, Any]:
    """Return the field's value for a file that holds the passage's whole text."""
    if passage.format != "text":
        return {"format": passage.format}
    return _note_on_turns(passage.text, layout)


def note_on_prose(prose: Doc, processed: Processed) -> dict[str, Any]:
    """Return the field's value for a file that holds only the prose of a processed text."""
    text, layout = prose.text, processed.layout
    note = _note_on_turns(text, layout)
    if not (layout and layout.layers):
        return note
    code = []
    words = ((token for token in doc if not token.is_space) for doc in (prose, processed.parsed))
    for word, seen in zip(*words, strict=False):
        found = list(STAND_IN.finditer(seen.text))
        if found and word.text.translate(STRAIGHT_QUOTES) != seen.text:
            after = len(seen) - found[-1].end()
            code.append([word.idx + found[0].start(), word.idx + len(word) - after])
    return note | {"code": code, "length": len(text)}


def _note_on_turns(text: str, layout: Layout | None) -> dict[str, Any]:
    turns = [list(turn) for turn in layout.turns] if layout else []
    return {"turns": turns, "length": len(text)} if turns else {}


def fields_with_note(document: Document) -> dict[str, Any]:
    """Return the fields that a document must have once a tokenizer has given it tokens."""
    if document.tokens is not None or READING_KEY in document.fields:
        return document.fields
    layout = layout_of(document) if document.turns else None
    return document.fields | {READING_KEY: _note_on_turns(document.text, layout)}


def format_of(document: Document) -> str:
    """Return the format of the document's text."""
    return _note_of(document).get("format", "text")


def has_markup_or_code(document: Document) -> bool:
    """Say whether the text has stretches that a pipeline does not get to see."""
    return format_of(document) != "text" or bool(_note_of(document).get("code"))


def layout_of(document: Document) -> Layout | None:
    """Return the way to the text that a pipeline is to read, or None to give it gold tokens."""
    if document.tokens is not None and READING_KEY not in document.fields:
        return None
    text, note, format = document.text, _note_of(document), format_of(document)
    turns = document.turns if format == "text" else []  # A reader finds its own.
    try:
        check_passage(Passage(text, turns, format=format))
    except BpmError:  # A corpus may have longer texts than `process` takes, or turns that overlap.
        return None
    fits = note.get("length") == len(text)
    if "code" in note:
        layout = Layout(text, _with_code(text, note["code"] if fits else []), turns)
    else:
        layout = Layout(text, read(text, format), turns)
    noted = [Turn(*turn) for turn in note.get("turns", ())]
    is_inside = all(turn.end <= len(layout.text) for turn in noted)
    if noted and fits and is_inside and _speakers(noted) == _speakers(turns):
        layout.turns = noted
    return layout


def _with_code(text: str, code: Iterable[Offsets]) -> Reading:
    prose, done = Prose(text), 0
    for start, end in code:
        if done <= start < end <= len(text):
            prose.add(done, start)
            prose.add_code(start, end, text[start:end])
            done = end
    prose.add(done, len(text))
    return Reading([prose])


def _speakers(turns: Iterable[Turn]) -> set[str]:
    """Return the known speakers, as CoNLL spells them."""
    return {one_line(name, "_") for start, end, name in turns if name and start < end}


def _note_of(document: Document) -> dict[str, Any]:
    note = document.fields.get(READING_KEY) or {}
    if not (
        isinstance(note, dict)
        and note.get("format", "text") in DOCUMENT_FORMATS
        and _are_rows(note.get("code", []), [int, int])
        and _are_rows(note.get("turns", []), [int, int, str])
    ):
        raise BpmError(
            f'"{READING_KEY}" of {document.name} is damaged, or is from a newer spacy-bpm. '
            "Upgrade, or delete the field."
        )
    return note


def _are_rows(rows: Any, types: list[type]) -> bool:
    return isinstance(rows, list) and all(
        isinstance(row, list) and list(map(type, row)) == types and 0 <= row[0] <= row[1]
        for row in rows
    )


def as_read(document: Document, layout: Layout) -> Document:
    """Return the document's labels on the text that a pipeline reads. Markup has no mentions."""

    def move(bounds: Offsets) -> Offsets:
        places = np.array(bounds)
        for layer in layout.layers:
            places = layer.positions(places)
        start, end = trimmed(layout.tidy.original, *places.tolist())
        first, last = layout.tidy.to_tidy([start, end - 1]).tolist()
        return (first, last + 1) if start < end else (0, 0)

    labelled = replace(document)
    move_mentions(labelled, move)
    chains = ([mention for mention in chain if mention.end] for chain in labelled.chains)
    return Document(
        document.id,
        layout.text,
        list(filter(None, chains)),
        [turn for turn in layout.turns if turn.speaker and turn.start < turn.end],
        part=document.part,
        partial=document.partial,
        antecedents=labelled.antecedents,
        plurals=labelled.plurals,
    )
