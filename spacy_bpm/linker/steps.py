"""The whole way from a batch of Docs to their chains, one step after another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from spacy.tokens import Doc

from ..hints.reading import Hints
from ..ml.candidates import NULL, CandidateGenerator, Pairs
from ..ml.chain_builder import ChainBuilder, Links
from ..ml.confidence import calibrated, calibration_inputs, link_log_odds
from ..ml.constraints import Constraints
from ..ml.decoders import Decoder
from ..ml.linear import Scorer
from ..ml.naming import naming_inputs
from ..ml.templates import Block
from ..spans.store import StoredChain
from ..util.arrays import Floats, Ints, run_starts
from .mentions import MentionFinder, Mentions, Tables
from .protocols import ContextEncoder, ContextFeatures, FeatureSet, MentionProfile, Redrawing
from .splits import Split, detach
from .tokens import Tokens

# Added to the pairs that a pronoun hint speaks for.
HINT_BONUS = 1.0
# A link that a rule makes counts as beating the null antecedent by this much.
RULE_MARGIN = 3.0


@dataclass
class Scored:
    """The mentions and candidate pairs of a batch, before any link is chosen."""

    profile: MentionProfile
    mentions: Mentions  # the profile's, with the bounds that are written to the Doc
    pairs: Pairs
    scores: Floats
    constraints: Constraints


@dataclass
class Resolver:
    """The parts that take a batch from Docs to links, with a method for each step."""

    features: FeatureSet
    finder: MentionFinder
    candidates: CandidateGenerator
    model: Scorer
    decoder: Decoder
    encoder: ContextEncoder | None = None

    def score(
        self, docs: Sequence[Doc], tables: Tables, hints: Sequence[Hints], speakers_key: str | None
    ) -> Scored | None:
        """Find the mentions of a batch and score their candidates. Return None for no mention."""
        profile = self.features.describe(docs, self.finder, tables, hints)
        if not len(profile):
            return None
        redraw = getattr(self.features, "redraw", None)
        redrawing = redraw(profile, self.finder) if redraw else None
        context = self.context_features(profile, redrawing)
        features = self._joined_features(profile, context)
        blocks = list(self.pair_blocks(profile))
        scores = np.concatenate([self.model.predict(features(block)) for block in blocks])
        pairs = Pairs(*map(np.concatenate, zip(*blocks, strict=True)))
        final = profile
        if redrawing is not None and context is not None:
            context.read_remaining_edges()
            final = redrawing.redrawn()
        if profile.hinted.any():
            scores += HINT_BONUS * self.features.fits_hint(profile, pairs)
        consistent = self.decoder.consistent
        constraints = self.features.constraints(final, hints, speakers_key, consistent)
        return Scored(profile, final.mentions, pairs, scores, constraints)

    def pair_features(self, profile: MentionProfile) -> Callable[[Pairs], Sequence[Block]]:
        """Return a function from some of the batch's pairs to all their features."""
        return self._joined_features(profile, self.context_features(profile))

    def _joined_features(
        self, profile: MentionProfile, context: ContextFeatures | None
    ) -> Callable[[Pairs], Sequence[Block]]:
        hashed = self.features.pair_features(profile)
        return hashed if context is None else lambda pairs: [*hashed(pairs), context(pairs)]

    def context_features(
        self, profile: MentionProfile, redrawing: Redrawing | None = None
    ) -> ContextFeatures | None:
        """Return the encoder's features for the batch, or None if there is no encoder."""
        if self.encoder is None:
            return None
        return self.encoder.pair_features(
            profile, self.features.anaphor_classes(profile), redrawing
        )

    def pair_blocks(self, profile: MentionProfile) -> Iterator[Pairs]:
        """Yield the candidate pairs of the batch, for a bounded number of mentions at a time."""
        return self.candidates(profile.doc, self.features.lanes(profile))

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
        find = getattr(self.features, "find_splits", None)
        splits = find(scored.profile, scored.pairs, scored.scores, links, margin) if find else []
        return detach(links, splits, scored.constraints.nature)

    def calibration_inputs(self, scored: Scored, links: Links) -> Floats:
        """Return a row for each mention, of the inputs of its link's confidence."""
        log_odds = link_log_odds(scored.pairs, scored.scores, links)
        kind, n_kinds = self.features.link_kinds(scored.profile), self.features.n_link_kinds
        return calibration_inputs(log_odds, scored.mentions.certainty, links, kind, n_kinds)

    def confidences(self, scored: Scored, links: Links, calibration: Floats | None) -> Floats:
        """Return the probability that each mention's link is right, or NaN where it is unknown."""
        confidence = np.full(len(links.chain), np.nan)
        if calibration is not None:
            confidence = calibrated(self.calibration_inputs(scored, links), calibration).round(4)
        confidence[links.stated] = 1
        confidence[links.antecedent == NULL] = np.nan
        return confidence

    def naming_inputs(self, scored: Scored, links: Links) -> tuple[Ints, Floats]:
        """Return the mentions in chains, and the inputs of their replacements' confidences."""
        profile, mentions = scored.profile, scored.mentions
        cues, sentence = self.features.naming_cues(profile), profile.tokens.sentence[mentions.head]
        return naming_inputs(scored.pairs, scored.scores, links, cues, sentence, mentions.certainty)

    def name_confidences(self, scored: Scored, links: Links, naming: Floats) -> Floats:
        """Return the probability that each mention's chain has the right name for it."""
        linked, inputs = self.naming_inputs(scored, links)
        confidence = np.full(len(links.chain), np.nan)
        classes = self.features.anaphor_classes(scored.profile)[linked]
        confidence[linked] = calibrated(inputs, naming[classes]).round(4)
        return confidence


def collect_chains(
    tokens: Tokens,
    mentions: Mentions,
    links: Links,
    singletons: bool,
    confidence: Floats | None = None,
    name_confidence: Floats | None = None,
    threshold: float | None = None,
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
            )
        )
    return chains
