"""Adapt trained weights to a few labelled documents. This is what `spacy-bpm train` does.

Only the weights of hashed features change, and scores are linear in those. So each document is
scored once, by the starting weights and their encoder, and a change of weights adds to that.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from spacy.language import Language
from spacy.tokens import Doc

from ..documents.layout import STAND_IN, Layout
from ..documents.speaker_turns import mark_turns
from ..errors import BpmError
from ..formats import Document, Report
from ..formats.brackets import token_chains
from ..formats.document import HINTS_KEY, TokenIndex
from ..formats.parsing import parse_as_read
from ..formats.prediction import predicted_document
from ..formats.rereading import as_read
from ..formats.spacy_docs import add_turns
from ..linker.protocols import NOUN
from ..linker.resolver import Resolver, Scored
from ..metrics import score_documents
from ..ml.candidates import NULL
from ..ml.linear import LINEAR_NAME, linear_scores
from ..ml.objectives import Gold, MaxMargin
from ..ml.templates import FeatureBlock, weight_rows
from ..spans.keys import PARTIAL_KEY, SPEAKERS_KEY
from ..util.arrays import Bools, Floats, run_starts
from ..weights import Weights
from .calibration import Replacement, calibrate, calibrate_replacements, judge_replacements
from .corpus import without_gold
from .full_batch import FeatureMatrix
from .lessons import UNMARKED, Alignment, Lesson, align, gold_spans, join_lessons, label_pairs
from .minibatch import LearningPipe
from .saving import coreference_pipe

_LOSS = MaxMargin(0.0, latent=True, false_link_cost=0.5)
_STEPS = 40
# A candidate this far behind the best right one is no rival, and is left out to save memory.
_FAR_BEHIND = 2.5
# Changing a weight by d costs `c * uses ** power * d ** 2 / 2`, where `uses` counts the pairs that
# have its feature. The first (c, power) learns a domain's habits, and the second its words.
_PENALTIES = ((15.0, 0.5), (0.1, 1.5))
# A feature that names a word and has no weight yet is one that hardly any text has. It can hold a
# single correction without changing the chains of other texts, so it is cheap to change.
_PENALTY_OF_UNSEEN = 0.05
_CAUTION = 4.0  # A few dev documents must not undo the confidences that hundreds have taught.
_LARGEST_CODE = 2**16  # A column with larger values holds the hashes of words.


class Scores(NamedTuple):
    """How well a pipe does on the dev documents."""

    conll_f: float
    right_names: int  # of the pronouns that resolved text replaces
    wrong_names: int

    def is_worse_than(self, other: "Scores") -> bool:
        """Say whether the chains are worse, or the names lose more than the chains gain."""
        gain = round(self.conll_f - other.conll_f, 9)
        # A wrong name harms more than a pronoun that is left alone.
        names = self.right_names - other.right_names - 2 * (self.wrong_names - other.wrong_names)
        return gain < 0 or gain + names / max(other.right_names + other.wrong_names, 1) / 2 < 0


class Outcome(NamedTuple):
    """What training did. If it was not `kept`, `after` is the best that it reached."""

    before: Scores
    after: Scores
    kept: bool
    n_corrections: int  # the mentions that the starting weights link against the training labels
    n_learned: int  # those of them that are linked rightly now


@dataclass
class _AdaptedResolver(Resolver):
    """A resolver for one Doc at a time, which adds `change` to the weights that it began with."""

    change: Floats | None = None
    _first_scores: dict[bytes, Scored | None] = field(default_factory=dict)

    def score(self, docs: Sequence[Doc]) -> Scored | None:
        (doc,) = docs
        key = doc.to_bytes(exclude=["tensor", "user_data"])  # Each caller brings its own copy.
        if key not in self._first_scores:
            self._first_scores[key] = super().score(docs)
        scored = self._first_scores[key]
        return scored and self.rescored(scored)

    def rescored(self, scored: Scored) -> Scored:
        if self.change is None:
            return scored
        added = linear_scores(self.change, self.hashed(scored))
        return replace(scored, scores=scored.scores + added)

    def hashed(self, scored: Scored) -> list[FeatureBlock]:
        return self.features.pair_features(scored.profile)(scored.pairs)


class _Taught(NamedTuple):
    """A training document, as the starting weights score it."""

    scored: Scored
    found: Alignment
    is_partial: bool
    is_code: Bools  # for each mention. No output has such mentions, so no labels do.


def parse_labelled(
    documents: Iterable[Document], nlp: Language, report: Report
) -> Iterator[tuple[Document, Doc, Layout | None]]:
    """Yield each document with the Doc that the pipe would get to see, and its labels on that.

    Where there is a layout, the Doc is of the tidy prose, as it is in `annotate` and `evaluate`.
    """
    pipe = coreference_pipe(nlp)
    speakers_key = pipe.resolver.speakers_key or SPEAKERS_KEY
    for document, doc, layout in parse_as_read(documents, nlp):
        labels = as_read(document, layout) if layout else document
        index = TokenIndex([(token.idx, token.idx + len(token)) for token in doc])
        for number, chain in enumerate(token_chains(labels, index, report), 1):
            doc.spans[f"{pipe.spans_prefix}_{number}"] = [doc[start:end] for start, end, _ in chain]
        if layout:
            mark_turns(doc, layout.turns, speakers_key)
        else:
            add_turns(doc, document.turns, speakers_key)
        if document.partial:
            doc.spans[PARTIAL_KEY] = []
        if (hints := document.fields.get(HINTS_KEY)) is not None:
            doc._.bpm_hints = hints
        yield document, doc, layout


class Adaptation:
    """Takes the training documents, then the dev documents, and then trains the pipe.

    Each comes as `parse_labelled` gives it.
    """

    def __init__(self, pipe: LearningPipe) -> None:
        if pipe.resolver.model.name != LINEAR_NAME:
            raise BpmError("This command trains only our linear scorer. Use `spacy train`.")
        self._pipe, self._resolver = pipe, _AdaptedResolver(**vars(pipe.resolver))
        self._taught: list[tuple[_Taught, Bools]] = []  # each with its wrong links
        self._lessons: list[tuple[Lesson, Floats]] = []
        self._names_a_word = np.zeros(len(pipe.weights.params["W"]), dtype=bool)  # by weight
        self._texts: set[str] = set()
        self._dev: list[tuple[Document, Doc, Layout | None]] = []

    def add_training(self, reference: Doc, layout: Layout | None = None) -> None:
        """Score a training document, and keep what it teaches."""
        prefix = self._pipe.spans_prefix
        self._texts.add(reference.text)
        if scored := self._resolver.score([without_gold(reference, prefix)]):
            tokens = scored.profile.tokens
            heads = (reference[i].text for i in tokens.position[scored.mentions.head].tolist())
            has_markup = bool(layout and layout.layers)
            is_code = np.array([has_markup and bool(STAND_IN.search(head)) for head in heads])
            found = align(tokens, scored.mentions, gold_spans(tokens, reference, prefix))
            taught = _Taught(scored, found, PARTIAL_KEY in reference.spans, is_code)
            right, wrong = self._judge(taught)
            self._taught.append((taught, wrong))
            self._lessons.append(self._lesson(taught, right))
            self._note_words(scored)

    def add_dev(self, document: Document, reference: Doc, layout: Layout | None = None) -> None:
        """Score a dev document."""
        self._resolver.score([without_gold(reference, self._pipe.spans_prefix)])
        self._dev.append((document, reference, layout))

    @property
    def alignments(self) -> list[Alignment]:
        """How the mentions that were found match the gold ones, in each training document."""
        return [taught.found for taught, _ in self._taught]

    def train(self) -> Outcome:
        """Give the pipe the boldest change that makes the dev documents no worse, if any does."""
        pipe, resolver, weights = self._pipe, self._resolver, self._pipe.weights
        start = replace(weights)
        n_corrections = sum(int(wrong.sum()) for _, wrong in self._taught)
        pipe.resolver = resolver
        before, tried = self._evaluate(), []
        for change in self._changes() if n_corrections else ():
            resolver.change = change
            # New links need new confidences, but a stricter threshold is no fault of the links.
            with_old_confidences = self._evaluate()
            self._calibrate(start)
            tried.append(self._evaluate())
            if not (tried[-1].is_worse_than(before) and with_old_confidences.is_worse_than(before)):
                break
            vars(weights).update(vars(start))
        else:
            pipe.adopt(start)
            return Outcome(before, max(tried, default=before), False, n_corrections, 0)
        outcome = Outcome(before, tried[-1], True, n_corrections, self._count_learned())
        params = weights.params | {"W": weights.params["W"] + change}
        pipe.adopt(replace(weights, params=params))
        return outcome

    def _judge(self, taught: _Taught) -> tuple[Bools, Bools]:
        """Mark the mentions whose links are right, and those whose links are known to be wrong."""
        resolver, margin = self._resolver, self._pipe.margin
        scored, found = resolver.rescored(taught.scored), taught.found
        links, _ = resolver.split(scored, resolver.link(scored, margin).links(), margin)
        chain, antecedent = found.chain, links.antecedent
        marked, is_null = chain != UNMARKED, antecedent == NULL
        right = np.where(is_null, ~found.has_earlier, marked & (chain == chain[antecedent]))
        right |= taught.is_code | ~is_null & taught.is_code[antecedent]
        known = marked & (is_null | marked[antecedent]) if taught.is_partial else True
        return right, ~right & known

    def _lesson(self, taught: _Taught, right: Bools) -> tuple[Lesson, Floats]:
        """Return the pairs that the labels decide, and the scores that training starts from."""
        features, profile = self._resolver.features, taught.scored.profile
        pairs = taught.scored.pairs
        kinds = features.anaphor_classes(profile) != NOUN, features.may_mean_clause(profile)
        kept, gold = label_pairs(pairs, taught.found, *kinds, taught.is_partial)
        scores, is_null = taught.scored.scores[kept].astype(float), run_starts(gold.anaphor)
        best = np.full(is_null.sum(), -np.inf)
        np.maximum.at(best, gold.anaphor[gold.correct], scores[gold.correct])
        best = best[gold.anaphor]
        # A link that is right counts as having its full margin. Else the labels that we wrote
        # and nobody changed would move the weights, and would drown the few corrections.
        beaten = right[pairs.anaphor[kept]] & ~gold.correct
        scores[beaten] = np.minimum(scores, best - 1)[beaten]
        near = is_null | (scores > best - _FAR_BEHIND)
        kept[kept.nonzero()[0][~near]] = False
        blocks = [block.select(kept) for block in self._resolver.hashed(taught.scored)]
        return Lesson([*blocks], Gold(*(column[near] for column in gold))), scores[near]

    def _note_words(self, scored: Scored) -> None:
        features = self._resolver.features.pair_features(scored.profile)
        for templates, _, table in features.values(scored.pairs):
            words = set(compress(templates.columns, table.max(axis=1) > _LARGEST_CODE))
            hashes = templates.hashes(table)[[bool(words & {*own}) for own in templates.templates]]
            self._names_a_word[weight_rows(hashes, len(self._names_a_word))] = True

    def _changes(self) -> Iterator[Floats]:
        """Yield ever more cautious changes of the weights. Each holds what corrections it can."""
        lesson = join_lessons([lesson for lesson, _ in self._lessons])
        if not lesson.blocks:
            return
        scores = np.concatenate([scores for _, scores in self._lessons])
        start = self._resolver.weights.params["W"]
        matrix = FeatureMatrix([b for b in lesson.blocks if isinstance(b, FeatureBlock)], start)
        uses = matrix.gradient(np.ones(len(scores)))
        is_unseen = (self._names_a_word & (start == 0))[matrix.used]
        of_unseen = np.where(is_unseen, _PENALTY_OF_UNSEEN * uses, np.inf)
        for penalty in (*(c * uses**power for c, power in _PENALTIES), None):
            own = np.zeros(len(uses))
            for stage in (of_unseen,) if penalty is None else (penalty, of_unseen):
                own += _fit(matrix, lesson.gold, scores + matrix.scores(own), stage, uses)
            if own.any():
                change = np.zeros_like(start)
                change[matrix.used] = own
                yield change

    def _evaluate(self) -> Scores:
        pipe, prefix = self._pipe, self._pipe.spans_prefix
        pairs, names = [], []
        for document, reference, layout in self._dev:
            doc = pipe(without_gold(reference, prefix))
            whole = layout.restore(doc) if layout else doc
            pairs.append((document, predicted_document(whole, document)))
            names += judge_replacements(doc, reference, prefix)
        conll_f = score_documents(pairs)["coref_conll_f"]
        return Scores(conll_f, *count_names(names, pipe.weights.threshold))

    def _calibrate(self, start: Weights) -> None:
        """Fit the confidences, which stay as they are where the documents are too few."""
        weights = self._pipe.weights
        unseen = [reference for _, reference, _ in self._dev if reference.text not in self._texts]
        with suppress(BpmError):
            calibrate(self._pipe, unseen)
        # Labels that began as our own output flatter us, and must not let more doubt through.
        calibrate_replacements(self._pipe, unseen, caution=1 if start.naming is None else _CAUTION)
        if start.naming is not None and start.threshold:
            weights.threshold = max(start.threshold, weights.threshold or 0)
            if weights.description_threshold is not None:
                least = start.description_threshold or start.threshold
                weights.description_threshold = max(least, weights.description_threshold)

    def _count_learned(self) -> int:
        return sum(int((self._judge(taught)[0] & wrong).sum()) for taught, wrong in self._taught)


def count_names(names: Iterable[Replacement], threshold: float | None) -> tuple[int, int]:
    """Count the right and the wrong ones among the names that pass the threshold."""
    put_in = [name.is_right for name in names if (name.confidence or 0) >= (threshold or 0)]
    return put_in.count(True), put_in.count(False)


def _fit(
    matrix: FeatureMatrix, gold: Gold, scores: Floats, penalty: Floats, uses: Floats
) -> Floats:
    """Return the change that lowers loss and penalty most. An endless penalty holds a weight."""
    # The solver sees scaled weights, or else the commonest features would set its step size.
    scale, stiffness = 1 / np.sqrt(penalty + uses / 4), 1 / (1 + uses / 4 / penalty)

    def objective(x: Floats) -> tuple[float, Floats]:
        loss, d_scores = _LOSS(scores + matrix.scores(scale * x), gold)
        return loss + stiffness @ x**2 / 2, scale * matrix.gradient(d_scores) + stiffness * x

    options = {"maxiter": _STEPS, "maxcor": 5}
    start = np.zeros(len(uses))
    return scale * minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
