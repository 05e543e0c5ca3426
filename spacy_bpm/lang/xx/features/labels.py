"""Readable names for features, for `explain`."""

from itertools import pairwise

from ....linker.counting import OVERLAPS
from ....linker.pair_table import Labels
from ..analysis.morphology import PARTS_OF_SPEECH
from ..analysis.profile import ANIMACIES, FORMS, ROLES
from ..analysis.syntax import ENTITIES
from . import columns, relations

_YES_OR_NO = ("no", "yes")
_COUNT = ("0", "1", "2", "3")
_LEVELS = [f"{low:.0%}-{high:.0%}" for low, high in pairwise([0, *columns.LEVELS, 1])]

LABELS: Labels = {
    "kind": ("kind", columns.KINDS.names),
    "form": ("form", FORMS.names),
    "use": ("use", columns.USES.names),
    "plural": ("plural", _YES_OR_NO),
    "person": ("person", ("third", "first", "second")),
    "expects": ("stands for", columns.EXPECTATIONS.names),
    "animacy": ("animacy", ANIMACIES.names),
    "entity": ("entity type", ENTITIES.names),
    "role": ("role", ROLES.names),
    "pos": ("part of speech", PARTS_OF_SPEECH.names),
    "refers": ("seems to refer back", _LEVELS),
    "adrift": ("nothing just before it agrees", _YES_OR_NO),
    "main_clause": ("in the main clause", _YES_OR_NO),
    "length": ("length", columns.LENGTHS.names),
    "modified": ("has modifiers", _YES_OR_NO),
    "nested": ("nested", _YES_OR_NO),
    "place": ("mentions before it in the sentence", columns.FEW.names),
    "quoted": ("quoted", _YES_OR_NO),
    "set_off": ("set off by punctuation", _YES_OR_NO),
    "heads_before": ("earlier uses of the head", columns.FEW.names),
    "heads_after": ("later uses of the head", columns.FEW.names),
    "wholes_before": ("earlier uses of the phrase", columns.FEW.names),
    "sentences": ("distance in sentences", relations.SENTENCES.names),
    "mentions": ("distance in mentions", relations.MENTIONS.names),
    "number": ("number agreement", relations.AGREEMENTS.names),
    "gender": ("gender agreement", relations.AGREEMENTS.names),
    "agreement": ("agreement", relations.AGREEMENTS.names),
    "syntax": ("syntax", relations.SYNTAX.names),
    "quoting": ("quotation", relations.QUOTING.names),
    "same_verb": ("same verb", _YES_OR_NO),
    "same_word": ("same word", _YES_OR_NO),
    "fits": ("agrees and is free", _YES_OR_NO),
    "rank": ("nearer candidates that agree", relations.RANKS.names),
    "subjects_between": ("nearer subjects that agree", _COUNT),
    "same_between": ("nearer uses of the pronoun", _COUNT),
    "heads_between": ("nearer head matches", _COUNT),
    "wholes_between": ("nearer phrase matches", _COUNT),
    "match": ("string match", relations.MATCHES.names),
    "modifiers": ("modifiers", OVERLAPS.names),
    "names": ("words of the name", OVERLAPS.names),
    "numbers": ("numbers in the phrase", OVERLAPS.names),
}
