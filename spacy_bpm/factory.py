"""The `bpm_coref` factory, and the registered functions that its config can name."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from thinc.api import Config, Model, Optimizer

from .assemble import Blueprint, check_language
from .component import CoreferenceResolver
from .errors import BpmError
from .hints.reading import read_hints
from .lang.en.feature_set import EnglishFeatures, RevisedEnglishFeatures
from .lang.en.finder.phrases import FullPhrases
from .linker.mentions import NounChunks, SuppliedSpans
from .linker.protocols import FeatureSet
from .ml.beam import BeamSearch
from .ml.candidates import AllPrevious, Pruned
from .ml.decoders import BestConsistentMatch, BestPreviousMatch, Decoder
from .ml.linear import build_linear_scorer
from .ml.objectives import MaxAntecedent, MaxMargin, Objective
from .spans.keys import DEFAULT_PREFIX
from .weights import SHIPPED

DEFAULT_CONFIG = """
[pipe]
weights = "en_max_margin"
encoder = null
device = null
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


@Language.factory(
    "bpm_coref",
    requires=["token.dep", "token.head"],
    assigns=["doc.spans"],
    default_config=Config().from_str(DEFAULT_CONFIG)["pipe"],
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
    margin: float,
    singletons: bool,
    spans_prefix: str,
    speakers_key: str | None,
    pronouns: Any,
    aliases: Any,
    mentions: Callable | None,
    candidates: Callable,
    features: FeatureSet | str | None,
    model: Model,
    objective: Objective | str,
    decoder: Decoder | str,
    scorer: Callable | None,
    encoder: str | Path | None = None,
    device: str | None = None,
    apart: Any = (),
) -> CoreferenceResolver:
    """Make the pipe from its config. docs/api.md says what each key means."""
    # `str` is let through spaCy's validation, since its message would not show the cure.
    if isinstance(features, str):
        raise _bare_name_error("features", features, "spacy_bpm.EnglishFeatures.v1")
    if isinstance(objective, str):
        raise _bare_name_error("objective", objective, "spacy_bpm.LatentMaxMargin.v1")
    if isinstance(decoder, str):
        raise _bare_name_error("decoder", decoder, "spacy_bpm.ConsistentDecoder.v1")
    lang = str(nlp.lang)
    if features is not None:
        check_language(lang, features.lang)
    elif weights in SHIPPED:
        check_language(lang, str(weights).partition("_")[0])
    return CoreferenceResolver(
        nlp.vocab,
        name,
        blueprint=Blueprint(
            lang,
            features,
            mentions,
            candidates,
            model,
            decoder,
            str(encoder) if encoder else None,
            device,
        ),
        objective=objective,
        scorer=scorer,
        weights=str(weights),
        margin=float(margin),
        singletons=singletons,
        spans_prefix=spans_prefix,
        speakers_key=speakers_key,
        hints=read_hints({"pronouns": pronouns, "aliases": aliases, "apart": apart}, "the config"),
    )


def _bare_name_error(key: str, value: str, example: str) -> BpmError:
    return BpmError(
        f"`{key}` is {value!r}. Name a registered function of that kind, as in "
        f"{{'@misc': {example!r}}}."
    )


@registry.misc("spacy_bpm.FullPhrases.v1")
def make_full_phrases() -> FullPhrases:
    return FullPhrases()


@registry.misc("spacy_bpm.NounChunks.v1")
def make_noun_chunks() -> NounChunks:
    return NounChunks()


@registry.misc("spacy_bpm.SuppliedSpans.v1")
def make_supplied_spans(key: str = "mentions") -> SuppliedSpans:
    return SuppliedSpans(key)


@registry.misc("spacy_bpm.PrunedCandidates.v1")
def make_pruned_candidates() -> Pruned:
    return Pruned()


@registry.misc("spacy_bpm.AllCandidates.v1")
def make_all_candidates() -> AllPrevious:
    return AllPrevious()


@registry.misc("spacy_bpm.EnglishFeatures.v1")
def make_english_features() -> EnglishFeatures:
    return EnglishFeatures()


@registry.misc("spacy_bpm.EnglishFeatures.v2")
def make_revised_english_features() -> RevisedEnglishFeatures:
    return RevisedEnglishFeatures()


@registry.architectures("spacy_bpm.LinearScorer.v1")
def make_linear_scorer(bits: int = 20) -> Model:
    return build_linear_scorer(bits)


@registry.misc("spacy_bpm.MaxMargin.v1")
def make_max_margin(c: float = 10.0, penalty: str = "smooth_hinge") -> MaxMargin:
    return MaxMargin(c, penalty)


@registry.misc("spacy_bpm.LatentMaxMargin.v1")
def make_latent_max_margin(
    c: float = 15.0,
    penalty: str = "smooth_hinge",
    missed_link_cost: float = 1.0,
    false_link_cost: float = 0.5,
) -> MaxMargin:
    return MaxMargin(c, penalty, True, missed_link_cost, false_link_cost)


@registry.misc("spacy_bpm.MaxAntecedent.v1")
def make_max_antecedent(c: float = 3.0) -> MaxAntecedent:
    return MaxAntecedent(c)


@registry.misc("spacy_bpm.ConsistentDecoder.v1")
def make_consistent_decoder() -> BestConsistentMatch:
    return BestConsistentMatch()


@registry.misc("spacy_bpm.GreedyDecoder.v1")
def make_greedy_decoder() -> BestPreviousMatch:
    return BestPreviousMatch()


@registry.misc("spacy_bpm.BeamDecoder.v1")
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


@registry.optimizers("spacy_bpm.AdaGrad.v1")
def make_adagrad(learn_rate: float = 0.025, initial_sum: float = 1.0) -> Optimizer:
    from .training.adagrad import AdaGrad

    return AdaGrad(learn_rate, initial_sum)
