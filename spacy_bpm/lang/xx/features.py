"""The features for any language: lanes, columns, relations, templates and their readable names.

Templates are kept short, since a long one learns the habits of the languages trained on.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from ...linker.pair_table import OVERLAPS, Labels, PairTable, Scope, count_nearer, overlap, repeats
from ...ml.candidates import EVERYWHERE, Lane
from ...ml.codes import Buckets, Codebook
from ...ml.confidence import DESCRIPTION, NAME, NO_NAME, NamingCues
from ...ml.templates import Templates
from ...util.arrays import Bools, Ints, first_match, latest, run_starts
from .analysis.morphology import FEMININE, MASCULINE, PARTS_OF_SPEECH, PLURAL, SINGULAR
from .analysis.profile import ANIMACIES, FORMS, ROLES, Profile
from .analysis.syntax import ENTITIES

KINDS = Codebook("pronoun name description")
USES = Codebook("possessive reflexive reflexive-possessive", other="plain")
# What a pronoun can stand for. French "il" and "they" can stand for either.
EXPECTATIONS = Codebook("person thing", other="either")
FEW = Buckets(0, 1, 2, 3, 5, 9)
LENGTHS = Buckets(1, 2, 3, 5, 9)
# The bounds between a probe's levels of belief.
LEVELS = (0.1, 0.2, 0.3, 0.45, 0.6, 0.75)


def mention_columns(p: Profile) -> dict[str, Ints]:
    """Return each column by its name. None is a word, so all carry over to other languages."""
    t, m, size = p.tokens, p.mentions, len(p)
    head, is_pronoun = m.head, p.pronoun > 0
    heads_before, heads_after = repeats(p.wording.head, p.doc)
    wholes_before, _ = repeats(p.wording.whole, p.doc)
    enclosed = np.zeros(size, dtype=bool)
    enclosed[1:] = np.maximum.accumulate(m.end)[:-1] >= m.end[1:]
    pause = t.pos_in("PUNCT INTJ") | (t.position < 0)
    refers = np.where(is_pronoun, t.guesses.pronoun_refers[head], t.guesses.noun_refers[head])
    clause = t.clause[head]
    return {
        "kind": first_match(size, (is_pronoun, 1), (p.names.is_name, 2), default=3),
        "form": p.form,
        "use": (t.pronouns.possessive + 2 * t.pronouns.reflexive)[head] * is_pronoun,
        "plural": p.number == PLURAL,
        "person": p.pronoun_in("I we") + 2 * p.pronoun_in("you"),
        "expects": first_match(
            size,
            (p.animacy == ANIMACIES["person"], EXPECTATIONS["person"]),
            (p.pronoun_in("it this"), EXPECTATIONS["thing"]),
        ),
        "animacy": p.animacy,
        "entity": p.entity,
        "role": p.role,
        "pos": t.morphemes.pos[head],
        "refers": np.searchsorted(LEVELS, refers),
        "adrift": is_adrift(p),
        "main_clause": t.head[clause] == clause,
        "length": LENGTHS(m.end - m.start),
        "modified": p.wording.modifiers > 0,
        "nested": enclosed,
        "place": FEW(np.arange(size) - latest(run_starts(t.sentence[head]))),
        "quoted": t.quotation[head] > 0,
        "set_off": pause[m.start - 1] & pause[m.end],
        "heads_before": FEW(heads_before),
        "heads_after": FEW(heads_after),
        "wholes_before": FEW(wholes_before),
    }


def is_adrift(p: Profile) -> Bools:
    """Mark third-person pronouns with no mention of their number just before them.

    Such a pronoun often stands for nothing, as in "il pleut", and is a poor antecedent.
    """
    sentence, near = p.tokens.sentence[p.mentions.head], np.zeros(len(p), dtype=bool)
    for number in (SINGULAR, PLURAL):
        has_it = (p.number == number) | (p.number == 0)
        offers = has_it & ~p.pronoun_in("I we you")
        last = np.roll(latest(offers), 1)
        is_near = offers[last] & (last < np.arange(len(p))) & (sentence - sentence[last] <= 1)
        near |= has_it & is_near & (p.doc[last] == p.doc)
    return p.pronoun_in("he/she it they") & ~near


def any_language_lanes(p: Profile) -> list[Lane]:
    """Return the lanes. Agreement only widens the search, since a tagger may get it wrong."""
    words, name = p.wording, p.names.is_name
    anything = np.ones(len(p), dtype=bool)
    pronoun, noun = p.pronoun > 0, p.pronoun == 0
    speaking, third = p.pronoun_in("I we you"), p.pronoun_in("he/she it they")
    plural = p.number == PLURAL
    person = p.may_be_person & ~speaking
    he_or_she = p.pronoun_in("he/she")
    one_gender = np.isin(p.gender, (MASCULINE, FEMININE)) & ~plural
    definite = FORMS.among(p.form, "definite demonstrative possessed name")
    gender, form = p.gender.astype(np.uint64), p.pronoun.astype(np.uint64)
    near = [
        Lane(third, ~speaking, 16),
        Lane(pronoun, anything, 5),
        Lane(noun, anything, 3),
        Lane(definite, noun, 8),
    ]
    pronouns = [
        Lane(pronoun, pronoun, 4, form),
        Lane(pronoun, pronoun, 2, words.form),
        Lane(he_or_she, one_gender & ~speaking, 6, gender),
        Lane(he_or_she, person & ~plural, 5),
        Lane(p.pronoun_in("they we"), plural & ~speaking, 8),
        Lane(p.pronoun_in("I you"), p.pronoun_in("I you"), 6),
        Lane(speaking, person, 4),
        Lane(definite & person, (person | he_or_she), 4),
    ]
    same_words = [
        Lane(noun, noun, 5, words.head),
        Lane(noun, noun, 2, words.whole),
        Lane(noun, noun, 2, words.stem),
        Lane(definite, noun, 2, words.ending),
        Lane(definite, name, 3),
    ]
    # A name holds for a whole book, where "the door" does not.
    names = [
        Lane(name, name, 2, words.name, reach=EVERYWHERE),
        Lane(name, name, 3, words.last_name, reach=EVERYWHERE),
        Lane(name, name, 2, words.first_name, reach=EVERYWHERE),
        Lane(words.letters > 0, words.initials > 0, 1, words.letters, words.initials, EVERYWHERE),
        Lane(words.initials > 0, words.letters > 0, 1, words.initials, words.letters, EVERYWHERE),
    ]
    return _past_empty_subjects(p, near + pronouns) + same_words + names


def _past_empty_subjects(p: Profile, lanes: list[Lane]) -> list[Lane]:
    """A possessive whose clause has a noun for its subject passes over pronouns that are adrift.

    The languages trained on never use "he" as an empty subject, so no weight can learn this.
    """
    has_noun = (p.subject >= 0) & (p.pronoun[p.subject] == 0)
    passes = p.tokens.pronouns.possessive[p.mentions.head] & has_noun
    anchored = ~is_adrift(p)
    return [
        *(lane._replace(seeks=lane.seeks & ~passes) for lane in lanes),
        *(x._replace(seeks=x.seeks & passes, offered=x.offered & anchored) for x in lanes),
    ]


SENTENCES = Buckets(0, 1, 2, 3, 4, 6, 10, 20)
MENTIONS = Buckets(1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100)
RANKS = Buckets(0, 1, 2, 3, 4, 6, 9)
# "she" may stand for a masculine noun such as "minister", so that clash is told apart.
AGREEMENTS = Codebook("same clash same-in-grammar clash-in-grammar", other="unknown")
SYNTAX = Codebook(
    "inside object-of-subject object-under-subject subject-of-predicate clause-subject "
    "dependent same-clause clause-above clause-below same-sentence",
    other="other sentence",
)
QUOTING = Codebook("same-quote other-quote into-quote out-of-quote", other="no quote")
MATCHES = Codebook(
    "whole name head last-name first-name acronym stem ending head-in-other other-head-in",
    other="none",
)


def pronoun_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    """Return the relations of pairs whose anaphor is a pronoun."""
    relations = _common_relations(p, a, b)
    first, speaking = latest(run_starts(a)), p.pronoun_in("I we you")
    free = ~SYNTAX.among(relations["syntax"], "inside object-of-subject")
    fits = free & (relations["agreement"] != AGREEMENTS["clash"])
    fits &= np.where(speaking[a], p.may_be_person[b], ~speaking[b])
    fits &= ~p.natural[a] | p.may_be_person[b] | (p.pronoun[b] > 0)
    same_pronoun = fits & (p.pronoun[a] == p.pronoun[b])
    return relations | {
        "fits": fits,
        "same_word": p.wording.form[a] == p.wording.form[b],
        "rank": RANKS(count_nearer(fits, first)),
        "subjects_between": count_nearer(fits & (p.role[b] == ROLES["subject"]), first).clip(max=2),
        "same_between": count_nearer(same_pronoun, first).clip(max=2),
    }


def noun_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    """Return the relations of pairs whose anaphor is a name or a description."""
    w = p.wording

    def same(key: Ints) -> Bools:
        return (key[a] == key[b]) & (key[a] > 0)

    def abbreviates(short: Ints, long: Ints) -> Bools:
        return (w.letters[short] > 0) & (w.letters[short] == w.initials[long])

    match = first_match(
        len(a),
        (p.pronoun[b] > 0, 0),
        (same(w.whole), MATCHES["whole"]),
        (same(w.name), MATCHES["name"]),
        (same(w.head) | same(w.form), MATCHES["head"]),
        (same(w.last_name), MATCHES["last-name"]),
        (same(w.first_name), MATCHES["first-name"]),
        (abbreviates(a, b) | abbreviates(b, a), MATCHES["acronym"]),
        (same(w.stem), MATCHES["stem"]),
        (same(w.ending), MATCHES["ending"]),
        ((w.head_bit[a] & w.modifiers[b]) > 0, MATCHES["head-in-other"]),
        ((w.head_bit[b] & w.modifiers[a]) > 0, MATCHES["other-head-in"]),
    )
    first = latest(run_starts(a))
    same_head = MATCHES.among(match, "whole name head last-name")
    return _common_relations(p, a, b) | {
        "match": match,
        "heads_between": count_nearer(same_head, first).clip(max=3),
        "wholes_between": count_nearer(match == MATCHES["whole"], first).clip(max=2),
        "modifiers": overlap(w.modifiers[a], w.modifiers[b]),
        "names": overlap(w.name_words[a], w.name_words[b]),
        "numbers": overlap(w.numbers[a], w.numbers[b]),
    }


def _common_relations(p: Profile, a: Ints, b: Ints) -> dict[str, Ints]:
    t, head = p.tokens, p.mentions.head
    sentences = t.sentence[head[a]] - t.sentence[head[b]]
    number = _agreement(p.number[a], p.number[b])
    gender = _agreement(p.gender[a], p.gender[b])
    by_word = ~p.natural & (p.pronoun == 0)
    loose = (p.natural[a] & by_word[b] | by_word[a]) & (gender > 0)
    gender[loose] += AGREEMENTS["same-in-grammar"] - AGREEMENTS["same"]
    clash = (number == AGREEMENTS["clash"]) | (gender == AGREEMENTS["clash"])
    quote_a, quote_b = t.quotation[head[a]], t.quotation[head[b]]
    return {
        "sentences": SENTENCES(sentences),
        "mentions": MENTIONS(a - b),
        "number": number,
        "gender": gender,
        "agreement": np.where(clash, AGREEMENTS["clash"], gender),
        "syntax": _syntax(p, a, b) * (sentences == 0),
        "same_verb": t.morphemes.lemma[t.clause[head[a]]] == t.morphemes.lemma[t.clause[head[b]]],
        "quoting": first_match(
            len(a),
            (quote_a == quote_b, (quote_a > 0) * QUOTING["same-quote"]),
            (quote_a == 0, QUOTING["into-quote"]),
            (quote_b == 0, QUOTING["out-of-quote"]),
            default=QUOTING["other-quote"],
        ),
    }


def _agreement(a: Ints, b: Ints) -> Ints:
    return np.where(a & b > 0, AGREEMENTS["same"], AGREEMENTS["clash"]) * (a > 0) * (b > 0)


def _syntax(p: Profile, a: Ints, b: Ints) -> Ints:
    t, m = p.tokens, p.mentions
    clause_a, clause_b = t.clause[m.head[a]], t.clause[m.head[b]]
    is_subject = p.subject[a] == b
    is_object = is_subject & (p.role[a] == ROLES["object"])
    return first_match(
        len(a),
        (m.end[a] <= m.end[b], SYNTAX["inside"]),
        (is_object & (clause_a == clause_b), SYNTAX["object-of-subject"]),
        (is_object, SYNTAX["object-under-subject"]),
        (is_subject & (p.role[a] == ROLES["predicate"]), SYNTAX["subject-of-predicate"]),
        (is_subject, SYNTAX["clause-subject"]),
        (t.head[m.head[a]] == m.head[b], SYNTAX["dependent"]),
        (clause_a == clause_b, SYNTAX["same-clause"]),
        (t.clause[clause_a] == clause_b, SYNTAX["clause-above"]),
        (t.clause[clause_b] == clause_a, SYNTAX["clause-below"]),
        default=SYNTAX["same-sentence"],
    )


_NEW_PRONOUN = Templates(
    "new pronoun",
    """
    a.form a.use a.form+a.role a.person+a.refers a.form+a.refers a.form+a.quoted a.person+a.place
    """,
)
_NEW_NOUN = Templates(
    "new noun",
    """
    a.form a.form+a.plural a.kind+a.role a.kind+a.refers a.form+a.modified a.kind+a.length
    a.kind+a.animacy a.kind+a.entity a.kind+a.pos a.kind+a.heads_before a.kind+a.wholes_before
    a.kind+a.heads_after a.kind+a.nested a.kind+a.place a.kind+a.set_off
    """,
)
_PRONOUN_LINK = Templates(
    "pronoun link",
    """
    a.person+gender a.person+number agreement+b.kind a.person+fits a.form+number+b.kind
    a.form+b.form a.person+b.person+same_word a.person+a.expects+b.animacy a.person+b.entity
    a.person+b.animacy a.person+sentences+b.kind a.use+sentences a.person+mentions
    a.person+b.role a.use+b.role a.role+b.role a.person+rank a.person+fits+rank+b.kind
    a.person+subjects_between+b.role a.person+b.person+same_between+b.kind
    a.use+syntax a.person+syntax syntax+a.role a.person+b.person+quoting
    a.form+b.form+a.person+quoting a.person+b.nested a.person+b.main_clause+b.role
    a.person+b.place a.person+b.heads_before+b.kind a.person+b.heads_after+b.kind
    a.person+b.kind+b.refers a.person+same_verb a.person+b.set_off+b.kind b.pos
    a.person+b.adrift+b.kind b.adrift+rank a.use+syntax+b.kind
    """,
)
_NOUN_LINK = Templates(
    "noun link",
    """
    match match+a.kind+b.kind match+a.form a.form+b.form match+number gender+a.kind+b.kind
    match+a.kind+sentences match+mentions match+a.kind+heads_between match+wholes_between
    match+a.kind+modifiers match+names match+numbers a.kind+a.animacy+b.animacy
    match+a.kind+a.animacy a.entity+b.entity a.kind+syntax syntax+a.set_off a.kind+b.form+quoting
    a.role+b.role match+b.nested match+same_verb match+a.refers b.kind+b.heads_before
    b.kind+b.refers modifiers+sentences
    """,
)


def pair_table(p: Profile) -> PairTable:
    """Return what computes the features of this batch's pairs."""
    pronoun = p.pronoun > 0
    scopes = [
        Scope(_NEW_PRONOUN, pronoun, None),
        Scope(_NEW_NOUN, ~pronoun, None),
        Scope(_PRONOUN_LINK, pronoun, partial(pronoun_relations, p)),
        Scope(_NOUN_LINK, ~pronoun, partial(noun_relations, p)),
    ]
    return PairTable(mention_columns(p), scopes)


_KINDS = Codebook("possessive he/she it they pronoun coordination plural person", other="thing")


def naming_cues(p: Profile) -> NamingCues:
    """Return each mention's worth as a name, its head word and its kind."""
    size, pronoun = len(p), p.pronoun > 0
    rank = first_match(
        size,
        (pronoun | (p.form == FORMS["someone"]), NO_NAME),
        (p.names.is_name, NAME),
        default=DESCRIPTION,
    )
    kind = first_match(
        size,
        (p.pronoun_in("I we you this"), _KINDS["pronoun"]),
        (pronoun & p.tokens.pronouns.possessive[p.mentions.head], _KINDS["possessive"]),
        *((p.pronoun_in(name), _KINDS[name]) for name in ("he/she", "it", "they")),
        (p.mentions.coordination, _KINDS["coordination"]),
        (p.number == PLURAL, _KINDS["plural"]),
        (p.may_be_person, _KINDS["person"]),
    )
    return NamingCues(rank, p.wording.head, kind)


_YES_OR_NO = ("no", "yes")
_COUNT = ("0", "1", "2", "3")
_LEVELS = [f"{low:.0%}-{high:.0%}" for low, high in pairwise([0, *LEVELS, 1])]

LABELS: Labels = {
    "kind": ("kind", KINDS.names),
    "form": ("form", FORMS.names),
    "use": ("use", USES.names),
    "plural": ("plural", _YES_OR_NO),
    "person": ("person", ("third", "first", "second")),
    "expects": ("stands for", EXPECTATIONS.names),
    "animacy": ("animacy", ANIMACIES.names),
    "entity": ("entity type", ENTITIES.names),
    "role": ("role", ROLES.names),
    "pos": ("part of speech", PARTS_OF_SPEECH.names),
    "refers": ("seems to refer back", _LEVELS),
    "adrift": ("nothing just before it agrees", _YES_OR_NO),
    "main_clause": ("in the main clause", _YES_OR_NO),
    "length": ("length", LENGTHS.names),
    "modified": ("has modifiers", _YES_OR_NO),
    "nested": ("nested", _YES_OR_NO),
    "place": ("mentions before it in the sentence", FEW.names),
    "quoted": ("quoted", _YES_OR_NO),
    "set_off": ("set off by punctuation", _YES_OR_NO),
    "heads_before": ("earlier uses of the head", FEW.names),
    "heads_after": ("later uses of the head", FEW.names),
    "wholes_before": ("earlier uses of the phrase", FEW.names),
    "sentences": ("distance in sentences", SENTENCES.names),
    "mentions": ("distance in mentions", MENTIONS.names),
    "number": ("number agreement", AGREEMENTS.names),
    "gender": ("gender agreement", AGREEMENTS.names),
    "agreement": ("agreement", AGREEMENTS.names),
    "syntax": ("syntax", SYNTAX.names),
    "quoting": ("quotation", QUOTING.names),
    "same_verb": ("same verb", _YES_OR_NO),
    "same_word": ("same word", _YES_OR_NO),
    "fits": ("agrees and is free", _YES_OR_NO),
    "rank": ("nearer candidates that agree", RANKS.names),
    "subjects_between": ("nearer subjects that agree", _COUNT),
    "same_between": ("nearer uses of the pronoun", _COUNT),
    "heads_between": ("nearer head matches", _COUNT),
    "wholes_between": ("nearer phrase matches", _COUNT),
    "match": ("string match", MATCHES.names),
    "modifiers": ("modifiers", OVERLAPS.names),
    "names": ("words of the name", OVERLAPS.names),
    "numbers": ("numbers in the phrase", OVERLAPS.names),
}
