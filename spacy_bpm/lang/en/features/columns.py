"""The values of one mention that feature templates read."""

import numpy as np

from ....linker.counting import repeats
from ....ml.codes import Buckets, Codebook
from ....util.arrays import Ints, first_match, latest, run_starts
from ..analysis.lexicon import look_up
from ..analysis.profile import Profile
from ..analysis.wordlists import DEPS, FAMILIES, FAMILY_OF_WORD, WORDS

KINDS = Codebook("pronoun name description")
ROLES = Codebook("subject object prepositional possessor predicate apposition conjunct modifier")
CASES = Codebook("possessive reflexive", other="plain")
FEW = Buckets(0, 1, 2, 3, 5, 9)
LENGTHS = Buckets(1, 2, 3, 4, 6, 9, 15)
COMPLEMENTS = ("acomp", "attr", "ccomp", "xcomp", "dobj", "advcl")
MODIFIERS = ("amod", "compound", "nummod", "prep", "relcl", "appos")

_ROLE_OF_DEP = DEPS.mapping_to(
    ROLES,
    {
        "subject": "nsubj nsubjpass",
        "object": "dobj dative",
        "prepositional": "pobj",
        "possessor": "poss",
        "predicate": "attr oprd",
        "apposition": "appos",
        "conjunct": "conj",
        "modifier": "compound nmod amod",
    },
)
_CHILD_BITS = DEPS.table({1 << k: dep for k, dep in enumerate(COMPLEMENTS + MODIFIERS)})
_GENDERED = FAMILIES.among(FAMILY_OF_WORD, "he she")
GENDERED_PRONOUN = 1  # Stands for any of them where they are a neighbouring word.


def mention_columns(p: Profile) -> dict[str, Ints]:
    """Return the columns by the names that templates use. labels.py says what each means."""
    t, m, size = p.tokens, p.mentions, len(p)
    head, governor = m.head, t.head[m.head]
    verb = p.clauses.verb[head]
    word = np.where(_GENDERED[t.word], np.uint64(GENDERED_PRONOUN), t.lower)
    pronoun = p.family > 0
    role = _ROLE_OF_DEP[t.dep[head]]
    role[(p.mention_at[head] != np.arange(size)) & ~pronoun] = ROLES["conjunct"]
    children = np.zeros(len(t), dtype=np.intp)
    np.bitwise_or.at(children, t.head, _CHILD_BITS[t.dep])
    predicate = t.child(t.dep_in("acomp attr oprd"))[verb]
    sentence = t.sentence[head]
    sentence_end = t.sentence.searchsorted(sentence, side="right") - 1
    heads_before, heads_after = repeats(p.wording.head, p.doc)
    cores_before, cores_after = repeats(p.wording.core, p.doc)
    enclosed = np.zeros(size, dtype=bool)
    enclosed[1:] = np.maximum.accumulate(m.end)[:-1] >= m.end[1:]
    set_off = t.tag_in(", . : `` '' UH") | (t.position < 0)
    return {
        "kind": first_match(size, (pronoun, 1), (p.names.is_name, 2), default=3),
        "form": p.form,
        "case": (role == ROLES["possessor"]) + 2 * p.reflexive * (role != ROLES["possessor"]),
        "plural": p.plural,
        "person": FAMILIES.among(p.family, "I we") + 2 * (p.family == FAMILIES["you"]),
        "category": p.category,
        "sense": p.sense,
        "entity": t.entity[head],
        "role": role,
        "dep": t.dep[head],
        "tag": t.tag[head],
        "casing": t.casing[head],
        "word": word[head],
        "first_word": word[m.start],
        "last_word": word[m.end - 1],
        "word_before": word[m.start - 1],
        "word_after": word[m.end],
        "tag_before": t.tag[m.start - 1],
        "tag_after": t.tag[m.end],
        "second_word_after": word[m.end + 1],
        "governor": word[governor],
        "governor_tag": t.tag[governor],
        "verb": word[verb],
        "verb_dep": t.dep[verb],
        "verb_sense": look_up(p.tables, t.lower[verb]).verb_sense,
        "complements": children[verb] & (1 << len(COMPLEMENTS)) - 1,
        "modifiers": children[head] >> len(COMPLEMENTS),
        "predicate": word[predicate],
        "predicate_tag": t.tag[predicate],
        "embedding": p.clauses.embedding[head],
        "length": LENGTHS(m.end - m.start),
        "nested": enclosed,
        "place": FEW(np.arange(size) - latest(run_starts(sentence))),
        "quoted": p.quotes.opening[head] > 0,
        "question": t.word[sentence_end] == WORDS["?"],
        "set_off": set_off[m.start - 1] & set_off[m.end],
        "heads_before": FEW(heads_before),
        "heads_after": FEW(heads_after),
        "cores_before": FEW(cores_before),
        "cores_after": FEW(cores_after),
        "dummy": p.dummy,
        "titled": p.names.titled & p.names.is_name,
    }
