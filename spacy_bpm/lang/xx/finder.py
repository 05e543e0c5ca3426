"""The mention finder for any language: pronouns, and nouns with the phrases that they head."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...linker.mentions import Mentions
from ...linker.tokens import TITLE_CASE
from ...util.arrays import Bools, latest, range_sums
from ...weights import Tables
from .analysis.morphology import CASES, PARTS_OF_SPEECH
from .analysis.syntax import ENTITIES, Words

_LEADING_MODIFIERS = "DET ADJ NUM NOUN PROPN PRON PART X SYM"
_TRAILING_MODIFIERS = "ADJ NUM NOUN PROPN PRON ADP PART DET X SYM VERB"


@dataclass
class TreePhrases:
    """Finds mentions by parts of speech, entities and the shape of the tree."""

    def __call__(self, tokens: Words, tables: Tables) -> Mentions:
        nouns = _noun_heads(tokens)
        phrases = _Phrases(tokens, nouns)
        found = [(row, row + 1, row, 0) for row in tokens.pronouns.form.nonzero()[0].tolist()]
        for head in nouns.nonzero()[0].tolist():
            found.append((phrases.start(head), phrases.end(head), head, 0))
        for head, last in phrases.last_conjuncts().items():
            found.append((phrases.start(head), phrases.end(last), head, 1))
        start, end, heads, coordination = np.array(found, dtype=np.intp).reshape(-1, 4).T
        start = latest(~np.roll(tokens.merged, 1))[start]  # A Span cannot hold part of a token.
        return Mentions(start, end, heads, coordination == 1, np.ones(len(start))).in_order()


def _noun_heads(t: Words) -> Bools:
    """Mark the words, other than pronouns, that head a mention."""
    rows, head, inflection = np.arange(len(t)), t.head, t.morphemes.inflection
    noun = t.pos_in("NOUN PROPN")
    same_entity = (t.entity_number > 0) & (t.entity_number == t.entity_number[head])
    same_entity &= head != rows
    # Rare names are often mistagged.
    named = ENTITIES.among(t.entity, "person organisation place") & (t.casing >= TITLE_CASE)
    named &= ~same_entity & t.pos_in("X ADV INTJ NUM SYM")
    named |= t.pos_in("X") & (t.casing >= TITLE_CASE)
    stands_alone = ~noun[head] | t.has_adposition
    nominal = noun | named | t.pos_in("NUM") & stands_alone
    nominal |= t.pos_in("ADJ") & t.has_child(t.pos_in("DET")) & stands_alone
    nominal |= t.pos_in("PRON") & ~t.pronouns.relative & ~t.pronouns.reflexive
    nominal &= (t.pronouns.form == 0) & ~t.merged & (t.position >= 0)

    # A noun that leans on the next with no word of grammar between is a part of its phrase.
    grammar = t.pos_in("ADP PART DET CCONJ SCONJ PUNCT AUX VERB PRON") & ~t.hyphen
    adjoins = range_sums(grammar, np.minimum(rows, head), np.maximum(rows, head)) == 0
    name = t.pos_in("PROPN") | named
    owner = (inflection.case == CASES["genitive"]) & ~(name & name[head]) & ~(name & (rows > head))
    owner |= name & t.pos_in("NOUN")[head] & (rows < head) & ~same_entity
    inner = nominal[head] & (head != rows) & adjoins & ~owner
    inner |= same_entity & nominal[head] & (t.entity == ENTITIES["person"]) & ~_after_and(t)
    return nominal & ~inner


def _after_and(t: Words) -> Bools:
    """Mark the words that a conjunction separates from their head."""
    rows = np.arange(len(t))
    return (t.head < rows) & (range_sums(t.pos_in("CCONJ"), np.minimum(t.head, rows), rows) > 0)


class _Phrases:
    """Grows a head into its phrase, one dependent at a time, until one does not belong."""

    def __init__(self, t: Words, heads: Bools) -> None:
        self._t, self._heads = t, heads
        self._children: dict[int, list[int]] = defaultdict(list)
        for row, head in enumerate(t.head.tolist()):
            if row != head:
                self._children[head].append(row)
        self._leads = t.pos_in(_LEADING_MODIFIERS) | t.pronouns.possessive | t.hyphen
        self._trails = t.pos_in(_TRAILING_MODIFIERS) | t.hyphen
        self._breaks = t.pos_in("PUNCT CCONJ") & ~t.hyphen
        self._loose = t.pos_in("PUNCT CCONJ SCONJ ADP") & (t.entity == 0)

    def start(self, head: int) -> int:
        """Return the row at which the phrase of a head begins."""
        t, start = self._t, head
        for child in reversed([child for child in self._children[head] if child < head]):
            pos = PARTS_OF_SPEECH.names[t.morphemes.pos[child]]
            if pos in ("AUX", "ADP", "SCONJ", "CCONJ"):
                break
            # Other words come along if one that leads stands before them: "the newly built house".
            if self._leads[child]:
                start = t.left_edge[child]
            if pos == "DET" and t.morphemes.inflection.definiteness[child]:
                break
        while start < head and self._loose[start]:
            start += 1
        return int(start)

    def end(self, head: int) -> int:
        """Return the row after the phrase of a head."""
        t, end = self._t, head + 1
        for child in (child for child in self._children[head] if child > head):
            first, last = t.left_edge[child], t.right_edge[child]
            if first != end or self._breaks[first] or not self._trails[child]:
                break
            end = last + 1
        while end > head + 1 and self._loose[end - 1] and not self._closes(head, end - 1):
            end -= 1
        return int(end)

    def last_conjuncts(self) -> dict[int, int]:
        """Return the head of the last conjunct of each coordination, by the head of its first."""
        t = self._t
        rows, conjunction = np.arange(len(t)), t.pos_in("CCONJ")
        member = self._heads | (t.pronouns.form > 0) & ~t.pronouns.possessive
        clause = t.has_child(t.pos_in("AUX"))
        # The conjunction heads the next conjunct, hangs on it, or stands just before it.
        before = np.where(conjunction[t.head], t.head[t.head], t.head)
        joined = conjunction[t.head] | conjunction[t.left_edge]
        joined |= conjunction[t.left_edge - 1] & (t.head[t.left_edge - 1] == t.head)
        last = {}
        for row in (
            (member & ~clause & joined & member[before] & (before < rows)).nonzero()[0].tolist()
        ):
            first = int(before[row])
            # "Ana, Raj and Li", where each hangs on the one before.
            while (above := t.head[first]) < first and member[above] and self._is_listed(first):
                first = int(above)
            if not self._is_one_name(first, row):
                last[first] = row
        return last

    def _is_listed(self, row: int) -> bool:
        return bool(self._breaks[self.start(row) - 1])

    def _is_one_name(self, first: int, last: int) -> bool:
        return bool(0 != self._t.entity_number[first] == self._t.entity_number[last])

    def _closes(self, head: int, row: int) -> bool:
        """Say whether the word ends a bracket or quotation that the phrase has opened."""
        t = self._t
        token = t.docs[t.doc[row]][t.position[row]]
        return (token.is_bracket or token.is_quote) and bool(self._breaks[head:row].any())
