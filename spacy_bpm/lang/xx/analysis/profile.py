"""Everything that is known of each mention on its own."""

from dataclasses import dataclass

import numpy as np

from ....linker.mentions import Mentions
from ....ml.codes import Codebook
from ....ml.natures import ANYTHING
from ....util.arrays import Bools, Ints, first_match, range_sums
from .fingerprints import Names, Wording, read_names, read_wording
from .morphology import CASES, DEFINITENESS, FEMININE, MASCULINE, PLURAL
from .pronouns import PRONOUNS
from .syntax import ENTITIES, Words

# The pronouns come first, so they keep their codes.
FORMS = Codebook(
    f"{' '.join(PRONOUNS.names[1:])} {' '.join(DEFINITENESS.names[1:])} "
    "name coordination possessed counted bare someone"
)
ROLES = Codebook("subject object prepositional possessor modifier predicate")
ANIMACIES = Codebook("thing likely-thing likely-person person", other="unknown")
_FORM_OF_DEFINITENESS = DEFINITENESS.mapping_to(FORMS, {n: n for n in DEFINITENESS.names[1:]})
# The bounds between the ANIMACIES, and those outside which a name's gender counts as known.
_PERSON_BOUNDS = (0.15, 0.35, 0.6)
_MALE_BELOW, _FEMALE_ABOVE = 0.25, 0.6


@dataclass
class Profile:
    """For each mention. A column that points at a mention holds -1 for none."""

    tokens: Words
    mentions: Mentions
    names: Names
    wording: Wording
    doc: Ints
    pronoun: Ints  # one of PRONOUNS
    form: Ints
    number: Ints
    gender: Ints
    natural: Bools  # The gender is that of a person, and not only of a word.
    animacy: Ints
    entity: Ints
    role: Ints
    subject: Ints  # of the mention's clause
    nature: Ints  # what the user's hints allow
    hinted: Bools

    def __len__(self) -> int:
        return len(self.doc)

    def pronoun_in(self, names: str) -> Bools:
        """Mark the mentions that are one of these PRONOUNS."""
        return PRONOUNS.among(self.pronoun, names)

    @property
    def may_be_person(self) -> Bools:
        """Mark the mentions that probably stand for people."""
        return ANIMACIES.among(self.animacy, "likely-person person")


def describe(t: Words, m: Mentions) -> Profile:
    """Work out what each mention is, and what part it plays in its clause."""
    size, head, inflection = len(m), m.head, t.morphemes.inflection
    pronoun = t.pronouns.form[head] * ~m.coordination
    is_pronoun = pronoun > 0
    names = read_names(t, m)
    key_word = np.where(names.is_name, names.first, head)
    entity = t.entity[key_word] * ~is_pronoun
    # The tagger is surer of an article's gender and number than of a rare noun's.
    determiner = _determiners(t)[head]
    determiner *= determiner >= m.start

    def agreed(column: Ints) -> Ints:
        return np.where(column[head] > 0, column[head], column[determiner])

    is_person = entity == ENTITIES["person"]
    animacy = first_match(
        size,
        (PRONOUNS.among(pronoun, "I we you"), ANIMACIES["person"]),
        (is_pronoun, 0),
        (is_person & (t.guesses.person[key_word] > _PERSON_BOUNDS[1]), ANIMACIES["person"]),
        default=1 + np.searchsorted(_PERSON_BOUNDS, t.guesses.person[head] + is_person * 0.2),
    )
    named_person = names.is_name & ANIMACIES.among(animacy, "likely-person person")
    female = t.guesses.female[names.first]
    gender = first_match(
        size,
        (is_pronoun, t.pronouns.gender[head]),
        (m.coordination, 0),
        (named_person & (female < _MALE_BELOW), MASCULINE),
        (named_person & (female > _FEMALE_ABOVE), FEMININE),
        (named_person & (names.first <= head), 0),
        default=agreed(inflection.gender),
    )
    number = first_match(
        size,
        (m.coordination, PLURAL),
        (is_pronoun, t.pronouns.number[head]),
        (named_person & (agreed(inflection.number) == 0), 1),
        default=agreed(inflection.number),
    )
    doc = t.doc[head]
    # Where nouns have genders, "he" and "she" also stand for things, unless marked otherwise.
    gendered = np.bincount(t.doc, t.pos_in("NOUN") & (inflection.gender > 0)) > 0
    of_people = ~gendered[doc] | (inflection.human[head] == 1)
    he_or_she = (pronoun == PRONOUNS["he/she"]) & np.isin(gender, (MASCULINE, FEMININE))
    animacy[he_or_she & of_people] = ANIMACIES["person"]
    role, subject = _roles(t, m)
    return Profile(
        tokens=t,
        mentions=m,
        names=names,
        wording=read_wording(t, m, names),
        doc=doc,
        pronoun=pronoun,
        form=_forms(t, m, pronoun, names, determiner),
        number=number,
        gender=gender,
        natural=named_person | he_or_she & of_people,
        animacy=animacy,
        entity=entity,
        role=role,
        subject=subject,
        nature=np.full(size, ANYTHING),
        hinted=np.zeros(size, dtype=bool),
    )


def _determiners(t: Words) -> Ints:
    """Return each word's first determiner or possessive, or 0."""
    rows = ((t.pos_in("DET") | t.pronouns.possessive) & (t.head != np.arange(len(t)))).nonzero()[0]
    found = np.zeros(len(t), dtype=np.intp)
    found[t.head[rows[::-1]]] = rows[::-1]
    return found


def _forms(t: Words, m: Mentions, pronoun: Ints, names: Names, determiner: Ints) -> Ints:
    definiteness = t.morphemes.inflection.definiteness
    # Some languages mark it on the noun itself.
    suffixed = definiteness[m.head] == DEFINITENESS["definite"]
    return first_match(
        len(m),
        (pronoun > 0, pronoun),
        (m.coordination, FORMS["coordination"]),
        (names.is_name, FORMS["name"]),
        (t.pos_in("PRON")[m.head], FORMS["someone"]),
        (t.pronouns.possessive[determiner], FORMS["possessed"]),
        (definiteness[determiner] > 0, _FORM_OF_DEFINITENESS[definiteness[determiner]]),
        (suffixed, FORMS["definite"]),
        (determiner > 0, FORMS["quantified"]),
        (range_sums(t.pos_in("NUM"), m.start, m.head + 1) > 0, FORMS["counted"]),
        default=FORMS["bare"],
    )


def _roles(t: Words, m: Mentions) -> tuple[Ints, Ints]:
    """Return each mention's role, and the subject of its clause.

    The subject is the first argument in the nominative, or else the first before the verb.
    """
    size, head = len(m), m.head
    case, clause, governor = t.morphemes.inflection.case[head], t.clause[head], t.governor[head]
    under_noun = t.pos_in("NOUN PROPN PRON NUM CCONJ")[governor] & (governor != head)
    has_copula = t.has_child(t.pos_in("AUX"))
    under_noun &= ~(has_copula[governor] & (head < governor) & ~t.pronouns.possessive[head])
    is_conjunct = np.zeros(size, dtype=bool)
    is_conjunct[1:] = head[1:] == head[:-1]
    owner = t.pronouns.possessive[head] | under_noun & (case == CASES["genitive"])
    owner |= under_noun & t.has_child(t.pos_in("PART"))[head] & (head < governor)
    role = first_match(
        size,
        (owner, ROLES["possessor"]),
        (under_noun | is_conjunct, ROLES["modifier"]),
        (t.has_adposition[head], ROLES["prepositional"]),
        (t.pos_in("VERB AUX")[head], ROLES["object"]),
        (has_copula[head], ROLES["predicate"]),
        (governor == head, 0),
        default=ROLES["object"],
    )
    nominative = case == CASES["nominative"]
    eligible = (role == ROLES["object"]) & (nominative | (case == 0) & (head < clause))
    eligible &= ~t.pronouns.reflexive[head] & ~t.pos_in("VERB AUX")[head]
    eligible &= t.entity[head] != ENTITIES["quantity"]
    subject_of = np.full(len(t), -1)
    for marked in (eligible, eligible & nominative):
        chosen = marked.nonzero()[0][::-1]
        subject_of[clause[chosen]] = chosen
    subject = subject_of[clause]
    role[(role == ROLES["object"]) & t.pos_in("AUX")[governor]] = ROLES["predicate"]
    role[subject == np.arange(size)] = ROLES["subject"]
    # An infinitive, or a second verb, shares the subject of the clause above.
    return role, np.where(subject < 0, subject_of[t.clause[clause]], subject)
