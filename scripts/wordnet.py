"""Read the files of WordNet 3.0."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy_bpm.lang.en.analysis.lexicon import SENSES

_FIRST_NOUN_FILE = 3
# WordNet files these under its top concepts, not under their own kinds.
_OWN_KINDS = ("person", "animal", "group", "location")


class Synset(NamedTuple):
    offset: str
    sense: str  # the name of its lexicographer file
    spellings: list[str]
    parent: str | None  # the offset of its first hypernym
    frames: list[int]  # of a verb: the numbers of sentences such as "Somebody ----s something"


@cache
def synsets(wordnet: Path, part: str) -> dict[str, Synset]:
    """Return the synsets of the part of speech "noun" or "verb", by their offsets."""
    found = {}
    for fields in records(wordnet / f"data.{part}"):
        after_words = 4 + 2 * int(fields[3], 16)
        spellings = fields[4:after_words:2]
        sense = SENSES.names[int(fields[1]) - _FIRST_NOUN_FILE + 1]
        if sense == "top" and spellings[0] in _OWN_KINDS:
            sense = spellings[0]
        rest = fields[after_words : fields.index("|")]
        parents = [rest[k + 1] for k, mark in enumerate(rest) if mark in ("@", "@i")]
        frames = [int(number) for number in rest[1 + 4 * int(rest[0]) :][2::3]]
        found[fields[0]] = Synset(fields[0], sense, spellings, next(iter(parents), None), frames)
    return found


@cache
def weighted_senses(wordnet: Path, part: str) -> dict[str, list[tuple[Synset, int]]]:
    """Return the senses of each one-word lemma, with a weight that grows with their frequency."""
    kind = "1" if part == "noun" else "2"
    sightings = {
        (key.partition("%")[0], int(rank)): int(count)
        for key, rank, count in records(wordnet / "cntlist.rev")
        if key.partition("%")[2].startswith(kind)
    }
    senses = {}
    for lemma, _, n_senses, *rest in records(wordnet / f"index.{part}"):
        if not lemma.isalpha():
            continue
        listed = [synsets(wordnet, part)[offset] for offset in rest[-int(n_senses) :]]
        # "cook" is not Captain Cook; "American" has no other sense.
        common = any(lemma in synset.spellings for synset in listed)
        senses[lemma] = [
            (synset, 12 * sightings.get((lemma, rank), 0) + max(24 // rank, 1))
            for rank, synset in enumerate(listed, 1)
            if lemma in synset.spellings or not common
        ]
    return senses


@cache
def lemma_of_forms(wordnet: Path, part: str) -> dict[str, str]:
    """Return the lemma of each inflected form."""
    lemmas = weighted_senses(wordnet, part)
    found = {form: lemma for lemma in lemmas for form in regular_forms(lemma, part)}
    listed = records(wordnet / f"{part}.exc")
    return found | {form: lemma for form, lemma, *_ in listed if lemma in lemmas}


@cache
def forms_of_lemmas(wordnet: Path, part: str) -> dict[str, list[str]]:
    """Return the inflected forms of each lemma."""
    forms = defaultdict(list)
    for form, lemma in lemma_of_forms(wordnet, part).items():
        forms[lemma].append(form)
    return dict(forms)


def regular_forms(lemma: str, part: str) -> Iterator[str]:
    """Yield a noun's plurals or a verb's endings, as they would be by rule."""
    changes_y = lemma.endswith("y") and lemma[-2:-1] not in "aeiou"
    stem = lemma[:-1] + "i" if changes_y else lemma
    yield stem + ("es" if changes_y or lemma.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if part == "verb":
        yield stem.removesuffix("e") + "ed"
        yield lemma.removesuffix("e") + "ing"
    elif lemma.endswith("man"):
        yield lemma[:-3] + "men"


def records(path: Path) -> Iterator[list[str]]:
    """Yield the fields of each line, but for the licence at the top, which is indented."""
    with path.open(encoding="utf-8") as lines:
        yield from (line.split() for line in lines if line.strip() and not line.startswith(" "))
