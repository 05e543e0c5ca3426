"""Texts whose quotations have speakers: LitBank's, and the model-written sample."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_bpm.formats import Document, to_docs
from spacy_bpm.hints.turns import Turn
from spacy_bpm.lang.grammars import grammar_of

from . import corpora


class Labels(NamedTuple):
    """A text, its mentions and its quotations, each in characters and with its entity."""

    document: Document
    mentions: list[Turn]
    speech: list[Turn]
    is_complete: bool = False  # Whether all that is quoted and has no label is surely no speech.


class Labelled:
    """A Doc, the entity of each token that heads a labelled mention, and the labelled speech."""

    def __init__(self, doc: Doc, labels: Labels) -> None:
        self.doc, self.labels = doc, labels
        self.speech = [(self._span(turn), turn.speaker) for turn in labels.speech]
        self.entity: dict[int, str] = {}
        grammar = grammar_of(doc)
        for mention in sorted(labels.mentions, key=lambda turn: turn.start - turn.end):
            span = self._span(mention)
            name = grammar.phrase_of(span, frozenset()).parts[0].head
            self.entity |= dict.fromkeys([grammar.head_of(span).i, name], mention.speaker)

    def _span(self, turn: Turn) -> Span:
        span = self.doc.char_span(turn.start, turn.end, alignment_mode="expand")
        assert span is not None
        return span

    def speaker_within(self, start: int, end: int) -> str | None:
        """Return the speaker of the first labelled quotation whose middle token is in here."""
        return next((who for s, who in self.speech if start <= (s.start + s.end) // 2 < end), None)

    def hearer_within(self, start: int, end: int) -> str | None:
        """Return the entity of the first "you", or "" if it has none. Without a "you", None."""
        for token in self.doc[start:end]:
            if (pronoun := grammar_of(self.doc).pronoun_of(token)) and pronoun.person == 2:
                return self.entity.get(token.i, "")
        return None


def parsed(labels: Iterable[Labels], nlp: Language) -> list[Labelled]:
    """Run the whole pipeline on the texts."""
    labels = list(labels)
    docs = nlp.get_pipe("bpm_coref").pipe(to_docs((own.document for own in labels), nlp))  # type: ignore[attr-defined]
    return list(map(Labelled, docs, labels))


def litbank(data: Path, split: str, *, paragraphs: bool = False) -> Iterator[Labels]:
    """Read a split, whose files have no paragraphs, or those books that can be given theirs."""
    for file in corpora.asset(data, f"litbank/splits/{split}.ids").read_text("utf-8").split():
        name = Path(file).stem
        if paragraphs and name.split("_")[0] not in corpora.WHOLE_BOOKS:
            continue
        lines = corpora.asset(data, f"litbank/quotations/tsv/{name}.txt").read_text("utf-8")
        sentences = [line.split() for line in lines.splitlines()]
        words = [word for sentence in sentences for word in sentence]
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        tokens = [(start, start + len(word)) for start, word in zip(starts, words, strict=False)]
        firsts = [0, *accumulate(map(len, sentences))]
        places = [tokens[first:] for first in firsts]
        mentions = _spans(corpora.asset(data, f"litbank/coref/tsv/{name}.ann"), places)
        speech = _spans(corpora.asset(data, f"litbank/quotations/tsv/{name}.ann"), places)
        text = " ".join(words)
        if paragraphs:
            book = corpora.asset(data, f"litbank/original/{name.removesuffix('_brat')}.txt")
            text = _with_paragraphs(words, book.read_text("utf-8"))
        yield Labels(Document(name, text, tokens=tokens), mentions, speech)


def _spans(path: Path, places: list[list[tuple[int, int]]]) -> list[Turn]:
    """Read the mentions or the quotations of a file. `places` has each sentence's tokens."""
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    entities = {row[1]: row[2] for row in rows if row[0] in ("COREF", "ATTRIB")}
    spans = []
    for row in rows:
        if row[0] in ("MENTION", "QUOTE"):
            first_sentence, first, last_sentence, last = map(int, row[2:6])
            start, end = places[first_sentence][first][0], places[last_sentence][last][1]
            spans.append(Turn(start, end, entities.get(row[1], row[1])))
    return sorted(spans)


def _with_paragraphs(words: list[str], book: str) -> str:
    """Join the words, with a line break wherever the book has a blank line."""
    blocks = ["".join(block.split()) for block in re.split(r"\n\s*\n", book)]
    solid = "".join(blocks)
    seams = {solid[max(i - 12, 0) : i + 12] for i in accumulate(map(len, blocks))}
    solid, ends = "".join(words), accumulate(map(len, words))
    gaps = ("\n" if solid[max(i - 12, 0) : i + 12] in seams else " " for i in ends)
    return "".join(map(str.__add__, words, gaps)).rstrip()


def sample() -> Iterator[Labels]:
    """Read the sample, in which a quotation is marked like a mention of its speaker."""
    for document in corpora.marked_texts(corpora.SAMPLE / "quotations.txt"):
        marked = [Turn(m.start, m.end, str(n)) for n, c in enumerate(document.chains) for m in c]
        speech = sorted(turn for turn in marked if document.text[turn.start] in "\"“'‘")
        mentions = [turn for turn in marked if turn not in speech]
        yield Labels(Document(document.id, document.text), mentions, speech, is_complete=True)
