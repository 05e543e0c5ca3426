"""Readable names for features, for `explain`."""

from collections.abc import Sequence

import numpy as np

from ....linker.tokens import CASINGS
from ..analysis.dummy_it import DUMMIES
from ..analysis.lexicon import CATEGORIES, SENSES
from ..analysis.profile import FORMS
from ..analysis.syntax import EnglishTokens
from ..analysis.wordlists import DEPS, ENTITIES, TAGS
from . import columns, relations

_YES_OR_NO = ("no", "yes")
_COUNT = ("0", "1", "2", "3")


def _bit_names(names: Sequence[str]) -> list[str]:
    return [
        "+".join(name for k, name in enumerate(names) if bits >> k & 1) or "none"
        for bits in range(1 << len(names))
    ]


# For each column: what it is called, and the names of its values, or None where they are words.
_COLUMNS: dict[str, tuple[str, Sequence[str] | None]] = {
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
    "premodifiers": ("modifiers before the head", relations.OVERLAPS.names),
    "postmodifiers": ("modifiers after the head", relations.OVERLAPS.names),
    "all_modifiers": ("all modifiers", relations.OVERLAPS.names),
    "names": ("names in the phrase", relations.OVERLAPS.names),
    "numbers": ("numbers in the phrase", relations.OVERLAPS.names),
    "possessors": ("possessors", relations.OVERLAPS.names),
}
_SIDES = {"a": "mention ", "b": "antecedent ", "": ""}


class FeatureNamer:
    def __init__(self, tokens: EnglishTokens) -> None:
        self._tokens = tokens
        self._short_hashes = tokens.lower.astype(np.uint32)
        self._words = {0: "none", columns.GENDERED_PRONOUN: "he/she"}

    def __call__(self, values: dict[str, int]) -> str:
        parts = []
        for column, value in values.items():
            side, _, name = column.rpartition(".")
            title, names = _COLUMNS[name]
            parts.append(f"{_SIDES[side]}{title}={names[value] if names else self._word(value)}")
        return ", ".join(parts)

    def _word(self, value: int) -> str:
        if value not in self._words:
            row = int((self._short_hashes == value).argmax())
            self._words[value] = repr(self._tokens.text(row, row + 1).lower())
        return self._words[value]
