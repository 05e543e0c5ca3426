"""Fit the boundary model to gold spans."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from scipy import optimize, sparse
from spacy.tokens import Doc

from spacy_bpm.formats.spacy_docs import DOCUMENT_KEY
from spacy_bpm.lang.en.analysis.syntax import EnglishTokens, read_english
from spacy_bpm.lang.en.finder.boundaries import EdgeFinder, Edges
from spacy_bpm.lang.en.finder.phrases import find_heads
from spacy_bpm.linker.tokens import read_tokens
from spacy_bpm.ml.templates import weight_rows
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.training.lessons import gold_spans, heads_within
from spacy_bpm.util.arrays import Bools, Floats, Ints, run_starts, segment_log_softmax

from . import corpora

TYPED = "gum_entities"
_PREFIXES = (DEFAULT_PREFIX, TYPED)  # A head learns from the first that has its span.


class Choices(NamedTuple):
    """The rival edges of one Doc's gold phrases, and which of them are right."""

    tokens: EnglishTokens
    heads: Ints
    edges: Edges
    correct: Bools


def read_typed_docs(data: Path, ontogum: Path) -> list[Doc]:
    """Return the converted training Docs, with GUM's own entities under the prefix TYPED."""
    docs = read_docs(ontogum, spacy.blank("en").vocab)
    typed = {d.id: d for d in corpora.gum(data, "train", open_only=True, entities=True)}
    for doc in docs:
        document = typed[doc.user_data[DOCUMENT_KEY]["id"]]
        if document.text == doc.text:
            for number, chain in enumerate(document.chains, 1):
                spans = (doc.char_span(*mention) for mention in chain)
                doc.spans[f"{TYPED}_{number}"] = [span for span in spans if span is not None]
    return docs


def train_boundaries(
    choices: Sequence[Choices], dense: Floats | None = None, *, c: float = 6.0, bits: int = 17
) -> tuple[Floats, Floats]:
    """Fit a softmax over each choice's edges. `dense` has a row of further features for each edge.

    Return the hashed weights, and those of the dense features for starts and for ends.
    """
    rows = weight_rows(np.hstack([own.edges.hashes for own in choices]), 2**bits).T
    is_first = np.concatenate([run_starts(own.edges.choice) for own in choices])
    side = np.eye(2, dtype=np.float32)[np.concatenate([own.edges.choice & 1 for own in choices])]
    correct = np.concatenate([own.correct for own in choices])
    values = side[:, :0] if dense is None else dense
    used, columns = np.unique(rows.ravel(), return_inverse=True)
    features = sparse.csr_matrix(
        (np.ones(rows.size), columns, np.arange(0, rows.size + 1, rows.shape[1]))
    )
    starts, choice = is_first.nonzero()[0], is_first.cumsum() - 1

    def parts(w: Floats) -> tuple[Floats, Floats]:
        return w[: len(used)], w[len(used) :].reshape(2, values.shape[1]).astype(np.float32)

    def objective(w: Floats) -> tuple[float, Floats]:
        hashed, by_side = parts(w)
        scores = features @ hashed + (values @ by_side.T * side).sum(axis=1)
        log_probability = segment_log_softmax(scores, starts, choice)
        loss = c / 2 * np.square(w).sum() - log_probability[correct].sum()
        error = np.exp(log_probability) - correct
        of_dense = (side.T * error).astype(np.float32) @ values
        return loss, np.append(features.T @ error, of_dense) + c * w

    start = np.zeros(len(used) + 2 * values.shape[1])
    fitted = optimize.minimize(
        objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    weights = np.zeros(2**bits, dtype=np.float32)
    weights[used], by_side = parts(fitted.x.astype(np.float16))
    return weights, by_side


def choices_of(doc: Doc) -> Choices:
    """Return the choices that the gold spans of a Doc from `read_typed_docs` decide."""
    tokens = read_english(read_tokens([doc]))
    heads, coordination = find_heads(tokens)
    finder = EdgeFinder(tokens)
    index = {
        key: k for k, key in enumerate(zip(heads.tolist(), coordination.tolist(), strict=True))
    }
    has_apposition = tokens.child(tokens.dep_in("appos")) > 0
    wanted = np.full((len(heads), 2), -1)
    for prefix in reversed(_PREFIXES):
        for start, end, *_ in reversed(gold_spans(tokens, doc, prefix)):
            tops = [head for head in heads_within(tokens, start, end) if (head, False) in index]
            # Schemes disagree on whether an apposition belongs to the phrase.
            if tops and (prefix == _PREFIXES[0] or not has_apposition[tops[0]]):
                head = max(tops, key=lambda top: tokens.right_edge[top] - tokens.left_edge[top])
                coordinated = bool(finder.first_conjunct[head] < end)
                wanted[index.get((head, coordinated), index[head, False])] = start, end - 1
    wanted[(tokens.family[heads] > 0) & ~coordination] = -1
    edges = finder(heads, coordination)
    correct = edges.word == wanted.ravel()[edges.choice]
    learnable = (np.bincount(edges.choice, correct) > 0) & (np.bincount(edges.choice) > 1)
    kept = learnable[edges.choice]
    rivals = Edges(edges.choice[kept], edges.word[kept], edges.hashes[:, kept])
    return Choices(tokens, heads, rivals, correct[kept])
