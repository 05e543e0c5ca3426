"""Recognise the constructions in which "it" stands for nothing that was mentioned."""

import numpy as np
from spacy.strings import get_string_id

from ....ml.codes import Codebook
from ....util.arrays import Bools, Hashes, Ints, first_match
from .lexicon import CATEGORIES
from .syntax import EnglishTokens
from .wordlists import (
    DEPS,
    ENTITIES,
    EXTRAPOSING_PREDICATES,
    SEEMING_VERBS,
    SUBJECT_DEPS,
    TAGS,
    WEATHER_VERBS,
    WORDS,
)

DUMMIES = Codebook("possible likely certain", other="no")


def dummy_it(tokens: EnglishTokens, words: Ints) -> Ints:
    """Return how surely each of these words, if it is "it", refers to nothing."""
    verb = tokens.head[words]
    predicate = tokens.child(tokens.dep_in("acomp attr oprd"))[verb]
    clause_of = tokens.child(tokens.dep_in("ccomp xcomp csubj") & (tokens.head < tokens.left_edge))
    clause = clause_of[verb].clip(min=clause_of[predicate])
    # "It is easy to cross" leaves a gap for its subject; "it is easy to cross it" does not.
    complete = (
        tokens.child(tokens.dep_in("dobj ccomp xcomp attr acomp nsubj nsubjpass advcl"))[clause] > 0
    )
    extraposing = tokens.word_in(EXTRAPOSING_PREDICATES)
    is_subject = DEPS.among(tokens.dep[words], SUBJECT_DEPS)
    has_clause = is_subject & (clause > 0)
    typical = extraposing[predicate] | extraposing[verb]
    finite = tokens.dep[clause] == DEPS["ccomp"]
    return first_match(
        len(words),
        (is_subject & tokens.word_in(WEATHER_VERBS)[verb], DUMMIES["certain"]),
        (
            has_clause & (typical & complete | tokens.word_in(SEEMING_VERBS)[verb] & finite),
            DUMMIES["certain"],
        ),
        (has_clause & (typical | finite), DUMMIES["likely"]),
        (has_clause | is_subject & typical, DUMMIES["possible"]),
    )


USES = Codebook(
    "idiom likely-idiom impersonal-passive clock turning-ambient ambient identifying cleft "
    "anticipating-object takes-time",
    other="none",
)
DUMMY_OF_USE = USES.mapping_to(
    DUMMIES,
    {
        "certain": "idiom impersonal-passive clock turning-ambient identifying",
        "likely": "likely-idiom cleft anticipating-object takes-time",
        "possible": "ambient",
    },
)


def _ids(words: str) -> Hashes:
    return np.array([get_string_id(word) for word in words.split()], dtype=np.uint64)


_MAKE, _TAKE = "make makes made making", "take takes took taking taken"
_BE = _ids("is was 's ’s be been")
_BECOME = _ids("get gets got getting grow grows grew growing grown turn turns turned turning")
_BY_NOW, _OUTDOORS = _ids("already nearly almost still"), _ids("outside out")
_ABLE = _ids("can could n't n’t not")
_RESOLVED = _ids("agreed decided resolved")
_WEATHER = _ids("pouring pours poured sleeting thundering")
_WITH = get_string_id("with")
_COSTS = _ids(f"{_TAKE} cost costs")
# The word before "it" and the word after it; an empty side matches any word.
_IDIOMS = [
    ("worth", ""),
    (_MAKE, "to through home back across past out there on tonight today tomorrow"),
    (_TAKE, "easy"),
    ("when", "comes came"),
    ("as", "were happens happened stands turns turned"),
    ("damn darn dammit wing winged winging", ""),
    ("hit", "off"),
    ("call called calling", "quits"),
]
_LIKELY_IDIOMS = [
    (_MAKE, ". , ! ? in"),
    ("face blew forget believe", ". , ! or"),
    ("call called calling", "a"),
    ("", "depends depended"),
]
_PATTERNS = [
    [(_ids(before), _ids(after)) for before, after in idioms]
    for idioms in (_IDIOMS, _LIKELY_IDIOMS)
]


def uses_of_it(t: EnglishTokens, rows: Ints, category_at: Ints) -> Ints:
    """Return the code in USES of the "it" at each row. `category_at` has each head's animacy."""
    verb, meanings = t.head[rows], t.meanings
    is_subject = DEPS.among(t.dep[rows], SUBJECT_DEPS)
    predicate = t.child(t.dep_in("acomp attr oprd") & (t.family == 0))[verb]
    # "It was almost noon" is often parsed without a predicate.
    hour = t.child(t.dep_in("advmod npadvmod") & (t.entity == ENTITIES["TIME"]))[verb]
    predicate = np.where(predicate > 0, predicate, hour * meanings.in_class(hour, "clock"))
    clause_of = t.child(t.dep_in("ccomp xcomp") & (t.head < t.left_edge))
    clause = clause_of[verb]
    is_copula = is_subject & _among(t.lower[verb], _BE)
    determiner = t.child(t.dep_in("det poss"))[predicate]
    relative = t.child(t.dep_in("relcl"))[predicate].clip(min=clause)
    is_time = meanings.in_class(predicate, "clock") | (t.entity[predicate] == ENTITIES["TIME"])
    is_time &= (t.tag[predicate] != TAGS["JJ"]) & (t.tag[predicate] != TAGS["NNS"])
    ambient = is_subject & meanings.in_class(predicate, "ambient")
    # "It is a good teacher" describes a thing; "it was the teacher" says who did something.
    someone = category_at[predicate] == CATEGORIES["person"]
    someone &= ~WORDS.among(t.word[determiner], "a an")
    someone &= ~meanings.in_class(predicate, "firm-noun") | (
        t.left_edge[predicate] == predicate - 1
    )
    opens_relative = TAGS.among(t.tag[t.left_edge[relative]], "WP WDT")
    idiom, likely_idiom = (_matches(t, rows, patterns) for patterns in _PATTERNS)
    idiom |= likely_idiom & _among(t.lower[rows - 2], _ABLE) & (t.head[rows] == rows - 1)
    turning = _among(t.lower[verb], _BECOME) | _among(t.lower[predicate - 1], _BY_NOW)
    turning |= _among(t.lower[predicate + 1], _OUTDOORS)
    passive = (t.dep[rows] == DEPS["nsubjpass"]) & (t.dep[clause] == DEPS["ccomp"])
    passive |= (t.dep[rows] == DEPS["nsubjpass"]) & (clause > 0) & _among(t.lower[verb], _RESOLVED)
    weather = (t.dep[rows] == DEPS["nsubj"]) & _among(t.lower[verb], _WEATHER)
    weather &= (t.child(t.dep_in("dobj prep prt"))[verb] == 0) | (t.lower[verb + 1] == _WITH)
    after_object = t.dep[verb] == DEPS["ccomp"]
    return first_match(
        len(rows),
        (idiom, USES["idiom"]),
        (passive & meanings.in_class(verb, "reports"), USES["impersonal-passive"]),
        (is_copula & is_time & (determiner == 0), USES["clock"]),
        (
            ambient & turning & meanings.in_class(predicate, "clock"),
            USES["turning-ambient"],
        ),
        (weather, USES["turning-ambient"]),
        (is_copula & someone, USES["identifying"]),
        (is_copula & opens_relative & (t.tag[predicate] == TAGS["NNP"]), USES["cleft"]),
        (likely_idiom, USES["likely-idiom"]),
        (
            after_object & TAGS.among(t.tag[verb], "JJ JJR") & (t.right_edge[verb] > verb + 1),
            USES["anticipating-object"],
        ),
        (is_subject & _among(t.lower[verb], _COSTS) & (clause > 0), USES["takes-time"]),
        (ambient, USES["ambient"]),
    )


def _matches(t: EnglishTokens, rows: Ints, patterns: list[tuple[Hashes, Hashes]]) -> Bools:
    before, after = t.lower[rows - 1], t.lower[rows + 1]
    found = np.zeros(len(rows), dtype=bool)
    for left, right in patterns:
        found |= (_among(before, left) | (not len(left))) & (
            _among(after, right) | (not len(right))
        )
    return found


def _among(words: Hashes, listed: Hashes) -> Bools:
    return (words[:, None] == listed).any(axis=1)
