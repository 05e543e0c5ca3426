"""Correct the tags and the parse where spaCy's pipelines are known to go wrong."""

import re
import unicodedata

import numpy as np
from spacy.strings import get_string_id

from ....linker.tokens import LOWER_CASE, NO_LETTERS, TITLE_CASE, UPPER_CASE
from ....util.arrays import Bools, Ints
from ....weights import Tables
from .lexicon import Meanings, look_up
from .syntax import EnglishTokens
from .wordlists import (
    DEPS,
    DOUBLE_QUOTES,
    ENTITIES,
    FAMILIES,
    FAMILY_OF_WORD,
    NAME_PARTICLES,
    NAME_TAGS,
    NOUN_TAGS,
    PERSONAL,
    POSSESSIVES,
    PUNCTUATION_TAGS,
    TAGS,
    WORDS,
)

_ADDRESS = re.compile(r"://|^www\.|\w@\w|^[~.]*[/\\]\w|[a-z][/\\].*[/\\]|^\w:\\", re.IGNORECASE)
_PICTURE_CATEGORIES = frozenset(["So", "Sk", "Cf", "Mn", "Me"])
_SIGNS_IN_PHRASES = frozenset("°®™©^`")
_LONGEST_ADDRESS = 200  # Only so many characters of a token are searched.
_PICTURE, _AN_ADDRESS = 1, 2
_SLASH = get_string_id("/")
_JOINERS = np.array([get_string_id(mark) for mark in "/\\=_"], dtype=np.uint64)
_HYPHEN = get_string_id("-")
_FEWEST_SHOUTED_WORDS = 3


def repair(tokens: EnglishTokens, tables: Tables) -> None:
    """Correct the tokens in place, and give them their meanings."""
    meanings = Meanings(tables, tokens.lower)
    _read_capitals(tokens, tables)
    particle = tokens.word_in(NAME_PARTICLES).nonzero()[0]  # "Lewis de Bourgh" is one name.
    within = (tokens.tag[particle - 1] == TAGS["NNP"]) & (tokens.tag[particle + 1] == TAGS["NNP"])
    tokens.tag[particle[within]] = TAGS["NNP"]
    opaque = _unused_pronouns(tokens)
    pictures, addresses = _pictures_and_addresses(tokens, meanings)
    for row in pictures[::-1].tolist():
        _take_out_of_parse(tokens, row)
    opaque[pictures] = opaque[addresses] = True
    tokens.family[opaque] = 0
    tokens.meanings, tokens.opaque = meanings, opaque


def _read_capitals(t: EnglishTokens, tables: Tables) -> None:
    """Retag words in capitals. In a sentence of them "SHE" is no name; elsewhere "IT" is one."""
    upper = (t.casing == UPPER_CASE).nonzero()[0]
    if not len(upper):
        return
    sentence = t.sentence[upper]
    n_upper = np.bincount(sentence)[sentence]
    n_lower = np.bincount(t.sentence, t.casing == LOWER_CASE)[sentence]
    shouted = (n_upper >= _FEWEST_SHOUTED_WORDS) & (n_upper > 2 * n_lower)
    word = t.word[upper]
    after_article = WORDS.among(t.word[upper - 1], "the a an")
    acronyms = upper[WORDS.among(word, "it us") & (~shouted | after_article)]
    pronouns = upper[FAMILIES.among(FAMILY_OF_WORD[word], PERSONAL) & ~after_article]
    t.family[pronouns] = FAMILY_OF_WORD[t.word[pronouns]]
    possessive = WORDS.among(t.word[pronouns], POSSESSIVES)
    t.tag[pronouns] = np.where(possessive, TAGS["PRP$"], TAGS["PRP"])
    in_compound = DEPS.among(t.dep[pronouns], "compound nmod amod")
    t.dep[pronouns[in_compound]] = DEPS["nsubj"]
    t.dep[pronouns[possessive]] = DEPS["poss"]
    t.entity[pronouns] = 0
    t.family[acronyms], t.tag[acronyms] = 0, TAGS["NNP"]

    rows = upper[shouted]
    entries = look_up(tables, t.lower[rows])
    common = (entries.noun_sense + entries.verb_sense > 0) & (entries.name_gender == 0)
    common &= ~ENTITIES.among(t.entity[rows], "PERSON GPE")
    first_name = (entries.name_gender > 0) & (entries.noun_sense == 0)
    t.tag[rows[first_name & TAGS.among(t.tag[rows], NOUN_TAGS)]] = TAGS["NNP"]
    is_name = TAGS.among(t.tag[rows], NAME_TAGS)
    nouns = rows[is_name & common]
    t.tag[nouns] = np.where(t.tag[nouns] == TAGS["NNP"], TAGS["NN"], TAGS["NNS"])
    t.casing[rows] = np.where(is_name & ~common, TITLE_CASE, LOWER_CASE)


def _unused_pronouns(t: EnglishTokens) -> Bools:
    """Mark the pronouns of "she/her", "/usr/it/bin", "do-it-yourself" and 'the word "it"'."""
    rows = (FAMILY_OF_WORD[t.word] > 0).nonzero()[0]
    unused = np.zeros(len(rows), dtype=bool)
    for step in (-1, 1):
        mark, beyond = rows + step, rows + 2 * step
        touches = ~t.space_after[np.minimum(rows, mark)]
        goes_on = ~t.space_after[np.minimum(mark, beyond)] & (t.casing[beyond] != NO_LETTERS)
        unused |= touches & (t.lower[mark, None] == _JOINERS).any(axis=1)
        unused |= touches & goes_on & (t.lower[mark] == _HYPHEN) & (t.tag[mark] == TAGS["HYPH"])
        unused |= (t.lower[mark] == _SLASH) & (FAMILY_OF_WORD[t.word[beyond]] > 0)
    quoted = [WORDS.among(t.word[rows + step], f"{DOUBLE_QUOTES} ' ‘ ’") for step in (-1, 1)]
    unused |= quoted[0] & quoted[1] & ~t.space_after[rows - 1] & ~t.space_after[rows]
    marked = np.zeros(len(t), dtype=bool)
    marked[rows[unused]] = True
    return marked


def _pictures_and_addresses(t: EnglishTokens, meanings: Meanings) -> tuple[Ints, Ints]:
    """Return the rows of emoji, and those of paths, web and mail addresses."""
    odd = (
        ~meanings.is_listed & (t.word == 0) & (t.position >= 0) & ~t.merged & ~np.roll(t.merged, 1)
    )
    odd &= (t.casing == NO_LETTERS) & ~t.tag_in(PUNCTUATION_TAGS) | t.tag_in(
        "NN NNS NNP ADD XX FW CD"
    )
    rows = odd.nonzero()[0]
    hashes, first, which = np.unique(t.lower[rows], return_index=True, return_inverse=True)
    words = zip(t.doc[rows[first]].tolist(), hashes.tolist(), strict=True)
    stores = [doc.vocab.strings for doc in t.docs]
    texts = [stores[doc][word] for doc, word in words]
    kinds = np.array([0 if text.isalnum() else _kind_of_oddity(text) for text in texts], dtype=int)
    return rows[kinds[which] == _PICTURE], rows[kinds[which] == _AN_ADDRESS]


def _kind_of_oddity(text: str) -> int:
    if not any(map(str.isalnum, text)):  # The full stop after an emoji may be in its token.
        symbols = set(text) - _SIGNS_IN_PHRASES
        return _PICTURE * any(unicodedata.category(s) in _PICTURE_CATEGORIES for s in symbols)
    return _AN_ADDRESS * bool(_ADDRESS.search(text[:_LONGEST_ADDRESS]))


def _take_out_of_parse(t: EnglishTokens, row: int) -> None:
    """Make a word punctuation. If it was taken for the head of "a car 🚗", "car" becomes that."""
    heir = row - 1
    if t.head[heir] == row and DEPS.among(t.dep[heir], "compound nmod amod nummod"):
        below = t.head[t.left_edge[row] : t.right_edge[row] + 1]
        is_root = t.head[row] == row
        below[below == row] = heir
        t.head[heir], t.dep[heir] = heir if is_root else t.head[row], t.dep[row]
        t.left_edge[heir], t.head[row] = t.left_edge[row], heir
    t.tag[row], t.dep[row], t.entity[row] = TAGS["NFP"], DEPS["punct"], 0
