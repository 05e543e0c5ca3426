"""Readable names for features, for `explain`."""

from collections.abc import Sequence

import numpy as np

from ....linker.pair_table import OVERLAPS, Labels, name_feature
from ....linker.tokens import CASINGS
from ..analysis.lexicon import CATEGORIES, EXPECTATIONS, SENSES
from ..analysis.profile import FORMS
from ..analysis.syntax import EnglishTokens
from ..analysis.uses_of_it import DUMMIES, USES
from ..analysis.wordlists import DEPS, ENTITIES, TAGS
from . import columns, cues, relations

_YES_OR_NO = ("no", "yes")
_COUNT = ("0", "1", "2", "3")


def _bit_names(names: Sequence[str]) -> list[str]:
    return [
        "+".join(name for k, name in enumerate(names) if bits >> k & 1) or "none"
        for bits in range(1 << len(names))
    ]


# For each column: what it is called, and the names of its values, or None where they are words.
_COLUMNS: Labels = {
    "kind": ("kind", columns.KINDS.names),
    "form": ("form", FORMS.names),
    "case": ("case", columns.CASES.names),
    "plural": ("plural", _YES_OR_NO),
    "person": ("person", ("third", "first", "second")),
    "category": ("animacy", CATEGORIES.names),
    "sense": ("noun class", SENSES.names),
    "entity": ("entity type", ENTITIES.names),
    "role": ("role", columns.ROLES.names),
    "dep": ("dependency", DEPS.names),
    "tag": ("tag", TAGS.names),
    "casing": ("casing", CASINGS),
    "word": ("head word", None),
    "first_word": ("first word", None),
    "last_word": ("last word", None),
    "word_before": ("word before", None),
    "word_after": ("word after", None),
    "second_word_after": ("second word after", None),
    "tag_before": ("tag before", TAGS.names),
    "tag_after": ("tag after", TAGS.names),
    "governor": ("governor", None),
    "governor_tag": ("governor's tag", TAGS.names),
    "verb": ("verb", None),
    "verb_dep": ("clause type", DEPS.names),
    "verb_sense": ("verb class", SENSES.names),
    "complements": ("verb's complements", _bit_names(columns.COMPLEMENTS)),
    "modifiers": ("modifiers", _bit_names(columns.MODIFIERS)),
    "predicate": ("predicate", None),
    "predicate_tag": ("predicate's tag", TAGS.names),
    "embedding": ("clause depth", _COUNT),
    "length": ("length", columns.LENGTHS.names),
    "nested": ("nested", _YES_OR_NO),
    "place": ("mentions before it in the sentence", columns.FEW.names),
    "quoted": ("quoted", _YES_OR_NO),
    "question": ("in a question", _YES_OR_NO),
    "set_off": ("set off by punctuation", _YES_OR_NO),
    "heads_before": ("earlier uses of the head", columns.FEW.names),
    "heads_after": ("later uses of the head", columns.FEW.names),
    "cores_before": ("earlier uses of the phrase", columns.FEW.names),
    "cores_after": ("later uses of the phrase", columns.FEW.names),
    "dummy": ("dummy it", DUMMIES.names),
    "titled": ("has a title", _YES_OR_NO),
    "sentences": ("distance in sentences", relations.SENTENCES.names),
    "mentions": ("distance in mentions", relations.MENTIONS.names),
    "agreement": ("gender agreement", relations.AGREEMENTS.names),
    "syntax": ("syntax", relations.SYNTAX.names),
    "quoting": ("quotation", relations.QUOTING.names),
    "same_verb": ("same verb", _YES_OR_NO),
    "same_governor": ("same governor", _YES_OR_NO),
    "same_sense": ("same noun class", _YES_OR_NO),
    "rank": ("nearer candidates that agree", relations.RANKS.names),
    "subjects_between": ("nearer subjects that agree", _COUNT),
    "same_between": ("nearer uses of the pronoun", _COUNT),
    "heads_between": ("nearer head matches", _COUNT),
    "cores_between": ("nearer phrase matches", _COUNT),
    "match": ("string match", relations.MATCHES.names),
    "premodifiers": ("modifiers before the head", OVERLAPS.names),
    "postmodifiers": ("modifiers after the head", OVERLAPS.names),
    "all_modifiers": ("all modifiers", OVERLAPS.names),
    "names": ("names in the phrase", OVERLAPS.names),
    "numbers": ("numbers in the phrase", OVERLAPS.names),
    "possessors": ("possessors", OVERLAPS.names),
    "being": ("kind of being", columns.BEINGS.names),
    "entity_being": ("entity's kind of being", columns.BEINGS.names),
    "entity_kind": ("entity's last noun", columns.KINDS.names),
    "entity_uses": ("entity's earlier mentions", columns.FEW.names),
    "use": ("use of it", USES.names),
    "expected": ("neighbouring words ask for", EXPECTATIONS.names),
    "may_be_firm": ("may be a firm", _YES_OR_NO),
    "relational": ("relative or friend", _YES_OR_NO),
    "predicate_being": ("predicate's kind of being", ("no predicate", *columns.BEINGS.names)),
    "fronted": ("before its sentence's subject", _YES_OR_NO),
    "grandparent": ("preposition's governor", None),
    "talk": ("questions and interjections nearby", columns.TALK.names),
    "number": ("number", relations.NUMBERS.names),
    "words": ("distance in words", relations.WORD_DISTANCES.names),
    "guessed": ("first guess", _YES_OR_NO),
    "is_latest": ("entity's latest mention", _YES_OR_NO),
    "habit": ("entity's pronouns elsewhere", relations.HABITS.names),
    "cue": ("cue", cues.PRONOUN_CUES.names),
    "verdict": ("cues speak", cues.VERDICTS.names),
    "namesake": ("name's bearer", relations.NAMESAKES.names),
    "kinship": ("meaning of the noun", relations.KINSHIPS.names),
    "noun_cue": ("cue", cues.NOUN_CUES.names),
}


class FeatureNamer:
    """Turns the values of one feature into a name, with the words of this batch spelled out."""

    def __init__(self, tokens: EnglishTokens) -> None:
        self._tokens = tokens
        self._short_hashes = tokens.lower.astype(np.uint32)
        self._words = {0: "none", columns.GENDERED_PRONOUN: "he/she"}

    def __call__(self, values: dict[str, int]) -> str:
        return name_feature(_COLUMNS, values, self._word)

    def _word(self, value: int) -> str:
        if value not in self._words:
            row = int((self._short_hashes == value).argmax())
            self._words[value] = repr(self._tokens.text(row, row + 1).lower())
        return self._words[value]
