"""The `bpm_coref` pipe."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer, set_dropout_rate

from .assemble import Blueprint
from .errors import BpmError
from .hints.reading import Hints
from .linker.splits import with_plurals
from .linker.steps import Resolver, Scored, collect_chains
from .ml.objectives import Objective
from .ml.parameters import get_parameters
from .spans.members import write_plurals
from .spans.store import StoredChain, write_chains
from .util.arrays import Floats
from .weights import DEFAULT_WEIGHTS, FILE_NAME, SHIPPED, Weights, load_weights

if TYPE_CHECKING:
    from .linker.explanation import Explanation
    from .training.trainer import Trainer

# Short texts share the cost of each array operation; a bound keeps the arrays in the cache.
_TOKENS_AT_ONCE = 16384


class CoreferenceResolver(TrainablePipe):
    """Links each mention to its best previous match, and writes the chains to `doc.spans`."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        blueprint: Blueprint,
        objective: Objective,
        scorer: Callable[..., dict[str, Any]] | None,
        weights: str,
        margin: float,
        singletons: bool,
        spans_prefix: str,
        speakers_key: str | None,
        hints: Hints,
    ) -> None:
        if math.isnan(margin):
            raise BpmError("`margin` is not a number. Give 0, or more for fewer and surer links.")
        if not spans_prefix.strip():
            raise BpmError("`spans_prefix` is empty. Give a name, such as 'coref_clusters'.")
        self.vocab, self.name, self.model, self.scorer = vocab, name, blueprint.model, scorer
        self.cfg: dict[str, Any] = {}
        self.margin = margin
        self._blueprint = blueprint
        self._objective = objective
        self._singletons = singletons
        self._prefix = spans_prefix
        self._speakers_key = speakers_key
        self._hints = hints
        # The factory also runs just before `from_disk`, so this is opened on first need.
        self._weights_source = weights
        self._loaded: Weights | None = None
        self._built: Resolver | None = None
        self._trainer: Trainer | None = None

    def predict(self, docs: Iterable[Doc]) -> list[list[StoredChain]]:
        """Return the chains of each Doc, without changing the Docs."""
        chains: list[list[StoredChain]] = []
        for batch in _batches(docs):
            scored = self._score(batch)
            chains += [[] for _ in batch] if scored is None else self._chains(scored)
        return chains

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[StoredChain]]) -> None:
        """Write the chains that `predict` returned to each Doc's `spans`."""
        for doc, chains in zip(docs, scores, strict=True):
            write_plurals(doc, getattr(chains, "plurals", ()), self._prefix)
            write_chains(doc, chains, self._prefix, self._speakers_key)

    def explain(self, span: Span) -> "Explanation":
        """Return every candidate antecedent of a mention, with each feature's share."""
        from .linker.explanation import explain

        if not isinstance(span, Span):
            raise BpmError(f"explain takes a Span, such as doc[3:4], not a {type(span).__name__}.")
        return explain(self._resolver, self._score([span.doc]), span, self.margin)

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
        if has_data:
            start.forget_calibration()
        if not weights and self._blueprint.features is not None:
            start.feature_set = self._blueprint.features.version
        self._adopt(start, blank=not weights)
        if has_data:
            self._training.survey(examples)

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
        lesson = self._training.lesson(examples)
        if not self._training.has_seen_a_chain(examples) or not lesson.blocks:
            return losses
        set_dropout_rate(self.model, drop)
        scores, backprop = self.model.begin_update(lesson.blocks)
        loss, d_scores = self._objective(scores, lesson.gold)
        backprop(d_scores)
        losses[self.name] += loss + self._training.regularize(examples, self._objective.c)
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Change the weights by their gradient, and drop the calibration, which no longer fits."""
        self._weights.forget_calibration()
        super().finish_update(sgd)  # type: ignore[misc]

    def get_loss(self, examples: Iterable[Example], scores: Floats) -> tuple[float, Floats]:
        """Return the loss and its gradient, given a score for each labelled pair."""
        gold = self._training.lesson(list(examples)).gold
        if getattr(scores, "shape", None) != gold.anaphor.shape:
            raise BpmError(
                f"get_loss takes an array with a score for each of the {len(gold.anaphor)} "
                "labelled pairs, not the chains of `predict`. For the model's own loss, call "
                "`update` without an optimizer."
            )
        return self._objective(scores, gold)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        settings = {"spans_prefix": self._prefix, "singletons": self._singletons}
        return self.scorer(examples, **settings | kwargs)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._weights.to_bytes()

    def from_bytes(
        self, bytes_data: bytes, *, exclude: Iterable[str] = ()
    ) -> "CoreferenceResolver":
        self._adopt(Weights.from_bytes(bytes_data, "these bytes"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._weights.save(Path(path) / FILE_NAME)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "CoreferenceResolver":
        self._adopt(load_weights(Path(path) / FILE_NAME))
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        _ = self._weights  # The copy may be opened where the file is not.
        return super().__reduce_ex__(protocol)

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)  # type: ignore[misc]
        if "_resolver" in vars(self):  # A pickle of release 0.1.0.
            self._built = old = self.__dict__.pop("_resolver")
            parts = (old.features, old.finder, old.candidates, old.model, old.decoder)
            self._blueprint = Blueprint(old.features.lang, *parts)

    def _load(self) -> tuple[Weights, Resolver]:
        if self._loaded is None or self._built is None:
            self._adopt(load_weights(self._weights_source, self.name))
        assert self._loaded is not None and self._built is not None
        return self._loaded, self._built

    @property
    def _resolver(self) -> Resolver:
        return self._load()[1]

    @property
    def _weights(self) -> Weights:
        weights = self._load()[0]
        weights.params = get_parameters(self.model)  # An optimizer may have swapped the arrays.
        return weights

    def _adopt(self, weights: Weights, *, blank: bool = False) -> None:
        self._built = self._blueprint.build(weights, blank=blank)
        self._loaded, self._trainer = weights, None

    @property
    def _training(self) -> "Trainer":
        from .training.trainer import Trainer

        tables = self._weights.tables
        if self._trainer is None:
            self._trainer = Trainer(self._resolver, tables, self._prefix)
        return self._trainer

    def _score(self, docs: Sequence[Doc]) -> Scored | None:
        for doc in docs:
            self._check_parsed(doc)
        hints = [self._hints.for_doc(doc) for doc in docs]
        return self._resolver.score(docs, self._weights.tables, hints, self._speakers_key)

    def _chains(self, scored: Scored) -> list[list[StoredChain]]:
        weights, resolver = self._load()
        links = resolver.link(scored, self.margin).links()
        links, splits = resolver.split(scored, links, self.margin)
        confidence = resolver.confidences(scored, links, weights.calibration)
        naming = None
        if weights.naming is not None:
            naming = resolver.name_confidences(scored, links, weights.naming)
        tokens, mentions = scored.profile.tokens, scored.mentions
        chains = collect_chains(
            tokens, mentions, links, self._singletons, confidence, naming, weights.threshold
        )
        return with_plurals(chains, tokens, mentions, links, splits, confidence)

    def _check_parsed(self, doc: Doc) -> None:
        if len(doc) and not doc[0].lower:
            raise BpmError(
                "This Doc has a bare Vocab, so its words have no lower-case forms. Load it with "
                "the pipeline's: DocBin().from_disk(path).get_docs(nlp.vocab)."
            )
        for attribute, component in self._resolver.features.needs:
            if not doc.has_annotation(attribute) and doc.text.strip():
                raise BpmError(
                    f"{self.name!r} needs a {component} to run before it, and none has run on "
                    f"this Doc. If the pipeline has one, enable it and put {self.name!r} after "
                    "it: nlp.add_pipe('bpm_coref', last=True). If not, start from a trained "
                    "pipeline: spacy.load('en_core_web_sm')."
                )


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
