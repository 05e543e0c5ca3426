"""Fit the confidences of links and of replacements to how often they are right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize
from spacy.tokens import Doc, Span, Token

from ..chains.index import index_of
from ..chains.resolved_text import resolve
from ..errors import BpmError
from ..linker.protocols import ANY_LANGUAGE, NOUN, THIRD_PERSON
from ..linker.resolver import Scored, collect_chains
from ..ml.candidates import NULL
from ..ml.chain_builder import Links
from ..ml.confidence import BASIC_SHAPE, DESCRIBED, FULL_SHAPE, N_INPUTS, calibrated
from ..spans.keys import PARTIAL_KEY
from ..spans.members import write_plurals
from ..spans.store import read_spans, write_chains
from ..util.arrays import Bools, Floats, Ints, group_ids
from .corpus import without_gold
from .lessons import UNMARKED, align, gold_spans
from .minibatch import LearningPipe


class Replacement(NamedTuple):
    """A mention that resolved text replaces when no threshold holds it back."""

    head: Token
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


def is_description(mention: Span) -> bool:
    """Say whether a mention is like "the film": definite, with a common noun as its head."""
    head = mention.root
    return mention[0].lower_ in _DEFINITE and head.pos_ == "NOUN" and head.text.islower()


def judge_descriptions(doc: Doc, reference: Doc, prefix: str) -> list[Replacement]:
    """Return the descriptions that get a name when each sentence is resolved on its own."""
    judge = NameJudge(reference, prefix)
    # Of two mentions that start together, the longer is replaced.
    mentions = sorted((mention for chain in doc._.bpm_chains for mention in chain), key=len)
    described = {mention.start_char: mention for mention in mentions if is_description(mention)}
    judged = []
    for start, end in sorted({(m.sent.start, m.sent.end) for m in described.values()}):
        for edit in resolve(doc[start:end], descriptions=True, min_confidence=0).edits:
            if (mention := described.get(edit.start)) and mention.root.idx < edit.end:
                is_right = judge.is_right(mention.root, mention._.bpm_chain.main)
                if is_right is not None:
                    judged.append(Replacement(mention.root, edit.confidence, is_right))
    return judged


_DEFINITE = ("the", "this", "that")
DEFAULT_PRECISION = 0.8
_FEWEST_LINKS = 20
_BINS = 10
# These pulls towards the prior had the least loss on documents that were left out in turn.
_NAMING_STIFFNESS, _DESCRIBED_STIFFNESS = 15.0, 80.0
_OF_OTHER_DESCRIPTIONS = 0.25  # the weight of those that resolved text would not replace
_FOLDS = 4
# By default, no name is put in that is more likely wrong than right.
_LOWEST_THRESHOLD = 0.5


class Threshold(NamedTuple):
    """The least confidence of a replacement, and what it gave on the held-out data."""

    value: float
    n_replacements: int  # all that were judged
    n_kept: int
    precision: float  # of those kept


class Thresholds(NamedTuple):
    """What `calibrate_replacements` found. Too few descriptions give none for them."""

    pronouns: Threshold
    descriptions: Threshold | None


class _Judged(NamedTuple):
    """The mentions that could be given their chain's name. Each array has an entry for each."""

    inputs: Floats
    classes: Ints
    right: Bools
    weight: Floats
    is_replaced: Bools  # a pronoun or a description that resolved text would replace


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
    last = pipe.weights.calibration  # A few links must not undo what many have taught.
    prior = (np.eye(inputs.shape[1])[0], 1.0) if last is None else (last.astype(float), 3.0)
    pipe.weights.calibration = fitted = _fit(inputs, right, *prior)
    return n_links, calibration_error(calibrated(inputs, fitted), right)


def calibrate_replacements(
    pipe: LearningPipe,
    docs: Sequence[Doc],
    precision: float = DEFAULT_PRECISION,
    of_descriptions: float | None = None,
    *,
    caution: float = 1.0,
) -> Thresholds | None:
    """Fit the confidences of replacements, and the lowest thresholds that give `precision`.

    `of_descriptions` is the precision for descriptions, where it differs. `caution` multiplies the
    pull towards the present confidences. Where the Docs have too few pronouns, the pipe keeps what
    it had and None is returned.
    """
    weights = pipe.weights
    judged = [_judge_names(pipe, *run) for doc in docs if (run := _run(pipe, doc))]
    if sum((own.classes == THIRD_PERSON).sum() for own in judged) < _FEWEST_LINKS:
        return None
    inputs, classes, right, weight, is_replaced = map(np.concatenate, zip(*judged, strict=True))
    fold = np.repeat(np.arange(len(judged)) % _FOLDS, [len(own.right) for own in judged])
    priors = _naming_priors(weights.naming, inputs.shape[1])

    def fit(number: int, chosen: Bools) -> Floats:
        stiffness = caution * (_DESCRIBED_STIFFNESS if number == DESCRIBED else _NAMING_STIFFNESS)
        return _fit(inputs[chosen], right[chosen], priors[number], stiffness, weight[chosen])

    if len(priors) > DESCRIBED and (weights.naming is None or len(weights.naming) <= DESCRIBED):
        priors[DESCRIBED] = fit(THIRD_PERSON, classes == THIRD_PERSON)  # Descriptions are few.

    def threshold(number: int, wanted: float) -> Threshold:
        """A model flatters what it was fitted on, so each fold is judged by that of the others."""
        own, confidence = classes == number, np.zeros(len(right))
        for held in (fold == k for k in range(_FOLDS)):
            confidence[own & held] = calibrated(inputs[own & held], fit(number, own & ~held))
        return _lowest_threshold(confidence[own & is_replaced], right[own & is_replaced], wanted)

    weights.naming = np.stack([fit(number, classes == number) for number in range(len(priors))])
    found = Thresholds(threshold(THIRD_PERSON, precision), None)
    weights.threshold = found.pronouns.value
    if (is_replaced & (classes == DESCRIBED)).sum() < _FEWEST_LINKS:
        return found
    descriptions = threshold(DESCRIBED, precision if of_descriptions is None else of_descriptions)
    weights.description_threshold = descriptions.value
    return found._replace(descriptions=descriptions)


def summary(n_links: int, error: float, found: Thresholds | None) -> str:
    """Return what `calibrate` and `calibrate_replacements` found, as lines for the user."""
    lines = [f"Calibrated on {n_links:,} links, on which the expected error is {error:.3f}."]
    if found is None:
        lines.append("The data has too few pronouns for a threshold, so that stays as it was.")
    for kind, own in found._asdict().items() if found else ():
        if own is not None:
            lines.append(
                f"The threshold is {own.value:.2f} for {kind}. It keeps {own.n_kept:,} of "
                f"{own.n_replacements:,} replacements, and {own.precision:.0%} of those are right."
            )
    return "\n".join(lines)


def _naming_priors(fitted: Floats | None, width: int) -> Floats:
    """Return the models that little data leaves as they are: the last ones, or the bare odds."""
    priors = np.zeros(BASIC_SHAPE if width == N_INPUTS else FULL_SHAPE)
    if fitted is None:
        priors[:, 0] = 1
    else:
        priors[:, : fitted.shape[1]] = fitted[NOUN]
        priors[: len(fitted), : fitted.shape[1]] = fitted
    return priors


def calibration_error(confidence: Floats, right: Bools) -> float:
    """Return the expected calibration error, over ten bins of equal count."""
    bins = np.array_split(np.argsort(confidence, kind="stable"), _BINS)
    return float(sum(abs(confidence[b].sum() - right[b].sum()) for b in bins) / len(right))


def _lowest_threshold(confidence: Floats, right: Bools, precision: float) -> Threshold:
    """Where the data never shows `precision`, only replacements that are that sure pass.

    A few replacements can all be right by luck, so the confidences must promise as much, and the
    threshold goes no lower than the data does.
    """

    def at(value: float) -> Threshold:
        kept = right[confidence >= value]
        return Threshold(value, len(right), len(kept), float(kept.sum() / max(len(kept), 1)))

    highest = min(precision, 0.999)  # A threshold of 1 stands for no calibration.
    lowest = max(_LOWEST_THRESHOLD, confidence.min())
    for hundredths in range(int(100 * lowest), int(100 * highest) + 1):
        step = at(hundredths / 100)
        if step.precision >= precision and confidence[confidence >= step.value].mean() >= precision:
            return step
    return at(highest)


def _fit(
    inputs: Floats, right: Bools, prior: Floats, stiffness: float, weight: Floats | float = 1
) -> Floats:
    """Fit a logistic model that, with little data, stays near the weights `prior`."""
    inputs = inputs.astype(float)

    def objective(w: Floats) -> tuple[float, Floats]:
        logits, pull = inputs @ w, stiffness * (w - prior)
        loss = (weight * (np.logaddexp(0, logits) - right * logits)).sum() + pull @ (w - prior) / 2
        error = (1 + np.tanh(logits / 2)) / 2 - right
        return loss, inputs.T @ (weight * error) + pull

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


def _judge_names(pipe: LearningPipe, reference: Doc, scored: Scored, links: Links) -> _Judged:
    resolver, prefix, mentions = pipe.resolver, pipe.spans_prefix, scored.mentions
    position, (doc,) = scored.profile.tokens.position, scored.profile.tokens.docs
    links, _ = resolver.split(scored, links, 0)
    (chains,) = collect_chains(scored.profile.tokens, mentions, links, False)
    write_plurals(doc, [], prefix)
    write_chains(doc, chains, prefix, resolver.speakers_key)
    judge, index = NameJudge(reference, prefix), index_of(doc)
    edited = judge_replacements(doc, reference, prefix) + judge_descriptions(doc, reference, prefix)
    replaced = {replacement.head.i for replacement in edited}
    has_name = np.bincount(links.chain, resolver.features.naming_cues(scored.profile).rank) > 0
    heads: list[int] = position[mentions.head].tolist()

    def verdict(i: int, own_class: int) -> bool | None:
        head = doc[heads[i]]
        if not has_name[links.chain[i]] or (own_class == THIRD_PERSON and head.i not in replaced):
            return None
        start, last = position[[mentions.start[i], mentions.end[i] - 1]]
        if (place := index.find(doc, int(start), int(last) + 1)) is None:
            return None
        main_place, name = place[0].main(doc)
        main, name_head = place[0].span(doc, main_place), name.parts[0].head
        if main.root == head:
            return None
        # Few schemes link the two in "Ada is a nurse", and either may be in the gold chain.
        return judge.is_right(head, doc[name_head : name_head + 1]) or judge.is_right(head, main)

    linked, classes, inputs = resolver.naming_inputs(scored, links, full=True)
    verdicts = list(map(verdict, linked, classes))
    known = np.array([v is not None for v in verdicts], dtype=bool)
    right = np.array([v for v in verdicts if v is not None], dtype=bool)
    is_replaced = np.array([heads[i] in replaced for i in linked[known]], dtype=bool)
    classes = classes[known]
    # The mentions of one chain are right or wrong together, so each of many teaches less.
    group = group_ids(classes.astype(np.uint64), links.chain[linked[known]])
    weight = np.bincount(group)[group] ** -0.5
    weight[(classes == DESCRIBED) & ~is_replaced] *= _OF_OTHER_DESCRIPTIONS
    return _Judged(inputs[known], classes, right, weight, is_replaced)
