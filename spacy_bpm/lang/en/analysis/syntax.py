"""The token table with English tags, labels and closed-class words as small codes."""

from dataclasses import dataclass, field

import numpy as np

from ....linker.tokens import TITLE_CASE, UPPER_CASE, Tokens
from ....util.arrays import Bools, Ints, follow
from .lexicon import Meanings
from .wordlists import (
    DEPS,
    DETERMINERS,
    ENTITIES,
    FAMILIES,
    FAMILY_OF_WORD,
    OBJECT_FORMS,
    PERSONAL,
    POSSESSIVES,
    SUBJECT_DEPS,
    TAGS,
    VERB_TAGS,
    WORDS,
)

_ANY_DETERMINER = " ".join(DETERMINERS.values())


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
