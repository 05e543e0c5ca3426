"""Fit the boundary model to gold spans."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.tokens import Doc

from spacy_bpm.lang.en.analysis.syntax import read_english
from spacy_bpm.lang.en.finder.boundaries import EdgeFinder
from spacy_bpm.lang.en.finder.phrases import find_heads
from spacy_bpm.linker.tokens import read_tokens
from spacy_bpm.ml.templates import weight_rows
from spacy_bpm.training.gold import gold_spans, heads_within
from spacy_bpm.util.arrays import Floats, run_starts, segment_log_softmax
from spacy_bpm.util.extras import import_extra


def train_boundaries(
    docs: Iterable[Doc], prefixes: Sequence[str], *, c: float = 6.0, bits: int = 17
) -> Floats:
    """Return the weights of a softmax. A head learns from the first prefix that has its span."""
    optimize = import_extra("scipy.optimize", "Training")
    sparse = import_extra("scipy.sparse", "Training")
    hashes, is_first, correct = (
        np.concatenate(part, axis=-1)
        for part in zip(*(_choices(doc, prefixes) for doc in docs), strict=True)
    )
    rows = weight_rows(hashes, 2**bits).T
    used, columns = np.unique(rows.ravel(), return_inverse=True)
    features = sparse.csr_matrix(
        (np.ones(rows.size), columns, np.arange(0, rows.size + 1, rows.shape[1]))
    )
    starts, choice = is_first.nonzero()[0], is_first.cumsum() - 1

    def objective(w: Floats) -> tuple[float, Floats]:
        log_probability = segment_log_softmax(features @ w, starts, choice)
        loss = c / 2 * np.square(w).sum() - log_probability[correct].sum()
        return loss, features.T @ (np.exp(log_probability) - correct) + c * w

    fitted = optimize.minimize(
        objective, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    weights = np.zeros(2**bits, dtype=np.float32)
    weights[used] = fitted.x.astype(np.float16)
    return weights


def _choices(doc: Doc, prefixes: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features of candidate edges, where each choice begins, and which are right."""
    tokens = read_english(read_tokens([doc]))
    heads, coordination = find_heads(tokens)
    finder = EdgeFinder(tokens)
    index = {
        key: k for k, key in enumerate(zip(heads.tolist(), coordination.tolist(), strict=True))
    }
    has_apposition = tokens.child(tokens.dep_in("appos")) > 0
    wanted = np.full((len(heads), 2), -1)
    for prefix in reversed(prefixes):
        for start, end, *_ in reversed(gold_spans(tokens, doc, prefix)):
            tops = [head for head in heads_within(tokens, start, end) if (head, False) in index]
            # Schemes disagree on whether an apposition belongs to the phrase.
            if tops and (prefix == prefixes[0] or not has_apposition[tops[0]]):
                head = max(tops, key=lambda top: tokens.right_edge[top] - tokens.left_edge[top])
                coordinated = bool(finder.first_conjunct[head] < end)
                wanted[index.get((head, coordinated), index[head, False])] = start, end - 1
    wanted[(tokens.family[heads] > 0) & ~coordination] = -1
    edges = finder(heads, coordination)
    correct = edges.word == wanted.ravel()[edges.choice]
    learnable = (np.bincount(edges.choice, correct) > 0) & (np.bincount(edges.choice) > 1)
    kept = learnable[edges.choice]
    return edges.hashes[:, kept], run_starts(edges.choice)[kept], correct[kept]
