"""Read from the encoder what a pipeline's morphology leaves open.

A probe is a linear function of a word's state in the encoder. The encoder gives words of like
meaning like states in every language, so a probe that was fitted on "our" also knows "notre".
"""

from typing import NamedTuple

from ....encoder.attention import Encoder
from ....linker.tokens import Tokens
from ....ml.codes import Codebook
from ....util.arrays import Floats
from ....weights import Tables

PROBED_LAYER = 4
STATE_WIDTH = 768
# "own" is a reflexive of any gender and number. Code 0 is for "someone", "each" and the like.
FAMILIES = Codebook("I we you he she it they own this who", other="none")
N_OUTPUTS = len(FAMILIES.names) + 4


class Guesses(NamedTuple):
    """The probes' estimates for each word. Each is near 1 for yes and near 0 for no."""

    family: Floats  # a column for each of FAMILIES; meant for pronouns and determiners
    pronoun_refers: Floats  # The pronoun refers back, unlike the "it" of "it rains".
    noun_refers: Floats  # The noun heads a phrase that refers back.
    person: Floats  # The noun stands for one or more people.
    female: Floats  # The person's name is a woman's.


def has_sound_probes(tables: Tables) -> bool:
    """Say whether the tables hold the probes: a column each, with the intercept last."""
    probes = tables.get("probes")
    return probes is not None and probes.shape == (STATE_WIDTH + 1, N_OUTPUTS)


def read_guesses(tokens: Tokens, encoder: Encoder, tables: Tables) -> Guesses:
    """Apply the probes to every word."""
    probes = tables["probes"]
    outputs = encoder.project(tokens, PROBED_LAYER, probes[:-1]) + probes[-1]
    n_families = len(FAMILIES.names)
    return Guesses(outputs[:, :n_families], *outputs[:, n_families:].T)
