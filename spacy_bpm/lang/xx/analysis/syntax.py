"""Clauses and roles, from the shape of the tree alone.

Pipelines differ in their dependency labels, and in whether a preposition or an auxiliary heads
its phrase or hangs on it. Nothing here reads a label, and both kinds of tree give the same.
"""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....encoder.attention import Encoder
from ....linker.tokens import Tokens
from ....ml.codes import Codebook
from ....util.arrays import Bools, Ints, follow, latest
from ....weights import Tables
from .morphology import Morphemes, read_morphemes
from .probes import Guesses, read_guesses
from .pronouns import Pronouns, read_pronouns

ENTITIES = Codebook("person organisation place quantity other", other="none")
# The label schemes of spaCy's pipelines.
_LABELS = {
    "person": "PERSON PER PRS PS persName",
    "organisation": "ORG OG GPE_ORG orgName ORGANIZATION",
    "place": "LOC GPE LC GPE_LOC FAC placeName geogName",
    "quantity": "DATE TIME CARDINAL ORDINAL MONEY PERCENT QUANTITY DT TI QT TME MSR date time",
}
_KNOWN_LABELS = Codebook(" ".join(_LABELS.values()))
_ENTITY_OF_LABEL = _KNOWN_LABELS.mapping_to(ENTITIES, _LABELS)
_ENTITY_OF_LABEL[0] = ENTITIES["other"]
_HYPHENS = [get_string_id(mark) for mark in "-‐·・"]
_QUOTATION_MARKS = [get_string_id(mark) for mark in (*'"«»„“”「」', "``", "''")]
_LONGEST_QUOTATION = 300


@dataclass
class Words(Tokens):
    """The table of words, with what every pipeline knows of them. Row 0 stands for no word."""

    morphemes: Morphemes
    guesses: Guesses
    pronouns: Pronouns
    entity: Ints  # one of ENTITIES
    entity_number: Ints  # the same for all words of one entity; 0 outside any
    hyphen: Bools  # It joins the words on either side.
    governor: Ints  # the head, or the head's head where that is a preposition
    has_adposition: Bools
    clause: Ints  # the verb, or other predicate, that the word belongs under
    quotation: Ints  # the row of the mark that opens the quotation that the word is in

    def pos_in(self, names: str) -> Bools:
        """Mark the words that have one of these parts of speech."""
        return self.morphemes.pos_in(names)

    def has_child(self, marked: Bools) -> Bools:
        """Mark the words on which a marked word depends."""
        return _has_child(self.head, marked)


def read_words(tokens: Tokens, encoder: Encoder, tables: Tables) -> Words:
    """Add morphology, the probes' guesses and the shape of the tree to the table."""
    morphemes = read_morphemes(tokens)
    guesses = read_guesses(tokens, encoder, tables)
    rows, head = np.arange(len(tokens)), tokens.head
    adposition = morphemes.pos_in("ADP")
    is_predicate = morphemes.pos_in("VERB AUX") | _has_child(head, morphemes.pos_in("AUX"))
    # A verb under an auxiliary is in the auxiliary's clause.
    is_predicate &= ~(morphemes.pos_in("AUX")[head] & ~_has_child(head, morphemes.pos_in("SCONJ")))
    in_entity = tokens.entity_id > 0
    tight = ~tokens.space_after & ~np.roll(tokens.space_after, 1)
    return Words(
        **vars(tokens),
        morphemes=morphemes,
        guesses=guesses,
        pronouns=read_pronouns(tokens, morphemes, guesses),
        entity=_ENTITY_OF_LABEL[_KNOWN_LABELS.encode(tokens.entity_id)] * in_entity,
        entity_number=latest(tokens.begins_entity) * in_entity,
        hyphen=np.isin(tokens.lower, _HYPHENS) & tight,
        governor=follow(np.where(adposition, head, rows))[head],
        has_adposition=adposition[head] | _has_child(head, adposition),
        clause=follow(np.where(is_predicate, rows, head))[head],
        quotation=_quotations(tokens),
    )


def _has_child(head: Ints, marked: Bools) -> Bools:
    found = np.zeros(len(head), dtype=bool)
    found[head[marked & (head != np.arange(len(head)))]] = True
    return found


def _quotations(tokens: Tokens) -> Ints:
    """Pair the marks off in turn, since one language opens with the mark that another closes."""
    opening = np.zeros(len(tokens), dtype=np.intp)
    start = 0
    for row in np.isin(tokens.lower, _QUOTATION_MARKS).nonzero()[0].tolist():
        in_reach = tokens.paragraph[row] == tokens.paragraph[start]
        leans_right = tokens.space_after[row - 1] and not tokens.space_after[row]
        if start and in_reach and row - start <= _LONGEST_QUOTATION and not leans_right:
            opening[start : row + 1], start = start, 0
        else:
            start = row
    return opening
