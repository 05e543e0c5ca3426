"""What the learned word tables say about nouns, verbs and first names."""

from typing import NamedTuple

import numpy as np

from ....linker.mentions import Tables
from ....ml.codes import Codebook
from ....util.arrays import Hashes, Ints

CATEGORIES = Codebook(
    "person maybe-person animal group place time object abstract", other="unknown"
)
NAME_GENDERS = Codebook("either likely-male likely-female male female", other="no first name")
# WordNet's lexicographer files 3 to 43, in their order.
SENSES = Codebook(
    "top act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time v.body v.change v.cognition v.communication v.competition "
    "v.consumption v.contact v.creation v.emotion v.motion v.perception v.possession v.social "
    "v.stative v.weather",
    other="unknown",
)


class Entries(NamedTuple):
    category: Ints
    noun_sense: Ints
    verb_sense: Ints
    name_gender: Ints


def word_keys(lower: Hashes) -> Ints:
    return (lower >> np.uint64(32)).astype(np.uint32)


def look_up(tables: Tables, lower: Hashes) -> Entries:
    """The entries for lower-case words; 0 in every column for an unknown one."""
    known, keys = tables["lexicon_keys"], word_keys(lower)
    place = known[:-1].searchsorted(keys)
    entries = tables["lexicon_entries"].take(place, axis=0) * (known[place] == keys)[:, None]
    return Entries(*entries.T.astype(np.intp))
