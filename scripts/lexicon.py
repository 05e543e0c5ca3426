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

from . import wordnet as wn

_ORGANISATIONS = Path(__file__).with_name("organisations.txt")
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


def build_lexicon(
    wordnet: Path, names_csv: Path, typed_mentions: Iterable[Span]
) -> dict[str, np.ndarray]:
    """Return the sorted keys of all known words, and a row of `lexicon.Entries` for each."""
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
    keys, first = np.unique(keys_of(words), return_index=True)
    return {"lexicon_keys": keys, "lexicon_entries": np.array(entries, dtype=np.uint8)[first]}


def keys_of(words: Iterable[str]) -> np.ndarray:
    """Return the keys under which the tables file these lower-case words."""
    return word_keys(np.array([get_string_id(word) for word in words], dtype=np.uint64))


def _commonest(counts: Counter[str] | None) -> str:
    return counts.most_common(1)[0][0] if counts else "unknown"


def _category(votes: Counter[str]) -> str:
    person = votes["person"] / votes.total()
    if person >= 0.75:
        return "person"
    return "maybe-person" if person >= 0.2 else _commonest(votes)


def _sense_counts(wordnet: Path, part: str) -> dict[str, Counter[str]]:
    """Return how often each word, inflected or not, has a sense from each lexicographer file."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    senses = wn.weighted_senses(wordnet, part)
    for word, lemma in [
        *zip(senses, senses, strict=True),
        *wn.lemma_of_forms(wordnet, part).items(),
    ]:
        for synset, weight in senses[lemma]:
            counts[word][synset.sense] += weight
    return dict(counts)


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
