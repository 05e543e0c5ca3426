"""Turn labelled Docs into what an objective needs: features and truth for candidate pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..hints.reading import Hints
from ..linker.mentions import Tables
from ..linker.protocols import NOUN, MentionProfile
from ..linker.steps import Resolver
from ..ml.candidates import NULL, Pairs
from ..ml.objectives import Gold
from ..ml.templates import Block
from ..spans.keys import PARTIAL_KEY
from ..util.arrays import Bools, offsets_of, run_starts
from .gold import UNMARKED, Alignment, align, gold_spans


class Lesson(NamedTuple):
    """The features of the candidate pairs that have labels, and which of those pairs are right."""

    blocks: list[Block]
    gold: Gold


def aligned_profile(
    resolver: Resolver, tables: Tables, doc: Doc, reference: Doc, prefix: str
) -> tuple[MentionProfile, Alignment]:
    """Find the mentions of `doc`, and return them with their match to those of `reference`."""
    profile = resolver.features.describe([doc], resolver.finder, tables, [Hints()])
    gold = gold_spans(profile.tokens, reference, prefix)
    return profile, align(profile.tokens, profile.mentions, gold)


def make_lesson(
    resolver: Resolver, tables: Tables, doc: Doc, reference: Doc, prefix: str
) -> Lesson:
    """Return the Lesson of one parsed Doc, given the reference that holds its gold chains."""
    profile, alignment = aligned_profile(resolver, tables, doc, reference, prefix)
    if not len(profile):
        return join_lessons([])
    features = resolver.pair_features(profile)
    is_pronoun = resolver.features.anaphor_classes(profile) != NOUN
    may_mean_clause = resolver.features.may_mean_clause(profile)
    partial = PARTIAL_KEY in reference.spans
    lessons = []
    for pairs in resolver.pair_blocks(profile):
        kept, gold = label_pairs(pairs, alignment, is_pronoun, may_mean_clause, partial)
        # Features count the nearer candidates, so they are computed before any is left out.
        blocks = [block.select(kept) for block in features(pairs)]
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
