"""The measures for one document, from the sizes of its chains and of their overlaps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..util.extras import import_extra

# Past this many pairs of chains, as in a book, a dense table would take too much memory.
_MAX_DENSE_PAIRS = 1_000_000


class Overlaps(NamedTuple):
    """Gold chain `gold[k]` and predicted chain `predicted[k]` have `shared[k]` > 0 mentions."""

    gold_sizes: np.ndarray
    predicted_sizes: np.ndarray
    gold: np.ndarray
    predicted: np.ndarray
    shared: np.ndarray

    def swapped(self) -> "Overlaps":
        return Overlaps(
            self.predicted_sizes, self.gold_sizes, self.predicted, self.gold, self.shared
        )


# A numerator and a denominator. Precision is recall with the two sides swapped.
Recall = Callable[[Overlaps], tuple[float, float]]


def muc_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Vilain et al. (1995): the links found, of the fewest that would build each chain."""
    return (overlaps.shared - 1).sum(), (overlaps.gold_sizes - 1).sum()


def bcub_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Bagga and Baldwin (1998): for each mention, the share of its chain that was found."""
    sizes = overlaps.gold_sizes
    return (overlaps.shared**2 / sizes[overlaps.gold]).sum(), sizes.sum()


def lea_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Moosavi and Strube (2016): the share of each chain's pairs found, weighted by its size."""
    sizes, shared = overlaps.gold_sizes[overlaps.gold], overlaps.shared
    found = (shared * (shared - 1) / np.maximum(sizes - 1, 1)).sum()
    # A singleton has one link, to itself, which only another singleton finds.
    self_links = (sizes == 1) & (overlaps.predicted_sizes[overlaps.predicted] == 1)
    return found + self_links.sum(), overlaps.gold_sizes.sum()


def ceafe_similarity(overlaps: Overlaps) -> float:
    """Luo (2005): the summed Dice similarity of the best one-to-one pairing of chains."""
    optimize = import_extra("scipy.optimize", "Scoring")
    gold, predicted = overlaps.gold, overlaps.predicted
    dice = 2 * overlaps.shared / (overlaps.gold_sizes[gold] + overlaps.predicted_sizes[predicted])
    shape = len(overlaps.gold_sizes), len(overlaps.predicted_sizes)
    if shape[0] * shape[1] > _MAX_DENSE_PAIRS:
        return float(dice[_sparse_pairing(overlaps, dice)].sum())
    table = np.zeros(shape)
    table[gold, predicted] = dice
    return float(table[optimize.linear_sum_assignment(table, maximize=True)].sum())


def _sparse_pairing(overlaps: Overlaps, similarity: np.ndarray) -> np.ndarray:
    """Return a mask of the overlaps that the best pairing uses."""
    sparse = import_extra("scipy.sparse", "Scoring")
    csgraph = import_extra("scipy.sparse.csgraph", "Scoring")
    n_gold, n_predicted = len(overlaps.gold_sizes), len(overlaps.predicted_sizes)
    # The solver must pair every row, so each gets a spare column of no similarity.
    rows = np.concatenate([overlaps.gold, np.arange(n_gold)]).astype(np.int32)
    columns = np.concatenate([overlaps.predicted, n_predicted + np.arange(n_gold)]).astype(np.int32)
    # Whole-number costs keep rounding errors from stalling it.
    costs = np.rint(2**30 * (2 - np.concatenate([similarity, np.zeros(n_gold)])))
    graph = sparse.csr_matrix((costs, (rows, columns)), shape=(n_gold, n_predicted + n_gold))
    _, partner = csgraph.min_weight_full_bipartite_matching(graph)
    return partner[overlaps.gold] == overlaps.predicted
