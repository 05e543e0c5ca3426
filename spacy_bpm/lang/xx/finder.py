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
_LIKELY_PERSON = 0.35  # by the probe


@dataclass
class TreePhrases:
    """Finds mentions by parts of speech, entities and the shape of the tree."""

    def __call__(self, tokens: Words, tables: Tables) -> Mentions:
        nouns = _noun_heads(tokens)
        phrases = self._phrases(tokens, nouns)
        found = [(row, row + 1, row, 0) for row in tokens.pronouns.form.nonzero()[0].tolist()]
        for head in nouns.nonzero()[0].tolist():
            found.append((phrases.start(head), phrases.end(head), head, 0))
        for head, last in phrases.last_conjuncts().items():
            found.append((phrases.start(head), phrases.end(last), head, 1))
        start, end, heads, coordination = np.array(found, dtype=np.intp).reshape(-1, 4).T
        start = latest(~np.roll(tokens.merged, 1))[start]  # A Span cannot hold part of a token.
        return Mentions(start, end, heads, coordination == 1, np.ones(len(start))).in_order()

    def _phrases(self, t: Words, heads: Bools) -> "_Phrases":
        return _Phrases(t, heads)


@dataclass
class MendedPhrases(TreePhrases):
    """Also finds the coordinations that the parser has cut up, or that pass for one name."""

    def _phrases(self, t: Words, heads: Bools) -> "_Phrases":
        return _MendedPhrases(t, heads)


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


class _MendedPhrases(_Phrases):
    """The phrases of `MendedPhrases`."""

    def __init__(self, t: Words, heads: Bools) -> None:
        super().__init__(t, heads)
        # Where a noun is the predicate, its subject hangs on it: Chinese "李华是老师".
        rows, is_verb = np.arange(len(t)), t.pos_in("VERB")
        copula = is_verb & (t.left_edge == t.right_edge) & (t.head[t.head] == t.head)
        subject = (rows < t.head) & (latest(copula)[t.head] > rows) & (t.head[t.head] == t.head)
        subject &= t.head[latest(copula)[t.head]] == t.head
        # In Japanese a particle ends it, and the copula comes last.
        subject |= t.has_child(t.pos_in("AUX"))[t.head] & t.pos_in("ADP")[t.right_edge]
        self._leads &= ~subject

    def last_conjuncts(self) -> dict[int, int]:
        t, last = self._t, super().last_conjuncts()
        heads = self._heads.nonzero()[0].tolist()
        # Of the phrases that end or begin at one place, the outermost is written last.
        ending = {self.end(head): head for head in reversed(heads)}
        starting = {self.start(head): head for head in heads}
        verb = t.pos_in("VERB AUX")
        joined = set(last.values())
        for row in t.pos_in("CCONJ").nonzero()[0].tolist():
            first, second = ending.get(row), starting.get(row + 1)
            if first is None or second is None or first in last or second in joined:
                continue
            # With no verb before it, the conjunction cannot join two clauses.
            opens = not verb[t.sentence.searchsorted(t.sentence[first]) : row].any()
            is_sure = t.head[first] == second or (opens and not t.has_adposition[first])
            is_near = t.paragraph[first] == t.paragraph[second]
            if is_sure and is_near and not self._is_one_name(first, second):
                last[first] = second
        return last

    def _is_one_name(self, first: int, last: int) -> bool:
        t = self._t
        are_people = t.entity[first] == ENTITIES["person"] or (
            t.entity[first] != ENTITIES["organisation"]
            and t.guesses.person[[first, last]].min() > _LIKELY_PERSON
        )
        return super()._is_one_name(first, last) and not are_people
