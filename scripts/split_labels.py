"""Which plurals of GUM and GAP have several antecedents, and whether found members are right."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from spacy_bpm.formats.spacy_docs import DOCUMENT_KEY
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import read_spans

from . import corpora
from .markup import read_cases

GAP_LABELS = Path(__file__).parent / "gap_plurals.tsv"

Members = list[set[int]]  # For each, the offsets of the words that name it.


class Labelled(NamedTuple):
    """A parsed Doc, and the members of its plurals by the offset of each one's first word."""

    doc: Doc
    members: dict[int, Members]
    first_mentions: set[int]  # the plurals with members that are the first of their chains
    is_complete: bool  # Every other plural is known to have no members.

    def at(self, offset: int) -> Members | None:
        """Return the members of the plural that starts here, or None where they are unknown."""
        return self.members.get(offset, [] if self.is_complete else None)


def are_the_members(found: Sequence[set[int]], members: Members) -> bool:
    """Say whether the entities that these words name are the labelled ones, each just once."""
    fits = np.array([[bool(words & member) for member in members] for words in found])
    return len(found) == len(members) and bool(fits.any(axis=0).all() & fits.any(axis=1).all())


def labelled_gap(docs: Sequence[Doc]) -> Iterator[Labelled]:
    """Yield those of GAP's Docs that have a row in scripts/gap_plurals.tsv."""
    labels: dict[str, dict[int, Members]] = {}
    for passage, offset, listed in read_cases(GAP_LABELS):
        members = [] if listed.strip() == "-" else listed.split("+")
        labels.setdefault(passage, {})[int(offset)] = [set(map(int, m.split())) for m in members]
    for doc in docs:
        if own := labels.get(doc.user_data[DOCUMENT_KEY]["id"]):
            yield Labelled(doc, own, {offset for offset in own if own[offset]}, False)


def labelled_sample(docs: Sequence[Doc]) -> Iterator[Labelled]:
    """Yield Docs with gold chains. A mention after a noun of its chain has no members."""
    for doc in docs:
        chains = [sorted(chain) for chain in read_spans(doc, DEFAULT_PREFIX)]
        named = [chain for chain in chains if chain[0].root.pos_ in ("NOUN", "PROPN")]
        yield Labelled(doc, {m.start_char: [] for chain in named for m in chain[1:]}, set(), False)


def labelled_gum(docs: Sequence[Doc], data: Path, split: str) -> Iterator[Labelled]:
    """Yield OntoGUM's Docs with the `SplitAnte` of GUM's own scheme."""
    documents = {document.id: document for document in corpora.gum(data, split, entities=True)}
    for doc in docs:
        document = documents[doc.user_data[DOCUMENT_KEY]["id"]]
        # The two texts may differ in their spaces, so offsets count the other characters.
        ours = np.flatnonzero([not character.isspace() for character in doc.text])
        theirs = np.flatnonzero([not character.isspace() for character in document.text])
        chain_of: dict[tuple[int, ...], tuple[Span, list[Span]]] = {}
        for chain in document.chains:
            offsets = ours[theirs.searchsorted([(m.start, m.end - 1) for m in chain])].tolist()
            spans = [
                doc.char_span(a, b + 1, alignment_mode="expand") or doc[:0] for a, b in offsets
            ]
            chain_of |= {
                (m.start, m.end): (own, spans) for m, own in zip(chain, spans, strict=True)
            }
        members: dict[int, Members] = {}
        first_mentions = set()
        for plural in document.plurals:
            heads = [[span.root for span in chain_of[tuple(m)][1]] for m in plural.members]
            named = [
                {t.idx for t in own if t.pos_ != "PRON"} or {t.idx for t in own} for own in heads
            ]
            first, mentions = chain_of[plural.start, plural.end]
            first_mentions.add(first.start_char)
            members |= {span.start_char: named for span in mentions}
        yield Labelled(doc, members, first_mentions, True)
