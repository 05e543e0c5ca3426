"""How often a quotation's speaker is given, and given rightly, on LitBank."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from spacy_bpm import quotations, resolve
from spacy_bpm.lang.grammars import grammar_of

from ..scoring import print_table
from ..speech_labels import Labelled, litbank, parsed

# Each is True if it is right, False if it is wrong, and None if nothing was given.
Verdicts = Iterator[bool | None]


def report_quotations(nlp: Language, data: Path) -> None:
    """Print precision and recall on LitBank dev."""
    print_speakers(parsed(litbank(data, "dev"), nlp))


def print_speakers(texts: list[Labelled]) -> None:
    rows = []
    for name, judge in (("`mention`", _mentions), ("`speaker`", _names), ('"I", "you"', _pronouns)):
        verdicts = [verdict for text in texts for verdict in judge(text)]
        right, given = verdicts.count(True), len(verdicts) - verdicts.count(None)
        scores = (f"{100 * right / max(total, 1):.0f}" for total in (given, len(verdicts)))
        rows.append([name, len(verdicts), given, *scores])
    print_table("Speakers of quotations", ["", "Labelled", "Given", "Precision", "Recall"], rows)


def _matched(text: Labelled) -> Iterator[tuple[dict, str]]:
    """Yield the row that holds each labelled quotation's middle token, and the right speaker."""
    rows = quotations(text.doc)
    for span, who in text.speech:
        middle = span[len(span) // 2].idx
        yield next((row for row in rows if row["start"] <= middle < row["end"]), {}), who


def _mentions(text: Labelled) -> Verdicts:
    for row, who in _matched(text):
        mention = row.get("mention")
        span = mention and text.doc.char_span(mention["start"], mention["end"])
        yield text.entity.get(grammar_of(text.doc).head_of(span).i) == who if span else None


def _names(text: Labelled) -> Verdicts:
    for row, who in _matched(text):
        yield _is_name_of(text, row["speaker"], who) if row.get("speaker") else None


def _pronouns(text: Labelled) -> Verdicts:
    """Judge what resolved text makes of each labelled "I" and "you" inside speech."""
    new = {edit.start: edit.new for edit in resolve(text.doc, speakers=True).edits}
    for token in (token for span, _ in text.speech for token in span):
        if token.lower_ in ("i", "me", "you") and token.i in text.entity:
            name = new.get(token.idx)
            yield _is_name_of(text, name, text.entity[token.i]) if name else None


def _is_name_of(text: Labelled, name: str, entity: str) -> bool:
    """Say whether one labelled mention of the entity has the name's words, but for its owner's."""
    name = re.split(r"['’]s? ", name)[-1]
    own = (m for m in text.labels.mentions if m.speaker == entity)
    words = grammar_of(text.doc).name_words
    return any(words(name) <= words(text.labels.document.text[m.start : m.end]) for m in own)
