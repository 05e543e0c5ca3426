"""Fit confidences to how often links are right on held-out data."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from ..component import CoreferenceResolver
from ..errors import BpmError
from ..ml.candidates import NULL
from ..spans.keys import PARTIAL_KEY
from ..training.corpus import without_gold
from ..training.gold import UNMARKED, align, gold_spans
from ..util.arrays import Bools, Floats
from ..util.extras import import_extra

_FEWEST_LINKS = 20
_BINS = 10


def calibrate(pipe: CoreferenceResolver, docs: Iterable[Doc]) -> tuple[int, float]:
    """Set the pipe's calibration. Returns the number of links, and the error on them."""
    optimize = import_extra("scipy.optimize", "Calibrating")
    special = import_extra("scipy.special", "Calibrating")
    judged = [links for doc in docs if (links := _judge_links(pipe, doc)) is not None]
    n_links = sum(len(right) for _, right in judged)
    if n_links < _FEWEST_LINKS:
        raise BpmError(
            f"The labels say whether only {n_links} of the pipe's links are right, and calibrating "
            f"needs {_FEWEST_LINKS}. Give more labelled documents that were not trained on, with "
            f"chains under doc.spans['{pipe._prefix}_1'] and so on."
        )
    inputs, right = map(np.concatenate, zip(*judged, strict=True))
    # With few links, stay near the model's own probabilities.
    prior = np.eye(inputs.shape[1])[0]

    def objective(w: Floats) -> tuple[float, Floats]:
        logits = inputs @ w
        loss = (np.logaddexp(0, logits) - right * logits).sum() + np.square(w - prior).sum() / 2
        return loss, inputs.T @ (special.expit(logits) - right) + w - prior

    fitted = optimize.minimize(objective, prior, jac=True, method="L-BFGS-B").x
    pipe._weights.calibration = fitted.astype(np.float32)
    return n_links, calibration_error(special.expit(inputs @ fitted), right)


def calibration_error(confidence: Floats, right: Bools) -> float:
    """The expected calibration error, over ten bins of equal count."""
    bins = np.array_split(np.argsort(confidence, kind="stable"), _BINS)
    return float(sum(abs(confidence[b].sum() - right[b].sum()) for b in bins) / len(right))


def _judge_links(pipe: CoreferenceResolver, reference: Doc) -> tuple[Floats, Bools] | None:
    scored = pipe._score([without_gold(reference, pipe._prefix)])
    if scored is None:
        return None
    links = pipe._resolver.link(scored, 0).links()
    tokens, mentions = scored.profile.tokens, scored.profile.mentions
    gold = gold_spans(tokens, reference, pipe._prefix)
    found, antecedent = align(tokens, mentions, gold), links.antecedent
    judged = antecedent != NULL
    judged[links.stated] = False
    if PARTIAL_KEY in reference.spans:
        chain = found.chain
        judged &= (chain != UNMARKED) & (chain[antecedent] != UNMARKED)
    else:
        chain = np.where(found.exact, found.chain, UNMARKED)
    right = (chain != UNMARKED) & (chain == chain[antecedent])
    return pipe._resolver.calibration_inputs(scored, links)[judged], right[judged]
