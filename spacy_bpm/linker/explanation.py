"""Why a mention was linked as it was."""

from dataclasses import dataclass

import numpy as np
from spacy.tokens import Span
from wasabi import table

from ..errors import BpmError
from ..ml.candidates import NULL, Pairs
from ..ml.linear import dense_products
from ..ml.objectives import entity_log_probabilities
from ..ml.templates import weight_rows
from ..util.arrays import offsets_of
from .resolver import HINT_BONUS, Resolver, Scored

_NEW_ENTITY = "(new entity)"


@dataclass(frozen=True)
class Candidate:
    """One antecedent that a mention was compared with, and what made up its score."""

    antecedent: Span | None  # None is the null antecedent
    score: float
    probability: float  # an entity's goes to its best candidate
    features: dict[str, float]  # each feature's share of the score, the largest first
    veto: str | None
    chosen: bool

    def __str__(self) -> str:
        rows = [(name, f"{share:+.3f}") for name, share in self.features.items()]
        return table(
            rows,
            header=(_quote(self.antecedent), "share"),
            footer=("score", f"{self.score:+.3f}"),
            divider=True,
            aligns=("l", "r"),
            max_col=100,
        ).strip("\n")


@dataclass(frozen=True, repr=False)
class Explanation:
    """All the candidates of one mention. Printing it shows them as a table."""

    mention: Span
    candidates: list[Candidate]  # the best first
    rule: str | None  # what tied the mention to its chain, if not its scores
    margin: float  # what a candidate had to beat the null antecedent by

    def __repr__(self) -> str:
        rows = [
            (
                ("* " if candidate.chosen else "  ") + _quote(candidate.antecedent),
                f"{candidate.score:+.2f}",
                f"{candidate.probability:.2f}",
                f"vetoed: {candidate.veto}" if candidate.veto else _largest_share(candidate),
            )
            for candidate in self.candidates
        ]
        header = ("candidate", "score", "probability", "veto, or largest share")
        body = table(rows, header=header, divider=True, aligns=("l", "r", "r", "l"), max_col=100)
        title = _quote(self.mention) + (f", tied by rule: {self.rule}" if self.rule else "")
        title += f", with a margin of {self.margin:g} over {_NEW_ENTITY}" if self.margin else ""
        return "\n".join([title, *(line.rstrip() for line in body.strip("\n").splitlines())])


def explain(resolver: Resolver, scored: Scored | None, span: Span, margin: float) -> Explanation:
    """Return the explanation of one mention of a Doc, given the scores of that Doc alone."""
    if "W" not in resolver.model.param_names:
        raise BpmError(
            f"The model {resolver.model.name!r} is no sum of features, so there are no shares to "
            "explain. Use spacy_bpm.LinearScorer.v1."
        )
    mention = _find_mention(scored, span)
    assert scored is not None
    profile = scored.profile
    own = slice(*scored.pairs.anaphor.searchsorted([mention, mention + 1]))
    pairs = Pairs(scored.pairs.anaphor[own], scored.pairs.antecedent[own])
    shares = _shares(resolver, scored, pairs)
    scores = np.array([sum(features.values()) for features in shares])

    before = resolver.link(scored, margin, stop=mention)
    others = pairs.antecedent.tolist()
    vetoes = [None if other == NULL else before.veto(mention, other) for other in others]
    allowed = np.flatnonzero([veto is None for veto in vetoes])
    entities = np.array([NULL if other == NULL else before.root(other) for other in others])
    best, log_probability = entity_log_probabilities(
        scores[allowed], pairs.anaphor[allowed], entities[allowed]
    )
    probability = np.zeros(len(scores))
    probability[allowed[best]] = np.exp(log_probability)

    links = resolver.link(scored, margin, stop=mention + 1).links()
    tie = links.tie.get(mention) if links.pair[mention] < 0 else None
    chosen, rule = links.antecedent[mention], tie.reason if tie else None
    _, splits = resolver.split(scored, resolver.link(scored, margin).links(), margin)
    if any(split.plural == mention for split in splits):
        chosen, rule = NULL, "it stands for several antecedents together"
    position, mentions = profile.tokens.position, scored.mentions

    def span_of(i: int) -> Span:
        return span.doc[position[mentions.start[i]] : position[mentions.end[i] - 1] + 1]

    candidates = [
        Candidate(
            None if other == NULL else span_of(other),
            sum(shares[k].values()),
            float(probability[k]),
            shares[k],
            vetoes[k],
            bool(other == chosen),
        )
        for k, other in enumerate(others)
    ]
    candidates.sort(key=lambda candidate: -candidate.score)
    return Explanation(span_of(mention), candidates, rule, margin)


def _find_mention(scored: Scored | None, span: Span) -> int:
    """Return the index of the mention with the span's bounds, or of the shortest with its head."""
    if scored is not None and len(span):
        position, m = scored.profile.tokens.position, scored.mentions
        same_bounds = (position[m.start] == span.start) & (position[m.end - 1] == span.end - 1)
        for matches in (same_bounds, position[m.head] == span.root.i):
            if matches.any():
                return int(matches.nonzero()[0][-1])
    raise BpmError(
        f"{span.text!r} is not a mention, so there is no link to explain. Pass a pronoun, a name "
        "or a noun phrase, such as one from doc._.bpm_chains."
    )


def _shares(resolver: Resolver, scored: Scored, pairs: Pairs) -> list[dict[str, float]]:
    """Return, for each pair, every feature's share of its score by name, the largest first."""
    weights = np.asarray(resolver.model.get_param("W"))
    features, profile = resolver.features, scored.profile
    batch = resolver.batch(profile)
    name_feature = features.feature_namer(profile)
    shares: list[dict[str, float]] = [{} for _ in pairs.anaphor]
    for templates, which, values in batch.hashed.values(pairs):
        learned = weights[weight_rows(templates.hashes(values), len(weights))]
        for k, pair in enumerate(which):
            value_of = dict(zip(templates.columns, values[:, k].tolist(), strict=True))
            for template, weight in zip(templates.templates, learned[:, k].tolist(), strict=True):
                shares[pair][name_feature({column: value_of[column] for column in template})] = (
                    weight
                )
    if context := resolver.context_features(batch):
        block = context(pairs)
        products = dense_products(np.asarray(resolver.model.get_param("A")), block)
        starts = offsets_of(np.array(list(context.groups.values())))[:-1]
        for pair, sums in zip(block.pairs, np.add.reduceat(products, starts, axis=1), strict=True):
            shares[pair] |= zip(context.groups, sums.tolist(), strict=True)
    for name, bonus in features.bonuses(profile, pairs).items():
        for pair in bonus.nonzero()[0]:
            shares[pair][name] = float(bonus[pair])
    for pair in features.fits_hint(profile, pairs).nonzero()[0]:
        shares[pair]["the user's pronoun hint"] = HINT_BONUS
    return [dict(sorted(own.items(), key=lambda item: -abs(item[1]))) for own in shares]


def _quote(span: Span | None) -> str:
    if span is None:
        return _NEW_ENTITY
    text = " ".join(span.text.split())
    return f"{text if len(text) <= 36 else text[:35] + '…'!r} at {span.start}"


def _largest_share(candidate: Candidate) -> str:
    name, share = next(iter(candidate.features.items()))
    return f"{share:+.2f} {name}"
