"""The `bpm_coref` pipe."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from .assemble import Blueprint
from .chains.entity_table import keep_hints
from .documents.language_check import mark_foreign
from .errors import BpmError
from .linker.resolver import Prediction, Resolver
from .ml.linear import get_parameters
from .ml.objectives import Objective
from .spans.members import StoredPlural, write_plurals
from .spans.store import write_chains
from .util.arrays import Floats
from .util.saved_config import drop_absolute_paths
from .weights import DEFAULT_WEIGHTS, FILE_NAME, SHIPPED, Weights, load_weights

if TYPE_CHECKING:
    from .linker.explanation import Explanation
    from .training.minibatch import Trainer

# Short texts share the cost of each array operation; a bound keeps the arrays in the cache.
_TOKENS_AT_ONCE = 16384


class CoreferenceResolver(TrainablePipe):
    """Links each mention to its best previous match, and writes the chains to `doc.spans`.

    `factory.py` makes the pipe from its config, and says how it is pickled.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        blueprint: Blueprint,
        scorer: Callable[..., dict[str, Any]] | None,
        weights: str,
        margin: float,
    ) -> None:
        if math.isnan(margin):
            raise BpmError("`margin` is not a number. Give 0, or more for fewer and surer links.")
        if not blueprint.spans_prefix.strip():
            raise BpmError("`spans_prefix` is empty. Give a name, such as 'coref_clusters'.")
        self.vocab, self.name, self.model, self.scorer = vocab, name, blueprint.model, scorer
        self.cfg: dict[str, Any] = {}
        self.margin = margin
        self._blueprint = blueprint
        # The factory also runs just before `from_disk`, so this is opened on first need.
        self._weights_source = weights
        self._resolver: Resolver | None = None
        self._trainer: Trainer | None = None

    @property
    def blueprint(self) -> Blueprint:
        """The parts and settings that the config named."""
        return self._blueprint

    @property
    def spans_prefix(self) -> str:
        """What the keys of the chains in `doc.spans` begin with."""
        return self._blueprint.spans_prefix

    @property
    def objective(self) -> Objective:
        """The loss that training lowers."""
        return self._blueprint.objective

    @property
    def resolver(self) -> Resolver:
        """What takes a batch from Docs to chains. Its first use opens the weights."""
        if self._resolver is None:
            self.adopt(load_weights(self._weights_source, self.name))
        assert self._resolver is not None
        return self._resolver

    @resolver.setter
    def resolver(self, resolver: Resolver) -> None:
        self._resolver = resolver

    @property
    def weights(self) -> Weights:
        """All that the pipe has learned, with the model's present parameters."""
        weights = self.resolver.weights
        weights.params = get_parameters(self.model)  # An optimizer may have swapped the arrays.
        return weights

    @property
    def trainer(self) -> "Trainer":
        """What makes and keeps the lessons of training."""
        from .training.minibatch import Trainer

        if self._trainer is None:
            self._trainer = Trainer(self.resolver, self.spans_prefix)
        return self._trainer

    def adopt(self, weights: Weights, *, blank: bool = False) -> None:
        """Use these weights from now on. With `blank`, take their tables and start from zero."""
        self._resolver, self._trainer = self._blueprint.build(weights, blank=blank), None

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Return the chains and plurals of each Doc, without changing the Docs."""
        return [found for batch in _batches(docs) for found in self.resolver(batch, self.margin)]

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[Sequence[Any]]) -> None:
        """Write what `predict` returned to each Doc's `spans`."""
        for doc, found in zip(docs, scores, strict=True):
            plurals = [item for item in found if isinstance(item, StoredPlural)]
            chains = [item for item in found if not isinstance(item, StoredPlural)]
            mark_foreign(doc, self._blueprint.lang)
            write_plurals(doc, plurals, self.spans_prefix)
            write_chains(doc, chains, self.spans_prefix, self._blueprint.speakers_key)
            keep_hints(doc, self._blueprint.hints)

    def explain(self, span: Span) -> "Explanation":
        """Return every candidate antecedent of a mention, with each feature's share."""
        from .linker.explanation import explain

        if not isinstance(span, Span):
            raise BpmError(f"explain takes a Span, such as doc[3:4], not a {type(span).__name__}.")
        return explain(self.resolver, self.resolver.score([span.doc]), span, self.margin)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        weights: str | None = None,
        tables: str | None = None,
    ) -> None:
        """Get ready to train, from zero or from `weights`.

        `tables` names other weights, whose lexicon and boundary model are taken over. Without
        examples or `weights`, the pipe keeps the weights that it has.
        """
        if not callable(get_examples):
            validate_get_examples(get_examples, "bpm_coref.initialize")
        examples = list(get_examples())
        # What `nlp.initialize()` and `spacy assemble` pass when they have no data.
        has_data = [example.reference.text for example in examples] != ["x y z "]
        if not has_data and not weights:
            return
        own = self._weights_source
        # A config's path may lead to the very weights that are about to be trained.
        if own not in SHIPPED and not Path(own).expanduser().exists():
            own = DEFAULT_WEIGHTS
        start = load_weights(weights or tables or own, self.name)
        if weights and tables:
            lender = load_weights(tables, self.name)
            start.tables, start.source = lender.tables, f"{start.source} with {lender.source}"
        if has_data and (not weights or start.calibration is None):
            start.forget_calibration()
        if not weights and self._blueprint.features is not None:
            start.feature_set = self._blueprint.features.version
        self.adopt(start, blank=not weights)
        if has_data:
            self.trainer.survey(examples)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Take one step on a minibatch, leaving out the share `drop` of the features."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        lesson = self.trainer.lesson(examples)
        if not self.trainer.has_seen_a_chain(examples) or not lesson.blocks:
            return losses
        set_dropout_rate(self.model, drop)
        scores, backprop = self.model.begin_update(lesson.blocks)
        loss, d_scores = self.objective(scores, lesson.gold)
        backprop(d_scores)
        losses[self.name] += loss + self.trainer.regularize(examples, self.objective.c)
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Floats) -> tuple[float, Floats]:
        """Return the loss and its gradient, given a score for each labelled pair."""
        gold = self.trainer.lesson(list(examples)).gold
        if not isinstance(scores, np.ndarray) or scores.shape != gold.anaphor.shape:
            raise BpmError(
                f"get_loss takes an array with a score for each of the {len(gold.anaphor)} "
                "labelled pairs, not the chains of `predict`. For the model's own loss, call "
                "`update` without an optimizer."
            )
        return self.objective(scores, gold)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        settings = {"spans_prefix": self.spans_prefix, "singletons": self._blueprint.singletons}
        return self.scorer(examples, **settings | kwargs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.weights.to_bytes()

    def from_bytes(
        self, bytes_data: bytes, *, exclude: Iterable[str] = ()
    ) -> "CoreferenceResolver":
        self.adopt(Weights.from_bytes(bytes_data, "these bytes"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        folder = Path(path)
        self.weights.save(folder / FILE_NAME)
        # spaCy writes a pipeline's config just before its pipes, and gives a pipe no say in it.
        config = folder.parent / "config.cfg"
        if folder.name == self.name and config.is_file() and config.with_name("meta.json").exists():
            stand_ins = {"weights": f"{self.name}/{FILE_NAME}", "encoder": None}
            drop_absolute_paths(config, self.name, stand_ins)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "CoreferenceResolver":
        self.adopt(load_weights(Path(path) / FILE_NAME))
        return self

    def __setstate__(self, state: Any) -> None:
        from .migrations.pickles import upgrade_pipe

        super().__setstate__(state)  # type: ignore[misc]
        upgrade_pipe(self)


def _batches(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and size + len(doc) > _TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
    if batch:
        yield batch
