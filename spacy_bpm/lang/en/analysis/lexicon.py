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
_N_SYMBOLS = 1000


class Entries(NamedTuple):
    category: Ints
    noun_sense: Ints
    verb_sense: Ints
    name_gender: Ints


def word_keys(lower: Hashes) -> Ints:
    """Return the high half of each hash. Words like "mark" are symbols of spaCy's, with low ids."""
    return np.where(lower < _N_SYMBOLS, lower, lower >> np.uint64(32)).astype(np.uint32)


def look_up(tables: Tables, lower: Hashes) -> Entries:
    """Return the entries of lower-case words. An unknown word has 0 in every column."""
    known, keys = tables["lexicon_keys"], word_keys(lower)
    if not 0 < known[:2].max() < _N_SYMBOLS:  # Release 0.1.0 filed all symbols under 0.
        keys[lower < _N_SYMBOLS] = 0
    place = known[:-1].searchsorted(keys)
    entries = tables["lexicon_entries"].take(place, axis=0) * (known[place] == keys)[:, None]
    return Entries(*entries.T.astype(np.intp))


def is_sound_lexicon(tables: Tables) -> bool:
    """Say whether the tables hold sorted keys, and for each a row of codes that exist."""
    keys, entries = tables.get("lexicon_keys"), tables.get("lexicon_entries")
    if keys is None or entries is None or keys.ndim != 1 or keys.dtype != np.uint32:
        return False
    sizes = [len(codebook.names) for codebook in (CATEGORIES, SENSES, SENSES, NAME_GENDERS)]
    return (
        len(keys) > 0
        and entries.shape == (len(keys), len(sizes))
        and entries.dtype.kind == "u"
        and bool((entries < sizes).all() and (keys[1:] >= keys[:-1]).all())
    )
