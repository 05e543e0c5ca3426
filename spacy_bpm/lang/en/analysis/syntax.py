"""The token table with English tags and words as small codes, and repairs of known wrong parses."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
from spacy.strings import get_string_id

from ....linker.tokens import LOWER_CASE, NO_LETTERS, TITLE_CASE, UPPER_CASE, Tokens
from ....util.arrays import Bools, Ints, follow
from ....weights import Tables
from .lexicon import Meanings, look_up
from .wordlists import (
    DEPS,
    DETERMINERS,
    DOUBLE_QUOTES,
    ENTITIES,
    FAMILIES,
    FAMILY_OF_WORD,
    NAME_PARTICLES,
    NAME_TAGS,
    NOUN_TAGS,
    OBJECT_FORMS,
    PERSONAL,
    POSSESSIVES,
    PUNCTUATION_TAGS,
    SUBJECT_DEPS,
    TAGS,
    VERB_TAGS,
    WORDS,
)

_ANY_DETERMINER = " ".join(DETERMINERS.values())

_ADDRESS = re.compile(r"://|^www\.|\w@\w|^[~.]*[/\\]\w|[a-z][/\\].*[/\\]|^\w:\\", re.IGNORECASE)
_PICTURE_CATEGORIES = frozenset(["So", "Sk", "Cf", "Mn", "Me"])
_SIGNS_IN_PHRASES = frozenset("°®™©^`")
_LONGEST_ADDRESS = 200  # Only so many characters of a token are searched.
_PICTURE, _AN_ADDRESS = 1, 2
_SLASH = get_string_id("/")
_JOINERS = np.array([get_string_id(mark) for mark in "/\\=_"], dtype=np.uint64)
_HYPHEN = get_string_id("-")
_FEWEST_SHOUTED_WORDS = 3


@dataclass
class EnglishTokens(Tokens):
    """The token table, with codes from wordlists.py."""

    tag: Ints
    dep: Ints
    word: Ints
    entity: Ints
    entity_number: Ints  # shared by the words of one named entity
    family: Ints  # of a personal pronoun or a demonstrative that stands alone
    # `repair` sets the rest.
    meanings: Meanings = field(init=False)
    opaque: Bools = field(init=False)  # an emoji, an address, a pronoun that is named and not used

    def tag_in(self, names: str) -> Bools:
        return TAGS.among(self.tag, names)

    def dep_in(self, names: str) -> Bools:
        return DEPS.among(self.dep, names)

    def word_in(self, names: str) -> Bools:
        return WORDS.among(self.word, names)

    def child(self, marked: Bools) -> Ints:
        """Return each word's last marked child, or else row 0, which is padding."""
        children = marked.nonzero()[0]
        found = np.zeros(len(self), dtype=np.intp)
        np.maximum.at(found, self.head[children], children)
        return found


def read_english(tokens: Tokens) -> EnglishTokens:
    """Return the token table with English codes for its tags, labels and pronouns."""
    tag, dep = TAGS.encode(tokens.tag_id), DEPS.encode(tokens.dep_id)
    word = WORDS.encode(tokens.lower)
    if tokens.merged.any():
        _guess_merged_words(tokens, tag, dep, word)
    # "the WHO"
    tag[(tag == TAGS["WP"]) & (tokens.casing == UPPER_CASE) & (tokens.entity_id > 0)] = TAGS["NNP"]
    family = FAMILY_OF_WORD[word]
    # "US", "IT", "a mine" and the "I" of "Henry I" are no pronouns.
    personal = FAMILIES.among(family, PERSONAL) & ~TAGS.among(tag, "NN NNS NNP NNPS CD")
    demonstrative = (tag == TAGS["DT"]) & ~DEPS.among(dep, "det predet preconj mark advmod")
    personal |= WORDS.among(word, "'em ’em")
    return EnglishTokens(
        **vars(tokens),
        tag=tag,
        dep=dep,
        word=word,
        entity=ENTITIES.encode(tokens.entity_id),
        entity_number=tokens.begins_entity.cumsum(),
        family=family * (personal | demonstrative),
    )


def _guess_merged_words(tokens: Tokens, tag: Ints, dep: Ints, word: Ints) -> None:
    """Give plausible tags and labels to the words of merged tokens, which have only one each."""
    for chosen, tag_name, dep_name in [
        (tokens.merged, "JJ", "amod"),
        (tokens.casing >= TITLE_CASE, "NNP", "compound"),
        (WORDS.among(word, _ANY_DETERMINER), "DT", "det"),
        (WORDS.among(word, f"{POSSESSIVES} her"), "PRP$", "poss"),
    ]:
        tag[tokens.merged & chosen] = TAGS[tag_name]
        dep[tokens.merged & chosen] = DEPS[dep_name]


@dataclass
class Clauses:
    """Each array has an entry for each word, and row 0 stands for none."""

    verb: Ints  # the nearest verb above it, or the sentence's root
    own_subject: Ints  # of a verb, as written
    subject: Ints  # of a verb, also where it is shared or understood
    object: Ints
    embedding: Ints  # how many verbs stand above it, up to 3


def read_clauses(tokens: EnglishTokens) -> Clauses:
    """Find the verb above each word, and the subject and object of each verb."""
    rows, head = np.arange(len(tokens)), tokens.head
    is_verb = tokens.tag_in(VERB_TAGS) & ~tokens.dep_in("amod compound")
    verb = follow(np.where(is_verb, rows, head))[head]
    own_subject = tokens.child(tokens.dep_in(SUBJECT_DEPS))
    direct_object = tokens.child(tokens.dep_in("dobj"))
    # "She left and (she) slept", "she tried to (she) sleep", but "she asked him to (he) sleep".
    lacks_subject = (own_subject == 0) & is_verb
    controlled = lacks_subject & tokens.dep_in("xcomp") & (direct_object[head] > 0)
    known = np.where(controlled, direct_object[head], own_subject)
    shares = lacks_subject & ~controlled & tokens.dep_in("conj xcomp advcl")
    subject = known[follow(np.where(shares, head, rows))]
    # In "she let him go", "him" is parsed as a subject and bound like an object.
    raised = tokens.word_in(OBJECT_FORMS) & tokens.dep_in(SUBJECT_DEPS)
    verb = np.where(raised, verb[verb], verb)
    above = verb[verb]
    embedding = (verb != rows) * 1 + (above != verb) + (verb[above] != above)
    return Clauses(verb, own_subject, subject, direct_object, embedding)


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
