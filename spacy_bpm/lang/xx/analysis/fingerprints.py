"""Fingerprints of a mention's words, so that comparing two mentions is comparing integers."""

import unicodedata
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions
from ....linker.tokens import LOWER_CASE, TITLE_CASE, UPPER_CASE
from ....util.arrays import Bools, Hashes, Ints, range_sums, upcoming
from .syntax import ENTITIES, Words

# Words that share this many letters at one end may be forms, or compounds, of one word.
_STEM = 5
_LONGEST_ACRONYM = 6


@dataclass
class Names:
    """For each mention: the run of proper nouns at its head or, after a title, right behind it."""

    first: Ints
    stop: Ints  # equal to `first` where there is none

    @property
    def is_name(self) -> Bools:
        """Mark the mentions that have a name."""
        return self.stop > self.first


@dataclass
class Wording:
    """For each mention. A bag has one of 64 bits set for each word in it."""

    whole: Hashes  # every word but determiners and punctuation
    head: Hashes  # the head's lemma
    form: Hashes  # the head as it is written, in lower case
    stem: Hashes  # the first letters of the head
    ending: Hashes  # the last letters of its lemma
    name: Hashes  # the whole name, or 0
    first_name: Hashes  # the stem of the name's first word, or 0
    last_name: Hashes
    head_bit: Hashes
    name_words: Hashes  # bag
    modifiers: Hashes  # bag: the content words other than the head and the name
    numbers: Hashes  # bag
    initials: Hashes  # of a phrase with several capitalised words, or 0
    letters: Hashes  # of an acronym, or 0


def read_names(t: Words, m: Mentions) -> Names:
    """Find each mention's name: "Jacques Chirac" in "le président Jacques Chirac"."""
    entity = ENTITIES.among(t.entity, "person organisation place")
    proper = t.pos_in("PROPN") | entity & (t.casing != LOWER_CASE) & t.pos_in("NOUN X ADV INTJ")
    proper |= t.pos_in("X") & (t.casing >= TITLE_CASE)
    particle = (t.entity == ENTITIES["person"]) & ~t.begins_entity  # "van", "de"
    inside = proper | (t.hyphen | particle) & np.roll(proper, -1) & np.roll(proper | particle, 1)
    # A person's name begins with its entity, whatever the tagger makes of a title before it.
    begins = ~np.roll(inside, 1) | (t.entity == ENTITIES["person"]) & t.begins_entity
    run_start = np.maximum.accumulate(np.arange(len(t)) * begins)
    run_stop = np.roll(upcoming(~inside | begins), -1)
    follows = proper[m.head + 1] & (m.head + 1 < m.end)
    follows &= ~proper[m.head] | begins[m.head + 1]
    anchor = m.head + follows
    named = proper[anchor] & ~m.coordination & (t.pronouns.form[m.head] == 0)
    first = np.where(named, np.maximum(run_start[anchor], m.start), m.head)
    return Names(first, np.where(named, np.minimum(run_stop[anchor], m.end), first))


def read_wording(t: Words, m: Mentions, names: Names) -> Wording:
    """Return the fingerprints of each mention."""
    lemma, stem, ending, letters = _spellings(t)
    bit = np.uint64(1) << (stem >> np.uint64(58))
    is_name = names.is_name

    def bag(marked: Bools, first: Ints, stop: Ints) -> Hashes:
        bounds = np.stack([first, stop], axis=1).ravel()
        return np.bitwise_or.reduceat(bit * marked, bounds)[::2] * (first < stop)

    counts = ~t.pos_in("DET PUNCT PART ADP") | t.pronouns.possessive
    content = t.pos_in("NOUN PROPN ADJ NUM VERB X")
    whole = range_sums(lemma * counts, m.start, m.end)
    name_words = bag(~t.hyphen, names.first, names.stop)
    capital = (t.casing == TITLE_CASE) & t.pos_in("NOUN PROPN ADJ")
    # Not past a comma or bracket, where the acronym itself may follow.
    name_end = np.minimum(m.end, upcoming(t.pos_in("PUNCT") & ~t.hyphen)[m.head + 1])
    spelled_out = range_sums(capital, m.start, name_end) > 1
    # The last word of a name says more than the first, whichever of them the parser takes.
    key_word = np.where(is_name & (names.first <= m.head), names.stop - 1, m.head)
    return Wording(
        whole=whole,
        head=np.where(m.coordination, whole, lemma[key_word]),
        form=np.where(m.coordination, whole, t.lower[key_word]),
        stem=np.where(m.coordination, whole, stem[key_word]),
        ending=np.where(m.coordination, whole, ending[key_word]),
        name=range_sums(stem, names.first, names.stop),
        first_name=stem[names.first] * is_name,
        last_name=stem[names.stop - 1] * is_name,
        head_bit=bit[key_word],
        name_words=name_words,
        modifiers=bag(content, m.start, m.end) & ~bit[m.head] & ~name_words,
        numbers=bag(t.pos_in("NUM"), m.start, m.end),
        initials=range_sums(t.initial * capital, m.start, name_end) * spelled_out,
        letters=letters[key_word] * (t.casing[key_word] == UPPER_CASE),
    )


def _spellings(t: Words) -> Hashes:
    """Return four rows: each word's lemma, stem, ending and sum of letters, all without case."""
    spellings = np.zeros((len(t), 4), dtype=np.uint64)
    known: dict[tuple[int, int], list[int]] = {}
    rows = (t.position >= 0).nonzero()[0].tolist()
    keys = zip(t.lower[rows].tolist(), t.morphemes.lemma[rows].tolist(), strict=True)
    for row, key in zip(rows, keys, strict=True):
        if key not in known:
            token = t.docs[t.doc[row]][t.position[row]]
            is_whole = token.lower == key[0]  # A merged token has a row for each of its words.
            known[key] = _spelling(token.text, token.lemma_) if is_whole else [key[0]] * 4
        spellings[row] = known[key]
    return spellings.T


def _spelling(text: str, lemma: str) -> list[int]:
    lemma = unicodedata.normalize("NFC", lemma or text).casefold()
    capitals = text.replace(".", "")
    letters = sum(map(get_string_id, capitals)) if len(capitals) <= _LONGEST_ACRONYM else 0
    return [*map(get_string_id, (lemma, lemma[:_STEM], lemma[-_STEM:])), letters % 2**64]
