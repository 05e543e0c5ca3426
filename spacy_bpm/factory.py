"""The `bpm_coref` factory, the registered functions that its config can name, and its pickle."""

import copyreg
from collections.abc import Callable, Iterable
from inspect import signature
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Config, Model, Optimizer

from .assemble import Blueprint, check_language
from .component import CoreferenceResolver
from .errors import BpmError
from .hints.reading import read_hints
from .lang.en.feature_sets import EnglishFeatures, EnglishTunedFeatures
from .lang.en.finder.phrases import FullPhrases
from .linker.mentions import NounChunks, SuppliedSpans
from .linker.protocols import FeatureSet, Placement
from .ml.candidates import AllPrevious, Pruned
from .ml.decoders import BeamSearch, BestConsistentMatch, BestPreviousMatch, Decoder
from .ml.linear import LINEAR_NAME, build_linear_scorer
from .ml.objectives import MaxAntecedent, MaxMargin, Objective
from .spans.keys import DEFAULT_PREFIX
from .weights import SHIPPED, Weights

Maker = TypeVar("Maker", bound=Callable[..., Any])

DEFAULT_CONFIG = """
[pipe]
weights = "en_mini"
encoder = null
device = null
threads = 1
margin = 0.0
singletons = false
spans_prefix = "coref_clusters"
speakers_key = "speakers"
pronouns = {}
aliases = []
apart = []
mentions = null
candidates = {"@misc": "spacy_bpm.PrunedCandidates.v1"}
features = null
model = {"@architectures": "spacy_bpm.LinearScorer.v1"}
objective = {"@misc": "spacy_bpm.LatentMaxMargin.v1"}
decoder = {"@misc": "spacy_bpm.ConsistentDecoder.v1"}
scorer = {"@scorers": "spacy_bpm.CorefScorer.v1"}
"""
_DEFAULTS = Config().from_str(DEFAULT_CONFIG)["pipe"]
_PARTS: dict[str, Callable[..., Any]] = {}  # our functions in the registry `misc`, by name


@Language.factory(
    "bpm_coref",
    requires=["token.dep", "token.head"],
    assigns=["doc.spans"],
    default_config=_DEFAULTS,
    default_score_weights={
        "coref_conll_f": 1.0,
        "coref_muc_f": 0.0,
        "coref_bcub_f": 0.0,
        "coref_ceafe_f": 0.0,
        "coref_lea_f": 0.0,
    },
)
def make_bpm_coref(
    nlp: Language,
    name: str,
    weights: str | Path,
    encoder: str | Path | None,
    device: str | None,
    threads: int,
    margin: float,
    singletons: bool,
    spans_prefix: str,
    speakers_key: str | None,
    pronouns: Any,
    aliases: Any,
    apart: Any,
    mentions: Callable | None,
    candidates: Callable,
    features: FeatureSet | str | None,
    model: Model,
    objective: Objective | str,
    decoder: Decoder | str,
    scorer: Callable | None,
) -> CoreferenceResolver:
    """Make the pipe from its config. docs/api.md says what each key means."""
    # `str` is let through spaCy's validation, since its message would not show the cure.
    if isinstance(features, str):
        raise _bare_name_error("features", features, "spacy_bpm.EnglishFeatures.v3")
    if isinstance(objective, str):
        raise _bare_name_error("objective", objective, "spacy_bpm.LatentMaxMargin.v1")
    if isinstance(decoder, str):
        raise _bare_name_error("decoder", decoder, "spacy_bpm.ConsistentDecoder.v1")
    if threads < 1:
        raise BpmError(f"`threads` is {threads}. Give 1, or more to spread the encoder over cores.")
    lang = str(nlp.lang)
    if features is not None:
        check_language(lang, features.lang)
    elif weights in SHIPPED:
        check_language(lang, str(weights).partition("_")[0])
    blueprint = Blueprint(
        lang=lang,
        features=features,
        finder=mentions,
        candidates=candidates,
        model=model,
        decoder=decoder,
        objective=objective,
        hints=read_hints({"pronouns": pronouns, "aliases": aliases, "apart": apart}, "the config"),
        singletons=singletons,
        spans_prefix=spans_prefix,
        speakers_key=speakers_key,
        placement=Placement(str(encoder) if encoder else None, device, threads),
    )
    return CoreferenceResolver(
        nlp.vocab,
        name,
        blueprint=blueprint,
        scorer=scorer,
        weights=str(weights),
        margin=float(margin),
    )


def _bare_name_error(key: str, value: str, example: str) -> BpmError:
    return BpmError(
        f"`{key}` is {value!r}. Name a registered function of that kind, as in "
        f"{{'@misc': {example!r}}}."
    )


def _part(name: str) -> Callable[[Maker], Maker]:
    """Register a function whose arguments are attributes of the part that it makes."""

    def register(make: Maker) -> Maker:
        _PARTS[name] = make
        registry.misc.register(name, func=make)
        return make

    return register


@_part("spacy_bpm.FullPhrases.v1")
def make_full_phrases() -> FullPhrases:
    return FullPhrases()


@_part("spacy_bpm.NounChunks.v1")
def make_noun_chunks() -> NounChunks:
    return NounChunks()


@_part("spacy_bpm.SuppliedSpans.v1")
def make_supplied_spans(key: str = "mentions") -> SuppliedSpans:
    return SuppliedSpans(key)


@_part("spacy_bpm.PrunedCandidates.v1")
def make_pruned_candidates() -> Pruned:
    return Pruned()


@_part("spacy_bpm.AllCandidates.v1")
def make_all_candidates() -> AllPrevious:
    return AllPrevious()


@_part("spacy_bpm.EnglishFeatures.v1")
def make_first_english_features() -> FeatureSet:
    from .migrations.first_english import FirstEnglishFeatures

    return FirstEnglishFeatures()


@_part("spacy_bpm.EnglishFeatures.v2")
def make_english_features() -> EnglishFeatures:
    return EnglishFeatures()


@_part("spacy_bpm.EnglishFeatures.v3")
def make_tuned_english_features() -> EnglishTunedFeatures:
    return EnglishTunedFeatures()


@registry.architectures("spacy_bpm.LinearScorer.v1")
def make_linear_scorer(bits: int = 20) -> Model:
    return build_linear_scorer(bits)


@_part("spacy_bpm.MaxMargin.v1")
def make_max_margin(c: float = 10.0, penalty: str = "smooth_hinge") -> MaxMargin:
    return MaxMargin(c, penalty)


@_part("spacy_bpm.LatentMaxMargin.v1")
def make_latent_max_margin(
    c: float = 15.0,
    penalty: str = "smooth_hinge",
    missed_link_cost: float = 1.0,
    false_link_cost: float = 0.5,
) -> MaxMargin:
    return MaxMargin(c, penalty, True, missed_link_cost, false_link_cost)


@_part("spacy_bpm.MaxAntecedent.v1")
def make_max_antecedent(c: float = 3.0) -> MaxAntecedent:
    return MaxAntecedent(c)


@_part("spacy_bpm.ConsistentDecoder.v1")
def make_consistent_decoder() -> BestConsistentMatch:
    return BestConsistentMatch()


@_part("spacy_bpm.GreedyDecoder.v1")
def make_greedy_decoder() -> BestPreviousMatch:
    return BestPreviousMatch()


@_part("spacy_bpm.BeamDecoder.v1")
def make_beam_decoder(width: int = 8) -> BeamSearch:
    return BeamSearch(width)


def score_chains(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    from .metrics import score_coref

    return score_coref(examples, **kwargs)


@registry.scorers("spacy_bpm.CorefScorer.v1")
def make_coref_scorer() -> Callable[..., dict[str, Any]]:
    return score_chains


@registry.readers("spacy_bpm.ParsedCorpus.v1")
def make_parsed_corpus(
    path: Path | None, spans_prefix: str = DEFAULT_PREFIX
) -> Callable[[Language], Iterable[Example]]:
    from .training.corpus import ParsedCorpus

    return ParsedCorpus(path, spans_prefix)


@registry.callbacks("spacy_bpm.WithoutCorpus.v1")
def make_without_corpus() -> Callable[[Language], Language]:
    from .training.saving import without_corpus

    return without_corpus


@registry.optimizers("spacy_bpm.AdaGrad.v1")
def make_adagrad(learn_rate: float = 0.025, initial_sum: float = 1.0) -> Optimizer:
    from .training.adagrad import AdaGrad

    return AdaGrad(learn_rate, initial_sum)


def restore_pipe(
    vocab: Vocab, lang: str, name: str, config: dict[str, Any], weights: bytes, live: dict[str, Any]
) -> CoreferenceResolver:
    """Open a pickled pipe. Stored pickles name this function, so it keeps its place and arguments.

    `live` holds what no config says: the model's id, and attributes that were set on the pipe.
    """
    settings = {**_DEFAULTS, **config, "weights": "the pickled pipe"}
    made = {key: _from_config(value) for key, value in settings.items()}
    nlp: Any = SimpleNamespace(vocab=vocab, lang=lang)  # The factory reads nothing else of it.
    pipe = make_bpm_coref(nlp, name, **made)
    pipe.model.id = live["model_id"]  # An optimizer files its state under this.
    pipe.adopt(Weights.from_bytes(weights, settings["weights"]))
    for key, value in live["attributes"].items():
        setattr(pipe, key, value)
    return pipe


def _reduce_pipe(pipe: CoreferenceResolver) -> tuple[Any, ...]:
    """Describe a pipe by its config and weights, so that its pickle outlives our layout."""
    plan, model = pipe.blueprint, pipe.model
    parts = {
        "mentions": plan.finder,
        "candidates": plan.candidates,
        "features": plan.features,
        "objective": plan.objective,
        "decoder": plan.decoder,
    }
    config = {key: _as_config(part) for key, part in parts.items()} | plan.hints.as_config()
    config |= {
        "encoder": plan.placement.path,
        "device": plan.placement.device,
        "threads": plan.placement.threads,
        "singletons": plan.singletons,
        "spans_prefix": plan.spans_prefix,
        "speakers_key": plan.speakers_key,
        "model": model,
        "scorer": pipe.scorer,
    }
    if model.name == LINEAR_NAME:
        config["model"] = {
            "@architectures": "spacy_bpm.LinearScorer.v1",
            "bits": model.attrs["bits"],
        }
    if pipe.scorer is score_chains:
        config["scorer"] = {"@scorers": "spacy_bpm.CorefScorer.v1"}
    attributes = {key: value for key, value in vars(pipe).items() if not key.startswith("_")}
    live = {"model_id": model.id, "attributes": attributes | {"cfg": pipe.cfg}}
    return restore_pipe, (pipe.vocab, plan.lang, pipe.name, config, pipe.to_bytes(), live)


def _as_config(part: Any) -> Any:
    """Return the config that makes one of our parts. A user's own is pickled as it is."""
    if type(part).__module__.startswith(f"{__package__}."):
        for name, make in _PARTS.items():
            keys = signature(make).parameters.keys()
            if keys <= vars(part).keys():
                arguments = {key: vars(part)[key] for key in keys}
                made = make(**arguments)
                if type(made) is type(part) and vars(made) == vars(part):
                    return {"@misc": name, **arguments}
    return part


def _from_config(value: Any) -> Any:
    """Call the registered function that a block of a config names. Return other values as given."""
    if isinstance(value, dict) and (kind := next((key for key in value if key[0] == "@"), None)):
        arguments = dict(value)
        return registry.get(kind[1:], arguments.pop(kind))(**arguments)
    return value


copyreg.pickle(CoreferenceResolver, _reduce_pipe)
