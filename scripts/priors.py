"""The weights that training starts from, and is pulled back towards.

Some cues of English are well known but so rare that the corpora hardly show them: a reason given
for a verb like "blame" occurs twice. Such a feature starts from a value that is set here, in
units of the margin. All others start from zero, and the data may overrule either.
"""

import numpy as np

from spacy_bpm.lang.en.features.cues import NOUN_CUES, PRONOUN_CUES
from spacy_bpm.lang.en.features.templates import TEMPLATE_SETS
from spacy_bpm.ml.templates import weight_rows
from spacy_bpm.util.arrays import Floats

# By the one column that a template reads, and then by its value.
_PRIORS = {
    "cue": {
        PRONOUN_CUES["cause"]: 0.8,
        PRONOUN_CUES["not-the-cause"]: -0.6,
        PRONOUN_CUES["source-of-finding"]: -1.2,
        PRONOUN_CUES["topic-of-finding"]: 0.8,
        PRONOUN_CUES["owner-conjunct"]: 1.4,
        PRONOUN_CUES["firm-for-speaker"]: 1.0,
        PRONOUN_CUES["thing-for-speaker"]: -1.0,
        PRONOUN_CUES["plural-is-near"]: -1.0,
        PRONOUN_CUES["one-of-two"]: -2.0,
        PRONOUN_CUES["role"]: -0.8,
        PRONOUN_CUES["later-subject"]: 0.4,
        PRONOUN_CUES["own-report"]: 0.5,
        PRONOUN_CUES["someone"]: 0.5,
    },
    "noun_cue": {
        NOUN_CUES["firm-described"]: 0.6,
        NOUN_CUES["firm-mentioned"]: 0.8,
        NOUN_CUES["epithet"]: 1.0,
        NOUN_CUES["any-person"]: 1.1,
    },
}


def prior_weights(bits: int = 20) -> Floats:
    """Return a weight vector for en.2's linear scorer that is zero but for the rare cues."""
    weights = np.zeros(2**bits, dtype=np.float32)
    for templates in TEMPLATE_SETS:
        for column, priors in _PRIORS.items():
            if (column,) in templates.templates:
                table = np.zeros((len(templates.columns), len(priors)), dtype=np.uint32)
                table[templates.columns.index(column)] = list(priors)
                hashes = templates.hashes(table)[templates.templates.index((column,))]
                weights[weight_rows(hashes, len(weights))] = list(priors.values())
    return weights
