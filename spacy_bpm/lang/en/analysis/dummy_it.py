"""Recognise the "it" that stands for nothing."""

from ....ml.codes import Codebook
from ....util.arrays import Ints, first_match
from .syntax import EnglishTokens
from .wordlists import DEPS, EXTRAPOSING_PREDICATES, SEEMING_VERBS, SUBJECT_DEPS, WEATHER_VERBS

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
