"""What the learned word tables say about nouns, verbs and first names, and about their meanings."""

from typing import NamedTuple

import numpy as np

from ....ml.codes import Codebook
from ....util.arrays import Bools, Hashes, Ints
from ....weights import Tables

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


# scripts/word_classes.txt says what each class is for. A word has a bit for each of its classes.
WORD_CLASSES = Codebook(
    "credits affects reports brings renders takes-of takes-from takes-for takes-with "
    "ambient clock firm-noun firm-word relational any-person"
)
# The places beside a word whose usual filler is known: a verb's subject with and without an
# object, its object, what an adjective is said of, and a noun's possessor.
SLOTS = ("transitive", "intransitive", "object", "described", "possessor")
EXPECTATIONS = Codebook("thing mostly-thing either mostly-agent agent", other="unknown")
N_SENSES = 2


class Meanings:
    """Looks every word of a batch up once. Methods take rows of the token table."""

    def __init__(self, tables: Tables, lower: Hashes) -> None:
        known, keys = tables["lexicon_keys"], word_keys(lower)
        self._tables = tables
        self._place = known[:-1].searchsorted(keys)
        self.is_listed = known[self._place] == keys
        self._classes = tables["word_classes"][self._place] * self.is_listed

    def in_class(self, rows: Ints, names: str) -> Bools:
        """Say which words are in one of the space-separated classes."""
        return (self._classes[rows] & class_bits(names)) > 0

    def expectation(self, rows: Ints, slot: Ints) -> Ints:
        """Return whether each word usually has an agent or a thing in that one of its SLOTS."""
        return self._tables["expectations"][slot, self._place[rows]] * self.is_listed[rows]

    def concepts(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the numbers of each noun's commonest senses, and where their subtrees end.

        Senses are numbered depth first, so one is a kind of another if it lies in that range.
        """
        first = self._tables["concepts"][:, self._place[rows]] * self.is_listed[rows]
        return first, first + self._tables["concept_sizes"][first]


def class_bits(names: str) -> int:
    """Return the bits that stand for the space-separated word classes."""
    return sum(1 << WORD_CLASSES[name] - 1 for name in names.split())


def has_sound_meanings(tables: Tables) -> bool:
    """Say whether these tables have an entry for each word of the lexicon, and codes that exist."""
    size = len(tables["lexicon_keys"])
    names = ("word_classes", "expectations", "concepts", "concept_sizes")
    if not all(name in tables and tables[name].dtype.kind == "u" for name in names):
        return False
    classes, expectations, concepts, sizes = (tables[name] for name in names)
    return (
        (classes.shape, classes.dtype) == ((size,), np.uint16)
        and (expectations.shape, concepts.shape) == ((len(SLOTS), size), (N_SENSES, size))
        and sizes.ndim == 1
        and bool(expectations.max() < len(EXPECTATIONS.names) and concepts.max() < len(sizes))
    )
