"""The papers' equations as plain loops, and small problems to try them on.

A table has a row a mention: a dict from each candidate (NULL first, then the nearest) to its score.
"""

import math

import numpy as np
import pytest
from hypothesis import strategies as st

from spacy_bpm.ml.candidates import NULL, Pairs
from spacy_bpm.ml.objectives import Gold, MaxAntecedent, MaxMargin
from spacy_bpm.ml.templates import FeatureBlock, Templates
from spacy_bpm.training.lessons import Lesson

each_objective = pytest.mark.parametrize(
    "objective",
    [
        MaxMargin(0.5, "hinge"),
        MaxMargin(0.5, "smooth_hinge"),
        MaxMargin(0.5, "hinge", True, 2, 0.5),
        MaxMargin(0.5, "smooth_hinge", True, 2, 0.5),
        MaxAntecedent(0.5),
    ],
    ids=repr,
)

# Few and exact values, so that ties and the hinge's corners come up often.
COARSE_SCORES = st.integers(-8, 8).map(lambda quarters: quarters / 4)
SCORES = COARSE_SCORES | st.floats(-20, 20, width=32)


@st.composite
def tables(draw, max_mentions=7, scores=SCORES):
    pruned = draw(st.booleans())
    table = []
    for i in range(draw(st.integers(1, max_mentions))):
        earlier = [j for j in reversed(range(i)) if not pruned or draw(st.booleans())]
        table.append({j: draw(scores) for j in [NULL, *earlier]})
    return table


@st.composite
def labelled_tables(draw):
    table = draw(tables())
    return table, some_partition(table, lambda options: draw(st.sampled_from(options)))


def random_table(rng, size, reach):
    """Scores without ties; the candidates are the last few mentions and one from anywhere."""
    table = []
    for i in range(size):
        earlier = {*range(max(i - reach, 0), i), *([int(rng.integers(i))] if i else [])}
        table.append({j: rng.normal() for j in [NULL, *sorted(earlier, reverse=True)]})
    return table


def some_partition(table, choose):
    return partition_of([choose(list(row)) for row in table])


def partition_of(antecedents):
    """Each mention's entity, which goes by its first mention."""
    chain = []
    for i, j in enumerate(antecedents):
        chain.append(i if j == NULL else chain[j])
    return chain


def all_partitions(size):
    chains = [[]]
    for i in range(size):
        chains = [[*chain, entity] for chain in chains for entity in {*chain, i}]
    return chains


def arrays_of(table):
    rows = [(i, j, score) for i, row in enumerate(table) for j, score in row.items()]
    anaphor, antecedent, scores = map(np.array, zip(*rows, strict=True))
    return Pairs(anaphor, antecedent), scores.astype(float)


def is_correct(chain, i, j):
    return chain[i] == (i if j == NULL else chain[j])


def gold_of(table, chain):
    pairs = [(i, j) for i, row in enumerate(table) for j in row]
    return Gold(
        np.array([i for i, _ in pairs]),
        np.array([NULL if j == NULL else chain[j] for _, j in pairs]),
        np.array([is_correct(chain, i, j) for i, j in pairs]),
    )


def random_lesson(seed, size=30):
    """Two blocks of features, with their pairs interleaved and some features repeated."""
    rng = np.random.default_rng(seed)
    table = random_table(rng, size, reach=4)
    gold = gold_of(table, some_partition(table, rng.choice))
    blocks = []
    for which, text in [(gold.entity != NULL, "a b c a+b b+c"), (gold.entity == NULL, "a b a+c")]:
        templates, pairs = Templates(text, text), which.nonzero()[0]
        columns = {name: rng.integers(12, size=len(pairs)) for name in "abc"}
        blocks.append(FeatureBlock(templates, pairs, templates.hashes(templates.table(columns))))
    return Lesson(blocks, gold)


def feature_counts(lesson, bits):
    """f(x_i, x_j), a row a pair."""
    counts = np.zeros((len(lesson.gold.anaphor), 2**bits))
    for block in lesson.blocks:
        for pair, hashes in zip(block.pairs, block.hashes.T.tolist(), strict=True):
            for value in hashes:
                counts[pair, value // 2 ** (32 - bits)] += 1
    return counts


def penalty_of(name, z):
    if z > 1:
        return 0
    if name == "hinge":
        return 1 - z
    return 1 / 2 - z if z <= 0 else (1 - z) ** 2 / 2


def max_margin_loss(table, chain, penalty, latent=False, missed=1, false=1):
    loss = 0
    for i, row in enumerate(table):
        right = [j for j in row if is_correct(chain, i, j)]
        y = max(right, key=row.get) if latent else max(right)
        for j in row:
            if j != y and not (latent and j in right):
                cost = missed if j == NULL else false if y == NULL else 1
                loss += cost * penalty_of(penalty, row[y] - row[j])
    return loss


def conditional(row, earlier):
    """P(y_i | y_1 ... y_i-1) for each entity on offer."""
    best = {}
    for j, score in row.items():
        entity = len(earlier) if j == NULL else earlier[j]
        best[entity] = max(best.get(entity, 0), math.exp(score))
    return {entity: value / sum(best.values()) for entity, value in best.items()}


def joint(table, chain):
    return math.prod(conditional(row, chain[:i]).get(chain[i], 0) for i, row in enumerate(table))
