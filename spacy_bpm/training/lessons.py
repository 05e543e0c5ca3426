"""Turn labelled Docs into what an objective needs: features and truth for candidate pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..linker.mentions import Mentions
from ..linker.protocols import NOUN, MentionProfile
from ..linker.resolver import Resolver, block_features
from ..linker.tokens import Tokens
from ..ml.candidates import NULL, Pairs
from ..ml.objectives import Gold
from ..ml.templates import Block
from ..spans.keys import PARTIAL_KEY
from ..spans.store import read_spans
from ..util.arrays import Bools, Ints, offsets_of, run_starts

UNMARKED = -1


class GoldSpan(NamedTuple):
    """A gold mention, with its bounds as rows of the token table and its chain's number."""

    start: int
    end: int
    chain: int
    on_token_edges: bool


class Alignment(NamedTuple):
    """What the gold labels say about each of the mentions that were found."""

    chain: Ints  # for each found mention: its gold chain, or UNMARKED
    exact: Bools  # for each found mention: the bounds are the gold ones
    has_earlier: Bools  # for each found mention: its gold chain began before it
    n_gold: int


def gold_spans(tokens: Tokens, reference: Doc, prefix: str) -> list[GoldSpan]:
    """Return the reference's mentions in text order, as rows of the token table of one Doc.

    They are matched by character offset, so the two Docs may be tokenized differently.
    """
    rows = (tokens.position >= 0).nonzero()[0]
    offset, length = (
        tokens.docs[0].to_array(["IDX", "LENGTH"]).astype(np.intp)[tokens.position[rows]].T
    )
    stop = offset + length
    found = {}
    for chain, spans in enumerate(read_spans(reference, prefix)):
        for span in spans:
            first = stop.searchsorted(span.start_char, side="right")
            last = offset.searchsorted(span.end_char) - 1
            if first <= last:
                fits = offset[first] == span.start_char and stop[last] == span.end_char
                bounds = int(rows[first]), int(rows[last]) + 1
                found[bounds] = GoldSpan(*bounds, chain, bool(fits))
    return sorted(found.values(), key=lambda span: (span.start, -span.end))


def heads_within(tokens: Tokens, start: int, end: int) -> list[int]:
    """Return the rows from `start` up to `end` that are roots or have a head outside them."""
    rows = np.arange(start, end)
    head = tokens.head[rows]
    return rows[(head < start) | (head >= end) | (head == rows)].tolist()


def align(tokens: Tokens, mentions: Mentions, gold: list[GoldSpan]) -> Alignment:
    """Pair found mentions with gold ones, first by their bounds and then by their heads."""
    bounds = zip(mentions.start.tolist(), mentions.end.tolist(), strict=True)
    by_bounds = {pair: i for i, pair in enumerate(bounds)}
    by_head: dict[int, list[int]] = {}
    for i, head in enumerate(mentions.head.tolist()):
        by_head.setdefault(head, []).append(i)
    matches = {by_bounds[span[:2]]: span for span in gold if span[:2] in by_bounds}
    exact = np.zeros(len(mentions), dtype=bool)
    exact[[i for i, span in matches.items() if span.on_token_edges]] = True
    for span in gold:
        if span[:2] in by_bounds:
            continue
        heads = heads_within(tokens, span.start, span.end)
        free = [i for head in heads for i in by_head.get(head, ()) if i not in matches]
        if free:
            gaps = [
                abs(mentions.start[i] - span.start) + abs(mentions.end[i] - span.end) for i in free
            ]
            matches[free[gaps.index(min(gaps))]] = span
    firsts = {span.chain: span for span in reversed(gold)}
    chain = np.full(len(mentions), UNMARKED)
    has_earlier = np.zeros(len(mentions), dtype=bool)
    for i, span in matches.items():
        chain[i], has_earlier[i] = span.chain, span != firsts[span.chain]
    return Alignment(chain, exact, has_earlier, len(gold))


def describe_reach(alignments: Sequence[Alignment]) -> str:
    """Say how many of the gold mentions were found. Training cannot link the others."""
    n_gold = max(sum(found.n_gold for found in alignments), 1)
    n_found = sum(int((found.chain != UNMARKED).sum()) for found in alignments)
    n_exact = sum(int(found.exact.sum()) for found in alignments)
    return (
        f"The mention finder reaches {n_found:,} of {n_gold:,} gold mentions "
        f"({n_found / n_gold:.1%}), {n_exact:,} ({n_exact / n_gold:.1%}) with exact bounds"
    )


class Lesson(NamedTuple):
    """The features of the candidate pairs that have labels, and which of those pairs are right."""

    blocks: list[Block]
    gold: Gold


def aligned_profile(
    resolver: Resolver, doc: Doc, reference: Doc, prefix: str
) -> tuple[MentionProfile, Alignment]:
    """Find the mentions of `doc`, and return them with their match to those of `reference`."""
    profile = resolver.describe([doc])
    gold = gold_spans(profile.tokens, reference, prefix)
    return profile, align(profile.tokens, profile.mentions, gold)


def make_lesson(resolver: Resolver, doc: Doc, reference: Doc, prefix: str) -> Lesson:
    """Return the Lesson of one parsed Doc, given the reference that holds its gold chains."""
    profile, alignment = aligned_profile(resolver, doc, reference, prefix)
    if not len(profile):
        return join_lessons([])
    batch = resolver.batch(profile)
    features = block_features(batch, resolver.context_features(batch))
    is_pronoun = batch.classes != NOUN
    may_mean_clause = resolver.features.may_mean_clause(profile)
    partial = PARTIAL_KEY in reference.spans
    lessons = []
    for pairs, own in zip(batch.blocks, features, strict=True):
        kept, gold = label_pairs(pairs, alignment, is_pronoun, may_mean_clause, partial)
        # Features count the nearer candidates, so they are computed before any is left out.
        blocks = [block.select(kept) for block in own]
        lessons.append(Lesson(blocks, gold))
    return join_lessons(lessons)


def label_pairs(
    pairs: Pairs, alignment: Alignment, is_pronoun: Bools, may_mean_clause: Bools, partial: bool
) -> tuple[Bools, Gold]:
    """Return a mask of the pairs that the labels decide, and the truth about those pairs."""
    anaphor, antecedent = pairs
    chain, is_null = alignment.chain, antecedent == NULL
    marked = chain != UNMARKED
    correct = ~is_null & marked[anaphor] & (chain[anaphor] == chain[antecedent])
    reachable = np.bincount(anaphor, correct, len(chain)) > 0
    correct |= is_null & ~reachable[anaphor]
    # A mention whose antecedents were all pruned or never found teaches nothing, since null would
    # be false. Only where it may stand for a clause, which is no mention, is null the answer.
    if partial:
        # The first marked pronoun of a chain may have an antecedent that nobody marked.
        teaches = reachable | marked & ~alignment.has_earlier & ~is_pronoun
        kept = teaches[anaphor] & (is_null | marked[antecedent])
    else:
        kept = (reachable | ~alignment.has_earlier | may_mean_clause)[anaphor]
    entity = np.where(marked, chain, chain.max() + 1 + np.arange(len(chain)))[antecedent]
    entity[is_null] = NULL
    return kept, Gold(run_starts(anaphor[kept]).cumsum() - 1, entity[kept], correct[kept])


def join_lessons(lessons: Sequence[Lesson]) -> Lesson:
    """Return one Lesson with the pairs of all these lessons, numbered one after another."""
    lessons = [lesson for lesson in lessons if len(lesson.gold.anaphor)]
    if not lessons:
        nothing = np.zeros(0, dtype=np.intp)
        return Lesson([], Gold(nothing, nothing, nothing.astype(bool)))
    golds = [lesson.gold for lesson in lessons]
    first_pairs = offsets_of(np.array([len(gold.anaphor) for gold in golds]))
    first_anaphors = offsets_of(np.array([gold.anaphor[-1] + 1 for gold in golds]))
    blocks = [
        block._replace(pairs=block.pairs + first)
        for lesson, first in zip(lessons, first_pairs, strict=False)
        for block in lesson.blocks
    ]
    anaphors = [gold.anaphor + first for gold, first in zip(golds, first_anaphors, strict=False)]
    return Lesson(
        blocks,
        Gold(
            np.concatenate(anaphors),
            np.concatenate([gold.entity for gold in golds]),
            np.concatenate([gold.correct for gold in golds]),
        ),
    )
