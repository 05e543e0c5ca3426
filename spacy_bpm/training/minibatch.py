"""What the pipe keeps while it trains: each document's features, and the size of the corpus."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from wasabi import msg

from ..errors import BpmError
from ..linker.protocols import FeatureSet
from ..linker.resolver import Resolver
from ..ml.linear import get_parameters, parameters
from ..ml.objectives import Objective
from ..spans.store import read_spans
from ..weights import Weights
from .lessons import Lesson, aligned_profile, describe_reach, join_lessons, make_lesson

_MOST_SKIPPED = 100


class Trainer:
    """Makes the lesson of each Example once, and adds the L2 penalty to each step's gradient."""

    def __init__(self, resolver: Resolver, prefix: str) -> None:
        self._resolver, self._prefix = resolver, prefix
        # By reference Doc: `nlp.update` copies the predicted one at every step.
        self._lessons: WeakKeyDictionary[Doc, tuple[int, Lesson]] = WeakKeyDictionary()
        self._tokens_surveyed = 0
        self._tokens_seen = 0
        self._seen_a_chain = False
        self._examples_skipped = 0
        self._start: dict[str, Any] = {
            key: array.copy() for key, array in get_parameters(resolver.model).items()
        }

    def __reduce__(self) -> Any:
        return Trainer, (self._resolver, self._prefix)

    def survey(self, examples: Sequence[Example]) -> None:
        """Check that the examples have chains, and print how many gold mentions are found."""
        found = []
        if not self._has_a_chain(examples):
            raise BpmError(self._no_chain_message(examples))
        self._seen_a_chain, unparsed = True, False
        for example in examples:
            reference = example.reference
            self._tokens_surveyed += len(reference)
            doc = _parsed_side(example, self._resolver.features)
            unparsed |= doc is None
            if doc is not None:
                found.append(aligned_profile(self._resolver, doc, reference, self._prefix)[1])
        if not unparsed:
            msg.info(describe_reach(found))

    def has_seen_a_chain(self, batch: Sequence[Example]) -> bool:
        """Say whether this batch or an earlier one had a chain. If not, warn, and at last raise.

        A sourced or resumed pipe gets no survey, and unlabelled data would teach it to link
        nothing. So training waits for the first chain.
        """
        self._seen_a_chain = self._seen_a_chain or self._has_a_chain(batch)
        if batch and not self._seen_a_chain:
            self._examples_skipped += len(batch)
            if self._examples_skipped >= _MOST_SKIPPED:
                raise BpmError(self._no_chain_message(batch))
            warnings.warn(f"Skipped a batch. {self._no_chain_message(batch)}", stacklevel=2)
        return self._seen_a_chain

    def lesson(self, examples: Sequence[Example]) -> Lesson:
        """Return one Lesson for a batch. An Example's is made anew only if its labels change."""
        validate_examples(examples, "bpm_coref.update")
        return join_lessons([self._lesson(example) for example in examples])

    def regularize(self, examples: Sequence[Example], c: float) -> float:
        """Add the batch's share of c/2 * |w - start|^2 to the gradient, and return that share.

        Pulled towards zero instead, fine-tuned weights would forget what they started with.
        """
        corpus_size = self._tokens_surveyed or self._tokens_seen
        share = c * min(1.0, sum(len(example.reference) for example in examples) / corpus_size)
        penalty = 0.0
        for key, layer, name in parameters(self._resolver.model):
            change: Any = layer.get_param(name) - layer.ops.asarray_f(self._start[key])
            layer.inc_grad(name, np.float32(share) * change)
            penalty += share / 2 * float(np.square(change).sum())
        return penalty

    def _has_a_chain(self, examples: Sequence[Example]) -> bool:
        return any(len(c) > 1 for eg in examples for c in read_spans(eg.reference, self._prefix))

    def _no_chain_message(self, examples: Sequence[Example]) -> str:
        keys = sorted({key for example in examples for key in example.reference.spans})
        return (
            "The training data has no chain of two or more mentions. Each chain is a span "
            f"group: doc.spans['{self._prefix}_1'], doc.spans['{self._prefix}_2'] and so on. "
            f"The data has the keys {keys[:5]}. Make it with `spacy-bpm convert`, or "
            "set `spans_prefix`."
        )

    def _lesson(self, example: Example) -> Lesson:
        reference = example.reference
        labels = hash(reference.spans.to_bytes())
        known = self._lessons.get(reference)
        if known is None or known[0] != labels:
            doc = _parsed_side(example, self._resolver.features)
            if doc is None:
                raise BpmError(
                    "bpm_coref trains on tagged and parsed Docs, and this Example has none. Make "
                    "the data with `spacy-bpm convert` and read it with spacy_bpm.ParsedCorpus.v1, "
                    "or build each Example from nlp(text)."
                )
            self._tokens_seen += len(reference) * (known is None)
            lesson = make_lesson(self._resolver, doc, reference, self._prefix)
            known = self._lessons[reference] = labels, lesson
        return known[1]


class LearningPipe(Protocol):
    """What the training commands use of the `bpm_coref` pipe, which describes it."""

    name: str
    margin: float
    resolver: Resolver

    def __call__(self, doc: Doc) -> Doc: ...
    @property
    def spans_prefix(self) -> str: ...
    @property
    def objective(self) -> Objective: ...
    @property
    def weights(self) -> Weights: ...
    @property
    def trainer(self) -> Trainer: ...
    def adopt(self, weights: Weights) -> None: ...
    def to_disk(self, path: Path) -> None: ...


def _parsed_side(example: Example, features: FeatureSet) -> Doc | None:
    """Return whichever Doc of the Example is parsed, the predicted one first, or else None."""
    if example.predicted.text.rstrip() != example.reference.text.rstrip():
        raise BpmError(
            "The two Docs of an Example have different texts, so their mentions cannot be "
            f"matched: {example.reference.text[:60]!r}. Build both from the same text."
        )
    for doc in (example.predicted, example.reference):
        if all(doc.has_annotation(attribute) for attribute, _ in features.needs):
            return doc
    return None
