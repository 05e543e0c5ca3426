"""Put a resolver together from what the config names and what the weights bring."""

import importlib
import importlib.util
from dataclasses import dataclass

from .errors import BpmError
from .hints.reading import Hints
from .linker.mentions import LanguageFinder, MentionFinder
from .linker.protocols import ANY_LANGUAGE, FeatureSet, Placement
from .linker.resolver import Resolver
from .ml.candidates import CandidateGenerator
from .ml.confidence import BASIC_SHAPE, FULL_SHAPE, calibration_size
from .ml.decoders import Decoder
from .ml.linear import Scorer, fit_model, has_sound_parameters, sample_input, set_parameters
from .ml.objectives import Objective
from .util.arrays import Floats
from .weights import Weights, damaged_weights


@dataclass
class Blueprint:
    """The parts and settings of the config. Where a part is None, the weights choose it."""

    lang: str  # the pipeline's
    features: FeatureSet | None
    finder: MentionFinder | None
    candidates: CandidateGenerator
    model: Scorer
    decoder: Decoder
    objective: Objective
    hints: Hints
    singletons: bool
    spans_prefix: str
    speakers_key: str | None
    placement: Placement

    def build(self, weights: Weights, *, blank: bool = False) -> Resolver:
        """Check the weights, give the model their parameters, and return the resolver.

        With `blank`, the parameters are zeros instead, and the weights only lend their tables.
        """
        features = self._features_for(weights.feature_set)
        check_language(self.lang, features.lang)
        shapes: list[tuple[Floats | None, list[tuple[int, ...]]]] = [
            (weights.calibration, [(calibration_size(features.n_link_kinds),)]),
            (weights.naming, [BASIC_SHAPE, FULL_SHAPE]),
        ]
        is_cut = any(array is not None and array.shape not in fit for array, fit in shapes)
        if is_cut:
            raise damaged_weights(weights.source)
        if not features.has_sound_tables(weights.tables):
            raise BpmError(
                f"The tables in {weights.source} are damaged, or are not those of feature set "
                f"{features.version!r}. Copy the file again or reinstall its package. When "
                "training, leave `tables` out or name weights of that feature set."
            )
        width = 0
        if features.encoder is not None:
            features.encoder = features.encoder.placed(self.placement, weights.encoder)
            width = features.encoder.width
        if blank:
            set_parameters(self.model, {})
            self.model.initialize(X=sample_input(width) or None)
        elif not weights.params:
            raise damaged_weights(weights.source)
        elif not fit_model(self.model, weights.params):
            raise BpmError(
                f"The weights in {weights.source} have the parameters {sorted(weights.params)}, "
                "which do not fit the pipe's `model`. Configure the model that they were trained "
                "with."
            )
        elif not has_sound_parameters(self.model, weights.params, width):
            raise damaged_weights(weights.source)
        else:
            set_parameters(self.model, weights.params)
        finder = self.finder
        if finder is None or (self.features and finder == self.features.finder()):
            finder = features.finder()
        if isinstance(finder, LanguageFinder) and finder.lang != features.lang:
            raise BpmError(
                f"The finder in `mentions` does not serve the feature set {features.version!r}. "
                "Leave `mentions` out, and the weights will choose their own."
            )
        parts = features, finder, self.candidates, self.model, self.decoder
        return Resolver(*parts, weights, self.hints, self.speakers_key, self.singletons)

    def _features_for(self, version: str) -> FeatureSet:
        named = self.features
        if named is not None and named.version == version:
            return named
        # Ours give way to the weights, so that a config outlives the weights of its release.
        is_ours = named is None or type(named) is type(find_feature_set(named.version))
        features = find_feature_set(version) if is_ours else None
        if features is None:
            others = "this release has none of that name"
            if named is not None and not is_ours:
                others = f"the pipe's `features` are {named.version!r}"
            raise BpmError(
                f"These weights were trained on feature set {version!r}, but {others}. Configure "
                "the matching feature set, upgrade spacy-bpm, or retrain."
            )
        return features


def check_language(of_pipeline: str, of_weights: str) -> None:
    """Refuse weights or features that are for another language than the pipeline's."""
    if of_weights not in (of_pipeline, ANY_LANGUAGE):
        raise BpmError(
            f"These bpm_coref weights are for {of_weights!r}, and the pipeline has the language "
            f"{of_pipeline!r}. Use the weights for any language: "
            "nlp.add_pipe('bpm_coref', config={'weights': 'xx_context'}), or --weights xx_context."
        )


def find_feature_set(version: str) -> FeatureSet | None:
    """Return the feature set of a version such as "en.2", or None if this release has none.

    The part before the first dot names a folder of `lang`, whose `feature_sets.py` lists them.
    """
    if version == "en.1":
        from .migrations.first_english import FirstEnglishFeatures

        return FirstEnglishFeatures()
    code = version.partition(".")[0]
    if not code.isalpha():
        return None
    folder = importlib.util.find_spec(f"{__package__}.lang.{code}")
    if folder is None or folder.submodule_search_locations is None:
        return None
    listed = importlib.import_module(f"{folder.name}.feature_sets").FEATURE_SETS
    return next((kind() for kind in listed if kind.version == version), None)
