"""Learn the word tables from WordNet, GUM's entity types and the birth registers."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Span

from spacy_bpm.errors import BpmError
from spacy_bpm.lang.en.analysis.lexicon import CATEGORIES, NAME_GENDERS, SENSES, word_keys

_ORGANISATIONS = Path(__file__).with_name("organisations.txt")
_FIRST_NOUN_FILE = 3
_CATEGORY_OF_SENSE = {
    **{name: name for name in ("person", "animal", "group", "time")},
    "location": "place",
    **dict.fromkeys(["artifact", "body", "food", "object", "plant", "substance"], "object"),
}
_CATEGORY_OF_GUM_TYPE = {
    **{name: name for name in ("person", "animal", "place", "time", "object")},
    "organization": "group",
    "plant": "object",
    "substance": "object",
}
# WordNet files these under its top concepts, not under their own kinds.
_TOP_SENSES = {"person": "person", "animal": "animal", "group": "group", "location": "location"}


def build_lexicon(
    wordnet: Path, names_csv: Path, typed_mentions: Iterable[Span]
) -> dict[str, np.ndarray]:
    nouns, verbs = _sense_counts(wordnet, "noun"), _sense_counts(wordnet, "verb")
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for word, senses in nouns.items():
        # WordNet counts as ten sightings, so that a corpus can outvote it on common words.
        for sense, count in senses.items():
            category = _CATEGORY_OF_SENSE.get(sense, "abstract")
            votes[word][category] += round(1000 * count / senses.total())
    for mention in typed_mentions:
        if mention.root.tag_ in ("NN", "NNS") and mention.root.is_alpha:
            votes[mention.root.lower_][_CATEGORY_OF_GUM_TYPE.get(mention.label_, "abstract")] += 100
    for word in re.sub("#.*", "", _ORGANISATIONS.read_text("utf-8")).split():
        votes[word] = Counter(group=1)
        nouns.pop(word, None)
    genders = dict(_first_names(names_csv))

    words = sorted({*votes, *verbs, *genders})
    entries = [  # in the order of lexicon.Entries
        (
            CATEGORIES[_category(votes[word]) if word in votes else "unknown"],
            SENSES[_commonest(nouns.get(word))],
            SENSES[_commonest(verbs.get(word))],
            NAME_GENDERS[genders.get(word, "no first name")],
        )
        for word in words
    ]
    keys = word_keys(np.array([get_string_id(word) for word in words], dtype=np.uint64))
    keys, first = np.unique(keys, return_index=True)
    return {"lexicon_keys": keys, "lexicon_entries": np.array(entries, dtype=np.uint8)[first]}


def _commonest(counts: Counter[str] | None) -> str:
    return counts.most_common(1)[0][0] if counts else "unknown"


def _category(votes: Counter[str]) -> str:
    person = votes["person"] / votes.total()
    if person >= 0.75:
        return "person"
    return "maybe-person" if person >= 0.2 else _commonest(votes)


def _sense_counts(wordnet: Path, part: str) -> dict[str, Counter[str]]:
    """For each inflected word, how often it has a sense from each lexicographer file."""
    synsets = {}
    for fields in _records(wordnet / f"data.{part}"):
        lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        sense = SENSES.names[int(fields[1]) - _FIRST_NOUN_FILE + 1]
        synsets[fields[0]] = (
            _TOP_SENSES.get(lemmas[0], sense) if sense == "top" else sense,
            lemmas,
        )
    kind = "1" if part == "noun" else "2"
    sightings = {
        (key.partition("%")[0], int(rank)): int(count)
        for key, rank, count in _records(wordnet / "cntlist.rev")
        if key.partition("%")[2].startswith(kind)
    }
    counts: dict[str, Counter[str]] = {}
    for lemma, _, n_senses, *rest in _records(wordnet / f"index.{part}"):
        if not lemma.isalpha():
            continue
        listed = [synsets[offset] for offset in rest[-int(n_senses) :]]
        # "cook" is not Captain Cook; "American" has no other sense.
        common = any(lemma in spellings for _, spellings in listed)
        counts[lemma] = Counter()
        for rank, (sense, spellings) in enumerate(listed, 1):
            if lemma in spellings or not common:
                counts[lemma][sense] += 12 * sightings.get((lemma, rank), 0) + max(24 // rank, 1)
    inflected = {form: counts[lemma] for lemma in counts for form in _regular_forms(lemma, part)}
    for form, lemma, *_ in _records(wordnet / f"{part}.exc"):
        if lemma in counts:
            inflected[form] = counts[lemma]
    for form, senses in inflected.items():
        counts[form] = counts.get(form, Counter()) + senses
    return counts


def _regular_forms(lemma: str, part: str) -> Iterator[str]:
    changes_y = lemma.endswith("y") and lemma[-2:-1] not in "aeiou"
    stem = lemma[:-1] + "i" if changes_y else lemma
    yield stem + ("es" if changes_y or lemma.endswith(("s", "x", "z", "ch", "sh")) else "s")
    if part == "verb":
        yield stem.removesuffix("e") + "ed"
        yield lemma.removesuffix("e") + "ing"
    elif lemma.endswith("man"):
        yield lemma[:-3] + "men"


def _records(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as lines:
        # The licence at the top of a file is indented.
        yield from (line.split() for line in lines if line.strip() and not line.startswith(" "))


def _first_names(path: Path) -> Iterator[tuple[str, str]]:
    births: dict[str, Counter[str]] = defaultdict(Counter)
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for row in csv.DictReader(file):
                if None not in row:  # One row has a stray comma.
                    for sex in ("male", "female"):
                        births[row["Name"].lower()][sex] += int(float(row[f"count.{sex}"]))
        except (KeyError, TypeError, ValueError):
            births.clear()
    if not births:
        raise BpmError(
            f"{path} is not the table of names as published, with the columns Name, count.male "
            "and count.female. Fetch it again: python -m spacy project assets"
        )
    for name, counts in births.items():
        sex, count = counts.most_common(1)[0]
        share = count / counts.total()
        if len(name) < 2:
            continue
        if share >= 0.99 and count >= 100:
            yield name, sex
        else:
            yield name, f"likely-{sex}" if share >= 0.8 else "either"
