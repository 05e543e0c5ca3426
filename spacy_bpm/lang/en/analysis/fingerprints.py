"""Fingerprints of a mention's words, so that comparing two mentions is comparing integers."""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions
from ....linker.tokens import TITLE_CASE, UPPER_CASE
from ....util.arrays import Bools, Hashes, Ints, range_sums, upcoming
from .names import Names
from .syntax import EnglishTokens
from .wordlists import NAME_TAGS, NOUN_TAGS, PUNCTUATION_TAGS, TITLES

_LONGEST_ACRONYM = 6


@dataclass
class Wording:
    """The fingerprints of each mention. A bag has one of 64 bits set for each word in it."""

    whole: Hashes  # every word but determiners and punctuation
    core: Hashes  # the same, up to the head
    head: Hashes
    head_bit: Hashes
    before: Hashes  # bag: the modifiers before the head
    after: Hashes  # bag: the content words after it
    proper: Hashes  # bag: names among the modifiers
    numbers: Hashes  # bag
    possessor: Hashes
    initials: Hashes  # of a name of several words, or else 0
    letters: Hashes  # of an acronym, or else 0


def read_wording(tokens: EnglishTokens, mentions: Mentions, names: Names) -> Wording:
    """Return the fingerprints of all the mentions."""
    start, end = mentions.start, mentions.end
    head = np.where(names.is_name, names.last, mentions.head)
    counts = ~tokens.tag_in(f"{PUNCTUATION_TAGS} DT POS PRP$")
    words = tokens.lower * counts
    bit = np.uint64(1) << (tokens.lower >> np.uint64(58))
    content = tokens.tag_in(f"{NOUN_TAGS} JJ JJR JJS CD VBN VBG VBD VB") & ~tokens.word_in(TITLES)
    core_end = np.where(mentions.coordination, end, head + 1)

    def bag(marked: Bools, first: Ints, last: Ints) -> Hashes:
        bounds = np.stack([first, last], axis=1).ravel()
        return np.bitwise_or.reduceat(bit * marked, bounds)[::2] * (first < last)

    def bag_around_head(marked: Bools) -> Hashes:
        return bag(marked, start, end) & ~bit[head]

    core = range_sums(words, start, core_end)
    capital = (tokens.casing >= TITLE_CASE) & ~tokens.tag_in("DT IN CC POS")
    spelled_out = (range_sums(capital, start, end) > 1) & (tokens.casing[head] == TITLE_CASE)
    # Not past a comma or bracket, where the acronym itself may follow.
    name_end = np.minimum(end, upcoming(tokens.tag_in(", -LRB- :"))[head])
    possessor = tokens.child(tokens.dep_in("poss"))[mentions.head]
    return Wording(
        whole=range_sums(words, start, end),
        core=core,
        head=np.where(mentions.coordination, core, tokens.lower[head]),
        head_bit=bit[head],
        before=bag(content, start, head),
        after=bag(content, head + 1, end),
        proper=bag_around_head(tokens.tag_in(NAME_TAGS) & content),
        numbers=bag_around_head(tokens.tag_in("CD")),
        possessor=np.where(
            tokens.family[possessor] > 0,
            tokens.family[possessor].astype(np.uint64),
            tokens.lower[possessor],
        ),
        initials=range_sums(tokens.initial * capital, start, name_end) * spelled_out,
        letters=_acronym_letters(tokens, head, names.is_name),
    )


def _acronym_letters(tokens: EnglishTokens, head: Ints, is_name: Bools) -> Hashes:
    letters = np.zeros(len(head), dtype=np.uint64)
    spelled: dict[int, int] = {}
    acronyms = (is_name & (tokens.casing[head] == UPPER_CASE)).nonzero()[0]
    rows = head[acronyms]
    for mention, row, word in zip(acronyms, rows, tokens.lower[rows].tolist(), strict=True):
        if word not in spelled:
            text = tokens.text(row, row + 1).split()[-1].replace(".", "")
            total = sum(map(get_string_id, text)) if len(text) <= _LONGEST_ACRONYM else 0
            spelled[word] = total % 2**64
        letters[mention] = spelled[word]
    return letters
