"""Learn the word tables of classes, expectations and WordNet's hierarchy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from spacy.tokens import Doc

from spacy_bpm.lang.en.analysis.knowledge import governing_slots
from spacy_bpm.lang.en.analysis.lexicon import CATEGORIES, N_SENSES, SLOTS, class_bits
from spacy_bpm.lang.en.analysis.profile import read_profile
from spacy_bpm.lang.en.analysis.syntax import read_english
from spacy_bpm.lang.en.analysis.wordlists import ENTITIES
from spacy_bpm.lang.en.finder.phrases import FullPhrases
from spacy_bpm.linker.tokens import read_tokens
from spacy_bpm.util.arrays import Floats, Ints
from spacy_bpm.weights import Tables

from . import wordnet as wn
from .lexicon import keys_of

_CLASSES = Path(__file__).with_name("word_classes.txt")
_VERB_SLOTS = ("transitive", "intransitive", "object")
# WordNet's frames: for each slot, those that say "somebody" there, and those that say "something".
_FRAMES = {
    "transitive": ({8, 9, *range(14, 22), *range(24, 27), *range(28, 34)}, {5, 10, 11, 35}),
    "intransitive": ({2, 7, 13, 22, 27}, {1, 4, 6, 12, 23}),
    "object": ({9, 10, 17, 18, 20, 24, 25, 30}, {5, 8, 11, 15, 16, 19, 21, 31}),
}
_SIGHTINGS_OF_WORDNET = 4  # How many sightings in a corpus WordNet's frames count as.
_FEWEST_SIGHTINGS = 3
_AGENT_SHARES = (0.15, 0.35, 0.65, 0.85)  # the bounds between EXPECTATIONS
_LEAST_WEIGHT_OF_A_NOUN = 36  # WordNet has seen it in use, or knows two senses of it.
_ALWAYS_KEPT = ("person", "group")

Counts = dict[tuple[str, str], Floats]  # by slot and word: sightings of things, and of agents


def build_meanings(wordnet: Path, tables: Tables, docs: Iterable[Doc]) -> dict[str, np.ndarray]:
    """Return the lexicon with any words that it lacked, and the tables that lie beside it."""
    classes = _word_classes(wordnet)
    expectations = _expectations(wordnet, _count_fillers(tables, docs))
    concepts, concept_sizes = _concepts(wordnet)
    words = {*classes, *(word for slot in expectations for word in slot)}
    keys = np.union1d(tables["lexicon_keys"], keys_of(words))
    entries = np.zeros((len(keys), tables["lexicon_entries"].shape[1]), dtype=np.uint8)
    entries[keys.searchsorted(tables["lexicon_keys"])] = tables["lexicon_entries"]

    def column(values: dict[str, int], dtype: type) -> Ints:
        filled: Ints = np.zeros(len(keys), dtype=dtype)
        filled[keys.searchsorted(keys_of(values))] = list(values.values())
        return filled

    return {
        "lexicon_keys": keys,
        "lexicon_entries": entries,
        "word_classes": column(classes, np.uint16),
        "expectations": np.stack([column(slot, np.uint8) for slot in expectations]),
        "concepts": np.stack([column(sense, np.uint16) for sense in concepts]),
        "concept_sizes": np.array(concept_sizes, dtype=np.uint16),
    }


def _word_classes(wordnet: Path) -> dict[str, int]:
    bits: dict[str, int] = defaultdict(int)
    listed = re.sub("#.*", "", _CLASSES.read_text("utf-8"))
    for name, part, lemmas in re.findall(r"\[(\S+) (\w+)\]([^[]*)", listed):
        forms = {} if part == "word" else wn.forms_of_lemmas(wordnet, part)
        for lemma in lemmas.split():
            for word in (lemma, *forms.get(lemma, ())):
                bits[word] |= class_bits(name)
    return bits


def _count_fillers(tables: Tables, docs: Iterable[Doc]) -> Counts:
    """Count the agents and things beside each word. "It" and "they" could be either."""
    counts: Counts = defaultdict(lambda: np.zeros(2))
    for doc in docs:
        tokens = read_english(read_tokens([doc]))
        p = read_profile(tokens, FullPhrases()(tokens, tables), tables)
        is_firm = ENTITIES.among(p.tokens.entity[p.mentions.head], "ORG") & p.names.is_name
        agent = CATEGORIES.among(p.category, "person group") & (~p.names.is_name | ~is_firm)
        thing = CATEGORIES.among(p.category, "object abstract time") & ~p.names.is_name
        rows, slots = governing_slots(p)
        for i in ((agent | thing) & (rows > 0)).nonzero()[0]:
            word = doc[int(p.tokens.position[rows[i]])].lower_
            counts[SLOTS[slots[i]], word][int(agent[i])] += 1
    return counts


def _expectations(wordnet: Path, seen: Counts) -> list[dict[str, int]]:
    """Return, for each slot, the code in EXPECTATIONS of each word that has enough evidence."""
    lemma_of = wn.lemma_of_forms(wordnet, "verb")
    counts: Counts = defaultdict(lambda: np.zeros(2), _frame_counts(wordnet))
    for (slot, word), count in seen.items():
        counts[slot, lemma_of.get(word, word) if slot in _VERB_SLOTS else word] += count
    forms = wn.forms_of_lemmas(wordnet, "verb")
    found: dict[str, dict[str, int]] = {slot: {} for slot in SLOTS}
    for (slot, word), (things, agents) in sorted(counts.items()):
        if things + agents >= _FEWEST_SIGHTINGS:
            code = 1 + int(
                np.searchsorted(_AGENT_SHARES, (agents + 0.25) / (things + agents + 0.5))
            )
            inflected = forms.get(word, []) if slot in _VERB_SLOTS else []
            found[slot] |= dict.fromkeys([word, *inflected], code)
    return list(found.values())


def _frame_counts(wordnet: Path) -> Iterator[tuple[tuple[str, str], Floats]]:
    for lemma, senses in wn.weighted_senses(wordnet, "verb").items():
        votes = {slot: np.zeros(2) for slot in _VERB_SLOTS}
        for synset, weight in senses:
            for slot, (somebody, something) in _FRAMES.items():
                fits = [not frames.isdisjoint(synset.frames) for frames in (something, somebody)]
                votes[slot] += weight * np.array(fits) / max(sum(fits), 1)
        if not votes["intransitive"].any():  # "They emailed" has only lost its object.
            votes["intransitive"] = votes["transitive"]
        for slot, vote in votes.items():
            if vote.any():
                yield (slot, lemma), _SIGHTINGS_OF_WORDNET * vote / vote.sum()


def _concepts(wordnet: Path) -> tuple[list[dict[str, int]], list[int]]:
    """Number the senses of common nouns depth first. Return the numbers, and the subtree sizes."""
    chosen = {
        lemma: [synset.offset for synset, _ in senses[:N_SENSES]]
        for lemma, senses in wn.weighted_senses(wordnet, "noun").items()
        if sum(weight for _, weight in senses) >= _LEAST_WEIGHT_OF_A_NOUN
        or senses[0][0].sense in _ALWAYS_KEPT
    }
    wanted = {offset for offsets in chosen.values() for offset in offsets}
    children = defaultdict(list)
    for synset in wn.synsets(wordnet, "noun").values():
        children[synset.parent].append(synset.offset)
    number: dict[str | None, int] = {}
    sizes = [0]  # Number 0 stands for none.

    def visit(offset: str | None) -> None:
        if offset in wanted:
            number[offset] = len(sizes)
            sizes.append(0)
        for child in children[offset]:
            visit(child)
        if offset in wanted:
            sizes[number[offset]] = len(sizes) - number[offset]

    visit(None)
    senses: list[dict[str, int]] = [{} for _ in range(N_SENSES)]
    for lemma, offsets in chosen.items():
        for sense, offset in zip(senses, offsets, strict=False):
            sense[lemma] = number[offset]
    return senses, sizes
