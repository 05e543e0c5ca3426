"""Choose where a phrase begins and ends: one linear softmax over the edges on each side."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....ml.codes import Buckets
from ....ml.templates import Templates, weight_rows
from ....util.arrays import (
    Bools,
    Floats,
    Hashes,
    Ints,
    expand_ranges,
    latest,
    range_sums,
    run_starts,
    segment_argmax,
    segment_log_softmax,
    upcoming,
)
from ..analysis.syntax import EnglishTokens
from ..analysis.wordlists import DEPS, NAME_TAGS, NOUN_TAGS, PUNCTUATION_TAGS, VERB_TAGS

_LONGEST_SIDE = 45
_HEADS_AT_ONCE = 8192
_LENGTHS = Buckets(0, 1, 2, 3, 5, 8, 12, 18, 26)

# "in" is the last word inside the edge, "out" the first outside it, "next" the phrase beyond it.
_TEMPLATES = Templates(
    "boundary",
    """
    side+reach side+reach+head_dep side+reach+head_tag side+reach+length side+length+head_tag
    side+in_tag+out_tag side+in_word side+out_word+reach side+in_tag+in_dep+reach
    side+out_tag+far_tag+reach side+out_tag+far_word side+next_dep+next_hangs+out_tag
    side+next_dep+next_hangs+head_tag+next_tag side+next_dep+next_hangs+head_dep
    side+next_word+next_hangs+reach side+entity_cut+reach+head_tag side+entity_cut+in_tag+out_tag
    side+holds+reach side+holds+head_tag side+holds+head_dep side+unclosed+in_tag
    side+commas+out_tag+reach side+head_word+reach side+in_case+out_case+out_tag+reach
    side+head_entity+next_dep+next_hangs+next_entity side+touching+in_tag+out_tag
    side+in_dep+out_dep+reach side+head_tag+head_dep+in_tag+out_tag
    """,
)


class Edges(NamedTuple):
    """Candidate edges. Choice 2k is where head k's phrase begins, and 2k + 1 where it ends."""

    choice: Ints
    word: Ints  # the outermost word inside the phrase
    hashes: NDArray[np.uint32]


class Bounds(NamedTuple):
    """The phrase of each head."""

    start: Ints
    end: Ints
    certainty: Floats


class ScoredEdges(NamedTuple):
    """`Edges`, with a score in place of their features."""

    choice: Ints
    word: Ints
    scores: Floats

    def best(self) -> Bounds:
        """Return the phrases that the best edge of each choice gives."""
        if not len(self.choice):
            return Bounds(self.word, self.word, self.scores)
        starts, choice = run_starts(self.choice).nonzero()[0], self.choice - self.choice[0]
        best = segment_argmax(self.scores, starts, choice)
        words = self.word[best]
        log_odds = segment_log_softmax(self.scores, starts, choice)[best].astype(np.float64)
        return Bounds(words[::2], words[1::2] + 1, np.exp(log_odds[::2] + log_odds[1::2]))


class _Counts(NamedTuple):
    """What is counted between a head and an edge. One running sum serves all, a byte for each."""

    commas: Ints
    finite_verbs: Ints
    appositions: Ints
    conjunctions: Ints
    stops: Ints
    brackets: Ints
    quotes: Ints

    def pack(self) -> Hashes:
        return np.stack([*self, np.zeros_like(self.commas)], axis=1).view(np.uint64).ravel()

    @classmethod
    def unpack(cls, packed: Hashes) -> "_Counts":
        return cls(*packed.view(np.uint8).reshape(-1, 8).T[: len(cls._fields)])


def choose_boundaries(
    tokens: EnglishTokens, head: Ints, coordination: Bools, weights: Floats
) -> Bounds:
    """Return the start and end of each head's phrase, and the probability that both are right."""
    blocks = [block.best() for block in scored_edges(tokens, head, coordination, weights)]
    return Bounds(*map(np.concatenate, zip(*blocks, strict=True)))


def scored_edges(
    tokens: EnglishTokens, head: Ints, coordination: Bools, weights: Floats
) -> Iterator[ScoredEdges]:
    """Yield the edges of a bounded number of heads at a time. There is at least one block."""
    if not len(head):
        yield ScoredEdges(head, head, np.zeros(0))
    finder = EdgeFinder(tokens)
    for first in range(0, len(head), _HEADS_AT_ONCE):
        block = slice(first, first + _HEADS_AT_ONCE)
        edges = finder(head[block], coordination[block])
        scores = weights.take(weight_rows(edges.hashes, len(weights))).sum(axis=0)
        yield ScoredEdges(edges.choice + 2 * first, edges.word, scores)


class EdgeFinder:
    """Lists the edges that each head's phrase might have, with their features."""

    def __init__(self, tokens: EnglishTokens) -> None:
        self.tokens = t = tokens
        rows = np.arange(len(t))
        self.is_word = ~t.tag_in(PUNCTUATION_TAGS) & (t.position >= 0)
        self.word_before, self.word_after = latest(self.is_word), upcoming(self.is_word)
        noun = t.tag_in(f"{NOUN_TAGS} CD")
        dangling = t.tag_in("HYPH , . : `` -LRB- NFP CC") | t.dep_in("det amod aux mark nsubj")
        self.can_end = (noun | (t.right_edge == rows) & ~dangling) & (t.position >= 0)
        self.can_start = (self.is_word | t.tag_in("``")) & ~t.tag_in("POS CC")
        self.may_extend = t.tag_in(f"{NAME_TAGS} CD POS -RRB- '' HYPH NN NNS DT") | t.word_in(
            "'s ’s"
        )
        self.first_conjunct = np.full(len(t), len(t))
        conjuncts = (t.dep_in("conj") & ~t.tag_in(VERB_TAGS) & (t.head < rows)).nonzero()[0]
        np.minimum.at(self.first_conjunct, t.head[conjuncts], conjuncts)
        # The largest phrase that begins at each word.
        self.phrase_from = rows.copy()
        tops = (t.left_edge[t.head] != t.left_edge).nonzero()[0]
        self.phrase_from[t.left_edge[tops]] = tops
        marks = _Counts(
            commas=t.tag_in(","),
            finite_verbs=t.tag_in("VBD VBP VBZ MD"),
            appositions=t.dep_in("appos"),
            conjunctions=t.tag_in("CC"),
            stops=t.tag_in(": ."),
            brackets=t.tag_in("-LRB- -RRB-"),
            quotes=t.tag_in("`` ''"),
        )
        self.packed_counts = marks.pack()

    def __call__(self, heads: Ints, coordination: Bools) -> Edges:
        t = self.tokens
        left = np.maximum(t.left_edge[heads], heads - _LONGEST_SIDE)
        conjunct = self.first_conjunct[heads]
        right = np.where(
            coordination, t.right_edge[heads], t.right_edge[heads].clip(max=conjunct - 1)
        )
        right = right.clip(max=heads + _LONGEST_SIDE)
        nearest_end = np.where(coordination, conjunct.clip(max=right), heads)
        lowest = np.stack([left - 2, nearest_end], axis=1).ravel()
        highest = np.stack([heads, right + 2], axis=1).ravel()
        choice, word = expand_ranges(lowest, highest + 1 - lowest)
        owner, at_end = choice >> 1, (choice & 1) == 1
        plausible = np.where(at_end, self.can_end[word], self.can_start[word])
        edge = word.clip(left[owner], right[owner])
        between = np.where(abs(word - edge) > 1, (word + edge) // 2, word)
        bridged = self.may_extend[word] & self.may_extend[between]
        plausible &= (word == edge) | bridged & (word < conjunct[owner])
        plausible &= t.sentence[word] == t.sentence[heads[owner]]
        plausible |= word == np.where(at_end, nearest_end[owner], heads[owner])
        keep = plausible.nonzero()[0]
        choice, word, owner, at_end = choice[keep], word[keep], owner[keep], at_end[keep]

        head = heads[owner]
        step = at_end * 2 - 1
        out = word + step
        far = (out + step).clip(0, len(t) - 1)
        trimmed = np.where(at_end, self.word_before[right][owner], self.word_after[left][owner])
        following = np.where(at_end, self.phrase_from[self.word_after[out]], out)
        following = np.where(t.doc[following] == t.doc[head], following, 0)
        following *= t.sentence[following] == t.sentence[head]
        low, high = np.minimum(word, head), np.maximum(word, head)
        hook = t.head[following]
        inside = _Counts.unpack(range_sums(self.packed_counts, low, high + 1))
        held = [
            inside.commas,
            inside.finite_verbs,
            inside.appositions,
            inside.conjunctions,
            inside.stops,
        ]
        columns = {
            "side": at_end + 2 * coordination[owner] + 4 * (t.dep[head] == DEPS["compound"]),
            "reach": np.sign((word - trimmed) * step) + 1 + 3 * (word == head),
            "length": _LENGTHS(high - low),
            "head_dep": t.dep[head],
            "head_tag": t.tag[head],
            "head_word": t.lower[head],
            "head_entity": t.entity[head],
            "in_tag": t.tag[word],
            "in_dep": t.dep[word],
            "in_word": t.lower[word],
            "in_case": t.casing[word],
            "out_tag": t.tag[out],
            "out_dep": t.dep[out],
            "out_word": t.lower[out],
            "out_case": t.casing[out],
            "far_tag": t.tag[far],
            "far_word": t.lower[far],
            "next_dep": t.dep[following],
            "next_tag": t.tag[following],
            "next_word": t.lower[following],
            "next_entity": t.entity[following],
            "next_hangs": (hook == head) * 1 + ((low <= hook) & (hook <= high)),
            "entity_cut": (t.entity_number[word] == t.entity_number[out])
            + 2 * (t.entity_number[word] == t.entity_number[head])
            + 4 * (t.entity[head] > 0),
            "touching": t.space_after[np.minimum(word, out)],
            "commas": inside.commas.clip(max=3),
            "holds": sum((count > 0) << bit for bit, count in enumerate(held)),
            "unclosed": inside.brackets % 2 + 2 * (inside.quotes % 2),
        }
        return Edges(choice, word, _TEMPLATES.hashes(_TEMPLATES.table(columns)))
