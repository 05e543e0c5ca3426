"""The whole way from a batch of Docs to their chains, which `Resolver.__call__` shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.tokens import Doc

from ..errors import BpmError
from ..hints.reading import Hints
from ..ml.candidates import NULL, CandidateGenerator, Pairs
from ..ml.chain_builder import ChainBuilder, Constraints, Links
from ..ml.confidence import (
    DESCRIBED,
    DESCRIPTION,
    FULL_SHAPE,
    Naming,
    calibrated,
    calibration_inputs,
    link_log_odds,
)
from ..ml.decoders import Decoder
from ..ml.linear import Scorer
from ..ml.templates import Block
from ..spans.members import StoredPlural
from ..spans.store import StoredChain
from ..util.arrays import Floats, Ints, run_starts
from ..weights import Weights
from .mentions import MentionFinder, Mentions
from .plurals import Split, collect_plurals, detach
from .protocols import Batch, ContextFeatures, FeatureSet, MentionProfile, Redrawing
from .tokens import Tokens

# Added to the pairs that a pronoun hint speaks for.
HINT_BONUS = 1.0
# A link that a rule makes counts as beating the null antecedent by this much.
RULE_MARGIN = 3.0

# What is found in one Doc: its chains, and then its plurals with several antecedents.
Prediction = list[StoredChain | StoredPlural]


@dataclass
class Scored:
    """The mentions and candidate pairs of a batch, before any link is chosen."""

    profile: MentionProfile
    mentions: Mentions  # the profile's, with the bounds that are written to the Doc
    pairs: Pairs
    scores: Floats
    constraints: Constraints
    opinions: Floats | None = None  # the scores that a fine-tuned encoder gives on its own


@dataclass
class Resolver:
    """The parts that take a batch from Docs to chains."""

    features: FeatureSet
    finder: MentionFinder
    candidates: CandidateGenerator
    model: Scorer
    decoder: Decoder
    weights: Weights
    hints: Hints = field(default_factory=Hints)  # for every Doc
    speakers_key: str | None = None
    singletons: bool = False

    def __call__(self, docs: Sequence[Doc], margin: float = 0.0) -> list[Prediction]:
        """Return the chains and plurals of each Doc, without changing the Docs."""
        scored = self.score(docs)
        if scored is None:
            return [[] for _ in docs]
        links = self.link(scored, margin).links()
        links, splits = self.split(scored, links, margin)
        confidence, naming = self.confidences(scored, links), self.name_confidences(scored, links)
        found = scored.profile.tokens, scored.mentions, links
        thresholds = self.weights.threshold, self.weights.description_threshold
        chains = collect_chains(*found, self.singletons, confidence, naming, *thresholds)
        plurals = collect_plurals(*found, splits, confidence)
        return [[*own, *more] for own, more in zip(chains, plurals, strict=True)]

    def score(self, docs: Sequence[Doc]) -> Scored | None:
        """Go only as far as the scores of the candidate pairs. Return None for no mention."""
        hints = self._hints_for(docs)
        profile = self.describe(docs, hints)
        return self._score_pairs(profile, hints) if len(profile) else None

    def describe(self, docs: Sequence[Doc], hints: Sequence[Hints] = ()) -> MentionProfile:
        """Find the mentions, and what is known of each. `hints` has each Doc's, or is empty."""
        for doc in docs:
            _check_parsed(doc, self.features)
        hints = hints or [Hints()] * len(docs)
        return self.features.describe(docs, self.finder, self.weights.tables, hints)

    def _hints_for(self, docs: Sequence[Doc]) -> list[Hints]:
        return [self.hints.for_doc(doc) for doc in docs]

    def _score_pairs(self, profile: MentionProfile, hints: Sequence[Hints]) -> Scored:
        redrawing = self.features.redraw(profile, self.finder)
        batch = self.batch(profile)
        context = self.context_features(batch, redrawing)
        scores = np.concatenate([self.model.predict(f) for f in block_features(batch, context)])
        pairs = Pairs(*map(np.concatenate, zip(*batch.blocks, strict=True)))
        final = profile
        if redrawing is not None and context is not None:
            context.read_remaining_edges()
            final = redrawing.redrawn()
        scores += sum(self.features.bonuses(profile, pairs).values())
        if profile.hinted.any():
            scores += HINT_BONUS * self.features.fits_hint(profile, pairs)
        consistent = self.decoder.consistent
        constraints = self.features.constraints(final, hints, self.speakers_key, consistent)
        opinions = None if context is None else _opinions(context, pairs)
        return Scored(profile, final.mentions, pairs, scores, constraints, opinions)

    def batch(self, profile: MentionProfile) -> Batch:
        """List the candidate pairs of the mentions, a bounded number of mentions to a block."""
        features = self.features
        blocks = list(self.candidates(profile.doc, features.lanes(profile)))
        classes = features.anaphor_classes(profile)
        return Batch(profile, classes, features.pair_features(profile), blocks)

    def context_features(
        self, batch: Batch, redrawing: Redrawing | None = None
    ) -> ContextFeatures | None:
        """Return the encoder's features for the batch, or None if there is no encoder."""
        encoder = self.features.encoder
        return None if encoder is None else encoder.pair_features(batch, redrawing)

    def link(self, scored: Scored, margin: float, stop: int | None = None) -> ChainBuilder:
        """Link the mentions, or only those before `stop`."""
        pairs, scores = scored.pairs, scored.scores
        if margin:
            scores = np.where(pairs.antecedent == NULL, scores + margin, scores)
        proposals = self.decoder(pairs, scores, scored.profile.doc)
        if stop is not None:
            proposals = proposals[pairs.anaphor[proposals] < stop]
        constraints = scored.constraints
        if margin > RULE_MARGIN:
            constraints = replace(constraints, ties=[t for t in constraints.ties if t.from_user])
        builder = ChainBuilder(constraints)
        builder.consider(pairs, proposals)
        return builder

    def split(self, scored: Scored, links: Links, margin: float) -> tuple[Links, list[Split]]:
        """Find the plurals with several antecedents, if the language can, and unlink them."""
        splits = self.features.find_splits(
            scored.profile, scored.pairs, scored.scores, links, margin
        )
        return detach(links, splits, scored.constraints.nature)

    def calibration_inputs(self, scored: Scored, links: Links) -> Floats:
        """Return a row for each mention, of the inputs of its link's confidence."""
        log_odds = link_log_odds(scored.pairs, scored.scores, links)
        kind, n_kinds = self.features.link_kinds(scored.profile), self.features.n_link_kinds
        return calibration_inputs(log_odds, scored.mentions.certainty, links, kind, n_kinds)

    def confidences(self, scored: Scored, links: Links) -> Floats:
        """Return the probability that each mention's link is right, or NaN where it is unknown."""
        confidence = np.full(len(links.chain), np.nan)
        if (calibration := self.weights.calibration) is not None:
            confidence = calibrated(self.calibration_inputs(scored, links), calibration).round(4)
        confidence[links.stated] = 1
        confidence[links.antecedent == NULL] = np.nan
        return confidence

    def naming_inputs(self, scored: Scored, links: Links, full: bool) -> tuple[Ints, Ints, Floats]:
        """Return the mentions in chains, the class of each, and the inputs of its confidence.

        They are those of the `full` model only if the language has the cues for it.
        """
        profile, mentions = scored.profile, scored.mentions
        cues, sentence = self.features.naming_cues(profile), profile.tokens.sentence[mentions.head]
        naming = Naming(scored.pairs, links, cues, sentence, mentions.certainty)
        linked, classes = naming.linked, self.features.anaphor_classes(profile)
        if not full or cues.traits is None:
            return linked, classes[linked], naming.basic_inputs(scored.scores)
        classes = np.where(cues.rank == DESCRIPTION, DESCRIBED, classes)
        return linked, classes[linked], naming.full_inputs(scored.scores, scored.opinions)

    def name_confidences(self, scored: Scored, links: Links) -> Floats | None:
        """Return the probability that each mention's chain has the right name for it, if known."""
        if (naming := self.weights.naming) is None:
            return None
        linked, classes, inputs = self.naming_inputs(scored, links, naming.shape == FULL_SHAPE)
        confidence = np.full(len(links.chain), np.nan)
        exact = calibrated(inputs, naming[classes]).astype(float)
        confidence[linked] = np.floor(1000 * exact) / 1000  # A copy of the Doc keeps three digits.
        return confidence


def block_features(batch: Batch, context: ContextFeatures | None) -> Iterator[Sequence[Block]]:
    """Yield all the features of each block of the batch's pairs."""
    for pairs in batch.blocks:
        yield batch.hashed(pairs) if context is None else [*batch.hashed(pairs), context(pairs)]


def _opinions(context: ContextFeatures, pairs: Pairs) -> Floats | None:
    """Return the encoder's score of each pair, or None if it gives features and no one score."""
    if sum(context.groups.values()) != 1:
        return None
    which, _, values = context(pairs)
    opinions = np.zeros(len(pairs.anaphor), dtype=np.float32)
    opinions[which] = values[:, 0]
    return opinions


def collect_chains(
    tokens: Tokens,
    mentions: Mentions,
    links: Links,
    singletons: bool,
    confidence: Floats | None = None,
    name_confidence: Floats | None = None,
    threshold: float | None = None,
    description_threshold: float | None = None,
) -> list[list[StoredChain]]:
    """Return the chains of each Doc of the batch, in order of first mention."""
    size = len(mentions)
    first_mention = np.full(size, size)
    np.minimum.at(first_mention, links.chain, np.arange(size))
    chain = first_mention[links.chain]
    kept = np.arange(size) if singletons else (np.bincount(chain)[chain] > 1).nonzero()[0]
    order = kept[chain[kept].argsort(kind="stable")]
    is_first = run_starts(chain[order])
    bounds = is_first.nonzero()[0]
    place = np.full(size + 1, -1)  # within the chain; the last entry serves NULL
    place[order] = np.arange(len(order)) - bounds[is_first.cumsum() - 1]

    position = tokens.position
    starts = position[mentions.start[order]].tolist()
    ends = (position[mentions.end[order] - 1] + 1).tolist()
    antecedents = place[links.antecedent[order]].tolist()
    confidences, name_confidences = (
        None if values is None else [None if x != x else x for x in values[order].tolist()]
        for values in (confidence, name_confidence)
    )
    speakers = {chain[i]: tie.speaker for i, tie in links.tie.items() if tie.speaker is not None}
    chains: list[list[StoredChain]] = [[] for _ in tokens.docs]
    firsts, lows = order[bounds], bounds.tolist()
    docs = tokens.doc[mentions.head[firsts]].tolist()
    for doc, first, low, high in zip(
        docs, firsts.tolist(), lows, [*lows[1:], len(order)], strict=False
    ):
        chains[doc].append(
            StoredChain(
                starts[low:high],
                ends[low:high],
                antecedents[low:high],
                confidences and confidences[low:high],
                speakers.get(first),
                name_confidences and name_confidences[low:high],
                threshold,
                description_threshold,
            )
        )
    return chains


def _check_parsed(doc: Doc, features: FeatureSet) -> None:
    if len(doc) and not doc[0].lower:
        raise BpmError(
            "This Doc has a bare Vocab, so its words have no lower-case forms. Load it with "
            "the pipeline's: DocBin().from_disk(path).get_docs(nlp.vocab)."
        )
    for attribute, component in features.needs:
        if not doc.has_annotation(attribute) and doc.text.strip():
            raise BpmError(
                f"'bpm_coref' needs a {component} to run before it, and none has run on this "
                "Doc. If the pipeline has one, enable it and put 'bpm_coref' after it: "
                "nlp.add_pipe('bpm_coref', last=True). If not, start from a trained pipeline: "
                "spacy.load('en_core_web_sm')."
            )
