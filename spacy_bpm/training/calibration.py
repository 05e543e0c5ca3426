"""Fit the confidences of links and of replacements to how often they are right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..chains.resolved_text import resolve
from ..errors import BpmError
from ..linker.protocols import ANY_LANGUAGE, THIRD_PERSON
from ..linker.resolver import Scored, collect_chains
from ..ml.candidates import NULL
from ..ml.chain_builder import Links
from ..ml.confidence import N_CLASSES, N_INPUTS, calibrated
from ..spans.keys import PARTIAL_KEY
from ..spans.members import write_plurals
from ..spans.store import read_spans, write_chains
from ..util.arrays import Bools, Floats, Ints
from ..util.extras import import_extra
from .corpus import without_gold
from .lessons import UNMARKED, align, gold_spans
from .minibatch import LearningPipe


class Replacement(NamedTuple):
    """A third-person pronoun that resolved text replaces when no threshold holds it back."""

    pronoun: Token
    confidence: float | None
    is_right: bool


class NameJudge:
    """Knows the gold chains of a reference Doc by the heads of their mentions."""

    def __init__(self, reference: Doc, prefix: str) -> None:
        self._is_partial = PARTIAL_KEY in reference.spans
        self._chains: dict[int, set[int]] = {}
        for number, chain in enumerate(read_spans(reference, prefix)):
            for mention in chain:
                self._chains.setdefault(mention.root.idx, set()).add(number)

    def is_right(self, head: Token, main: Span) -> bool | None:
        """Say whether two heads share a gold chain. Return None where partial labels cannot."""
        own, named = (self._chains.get(token.idx, set()) for token in (head, main.root))
        return None if self._is_partial and not (own and named) else bool(own & named)


def judge_replacements(doc: Doc, reference: Doc, prefix: str) -> list[Replacement]:
    """Return the pronouns that the Doc's chains give a name, of those that the labels cover."""
    judge, token_at = NameJudge(reference, prefix), {token.idx: token for token in doc}
    judged = []
    for edit in resolve(doc, min_confidence=0).edits:
        pronoun = token_at[edit.start]
        chain = pronoun._.bpm_chain
        if chain is not None:  # Other edits make a verb agree.
            is_right = judge.is_right(pronoun, chain.main)
            if is_right is not None:
                judged.append(Replacement(pronoun, edit.confidence, is_right))
    return judged


DEFAULT_PRECISION = 0.8
_FEWEST_LINKS = 20
_BINS = 10
# The replacements of one chain are right or wrong together, so they teach less than their number
# suggests. This pull towards the prior had the least loss on documents that were left out in turn.
_NAMING_STIFFNESS = 20.0


class Threshold(NamedTuple):
    """The least confidence of a replacement, and what it gave on the held-out data."""

    value: float
    n_replacements: int  # all that were judged
    n_kept: int
    precision: float  # of those kept


def calibrate(pipe: LearningPipe, docs: Sequence[Doc]) -> tuple[int, float]:
    """Fit the confidences of links. Return the number of links, and the error on them."""
    judged = [_judge_links(pipe, *run) for doc in docs if (run := _run(pipe, doc))]
    n_links = sum(len(right) for _, right in judged)
    if n_links < _FEWEST_LINKS:
        raise BpmError(
            f"The labels say whether only {n_links} of the pipe's links are right, and calibrating "
            f"needs {_FEWEST_LINKS}. Give more labelled documents that were not trained on, with "
            f"chains under doc.spans['{pipe.spans_prefix}_1'] and so on."
        )
    inputs, right = map(np.concatenate, zip(*judged, strict=True))
    pipe.weights.calibration = fitted = _fit(inputs, right, 1.0)
    return n_links, calibration_error(calibrated(inputs, fitted), right)


def calibrate_replacements(
    pipe: LearningPipe, docs: Sequence[Doc], precision: float = DEFAULT_PRECISION
) -> Threshold | None:
    """Fit the confidences of replacements, and the lowest threshold that gives `precision`.

    Where the Docs have too few pronouns for that, the pipe keeps what it had and None is returned.
    """
    weights = pipe.weights
    judged = [_judge_names(pipe, *run) for doc in docs if (run := _run(pipe, doc))]
    if sum((classes == THIRD_PERSON).sum() for _, classes, _ in judged) < _FEWEST_LINKS:
        return None
    inputs, classes, right = map(np.concatenate, zip(*judged, strict=True))
    by_class = [classes == number for number in range(N_CLASSES)]
    weights.naming = np.stack([_fit(inputs[c], right[c], _NAMING_STIFFNESS) for c in by_class])
    pronouns = by_class[THIRD_PERSON]
    confidence = calibrated(inputs[pronouns], weights.naming[THIRD_PERSON])
    threshold = _lowest_threshold(confidence, right[pronouns], precision)
    weights.threshold = threshold.value
    return threshold


def calibration_error(confidence: Floats, right: Bools) -> float:
    """Return the expected calibration error, over ten bins of equal count."""
    bins = np.array_split(np.argsort(confidence, kind="stable"), _BINS)
    return float(sum(abs(confidence[b].sum() - right[b].sum()) for b in bins) / len(right))


def _lowest_threshold(confidence: Floats, right: Bools, precision: float) -> Threshold:
    """Where the data never shows `precision`, only replacements that are that sure pass."""

    def at(value: float) -> Threshold:
        value = min(value, 0.999)  # A threshold of 1 stands for no calibration.
        kept = right[confidence >= value]
        return Threshold(value, len(right), len(kept), float(kept.sum() / max(len(kept), 1)))

    steps = (at(hundredths / 100) for hundredths in range(int(100 * precision) + 1))
    return next((step for step in steps if step.precision >= precision), at(precision))


def _fit(inputs: Floats, right: Bools, stiffness: float) -> Floats:
    """Fit a logistic model that, with little data, stays near its first input: the log odds."""
    optimize = import_extra("scipy.optimize", "Calibrating")
    prior = np.eye(inputs.shape[1])[0]

    def objective(w: Floats) -> tuple[float, Floats]:
        logits, pull = inputs @ w, stiffness * (w - prior)
        loss = (np.logaddexp(0, logits) - right * logits).sum() + pull @ (w - prior) / 2
        return loss, inputs.T @ (calibrated(inputs, w) - right) + pull

    return optimize.minimize(objective, prior, jac=True, method="L-BFGS-B").x.astype(np.float32)


def _run(pipe: LearningPipe, reference: Doc) -> tuple[Doc, Scored, Links] | None:
    scored = pipe.resolver.score([without_gold(reference, pipe.spans_prefix)])
    if scored is None:
        return None
    return (reference, scored, pipe.resolver.link(scored, 0).links())


def _judge_links(
    pipe: LearningPipe, reference: Doc, scored: Scored, links: Links
) -> tuple[Floats, Bools]:
    tokens, mentions = scored.profile.tokens, scored.mentions
    gold = gold_spans(tokens, reference, pipe.spans_prefix)
    found, antecedent = align(tokens, mentions, gold), links.antecedent
    judged = antecedent != NULL
    judged[links.stated] = False
    if PARTIAL_KEY in reference.spans:
        chain = found.chain
        judged &= (chain != UNMARKED) & (chain[antecedent] != UNMARKED)
    elif pipe.resolver.features.lang == ANY_LANGUAGE:  # Corpora disagree on bounds.
        chain = found.chain
    else:
        chain = np.where(found.exact, found.chain, UNMARKED)
    right = (chain != UNMARKED) & (chain == chain[antecedent])
    return pipe.resolver.calibration_inputs(scored, links)[judged], right[judged]


def _judge_names(
    pipe: LearningPipe, reference: Doc, scored: Scored, links: Links
) -> tuple[Floats, Ints, Bools]:
    """Return the inputs, class and truth of each mention that could be given its chain's name."""
    profile, resolver = scored.profile, pipe.resolver
    position, (doc,) = profile.tokens.position, profile.tokens.docs
    (chains,) = collect_chains(profile.tokens, scored.mentions, links, False)
    write_plurals(doc, [], pipe.spans_prefix)
    write_chains(doc, chains, pipe.spans_prefix, resolver.speakers_key)
    judge = NameJudge(reference, pipe.spans_prefix)
    replaced = {
        r.pronoun.i: r.is_right for r in judge_replacements(doc, reference, pipe.spans_prefix)
    }
    classes = resolver.features.anaphor_classes(profile)
    has_name = np.bincount(links.chain, resolver.features.naming_cues(profile).rank) > 0

    def verdict(i: int) -> bool | None:
        head = doc[int(position[scored.mentions.head[i]])]
        if classes[i] == THIRD_PERSON:
            return replaced.get(head.i)
        start, last = position[[scored.mentions.start[i], scored.mentions.end[i] - 1]]
        chain = doc[start : last + 1]._.bpm_chain
        if chain is None or not has_name[links.chain[i]] or chain.main.root == head:
            return None
        return judge.is_right(head, chain.main)

    linked, inputs = resolver.naming_inputs(scored, links)
    verdicts = list(map(verdict, linked))
    known = np.array([v is not None for v in verdicts], dtype=bool)
    right = np.array([v for v in verdicts if v is not None], dtype=bool)
    return inputs[known].reshape(-1, N_INPUTS), classes[linked[known]], right
