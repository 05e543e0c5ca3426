"""Fit the model of plurals with two antecedents, on top of trained link weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import spacy
from scipy.optimize import minimize

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.lang.en.analysis.profile import Profile
from spacy_bpm.lang.en.plurals import TABLE, evidence, find_couples, probabilities
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.util.arrays import Bools, Floats, Ints
from spacy_bpm.weights import find_weights, load_weights

from .running import run
from .scoring import make_pipe
from .split_labels import Labelled, are_the_members, labelled_gap, labelled_gum, labelled_sample

_STIFFNESS = 1.0  # How hard each weight is pulled towards 0.

Choice = tuple[Floats, Bools]  # The inputs of one plural's couples, and which of them are right.


def add_split_model(data: Path, train: Path, trained: Path) -> None:
    """TRAIN is the folder of converted training data. The weights in TRAINED get the table."""
    vocab = spacy.blank("en").vocab
    labelled = [
        *labelled_gum(read_docs(train / "ontogum.spacy", vocab), data, "train"),
        *labelled_gap(read_docs(train / "gap.spacy", vocab)),
        *labelled_sample(read_docs(train / "sample.spacy", vocab)),
    ]
    weights = load_weights(trained)
    weights.tables = {name: table for name, table in weights.tables.items() if name != TABLE}
    choices = list(labelled_choices(make_pipe().from_bytes(weights.to_bytes()), labelled))
    weights.tables = {**weights.tables, TABLE: fit(choices)}
    weights.save(find_weights(trained))
    n_split = sum(right.any() for _, right in choices)
    print(f"{trained}: {len(choices)} plurals, {n_split} with their two members on offer")


def labelled_choices(pipe: CoreferenceResolver, labelled: Iterable[Labelled]) -> Iterator[Choice]:
    """Yield the couples of each labelled plural that has any."""
    for own in labelled:
        scored = pipe.resolver.score([own.doc])
        if scored is None:
            continue
        profile, links = scored.profile, pipe.resolver.link(scored, 0).links()
        assert isinstance(profile, Profile)
        couples = find_couples(profile, links)
        if couples is None:
            continue
        inputs = evidence(profile, scored.pairs, scored.scores, couples)
        offset = own.doc.to_array("IDX")[profile.tokens.position]
        for row in np.unique(couples.row):
            members = own.at(int(offset[profile.mentions.start[couples.plurals.mention[row]]]))
            if members is None:
                continue
            chains = links.chain[couples.slots[row]]
            words = [_words_of(profile, links.chain == chain, offset) for chain in chains]
            offered = couples.row == row
            slots = zip(couples.nearer[offered], couples.farther[offered], strict=True)
            right = [are_the_members([words[a], words[b]], members) for a, b in slots]
            yield inputs[offered], np.array(right)


def _words_of(p: Profile, mentions: Bools, offset: Ints) -> set[int]:
    """Return the offsets of the mentions' heads and names."""
    head = p.mentions.head[mentions]
    first = np.where(p.names.is_name[mentions], p.names.first[mentions], head)
    return {int(i) for a, b in zip(first, head, strict=True) for i in offset[a : b + 1]}


def fit(choices: list[Choice]) -> Floats:
    """Return the weights under which the right couples, or else none, are likeliest."""
    inputs, right = map(np.concatenate, zip(*choices, strict=True))
    plural = np.arange(len(choices)).repeat([len(own) for _, own in choices])
    has_none = np.bincount(plural, right) == 0

    def objective(w: Floats) -> tuple[float, Floats]:
        chance = probabilities(inputs @ w, plural)
        none = 1 - np.bincount(plural, chance)
        truth = np.where(has_none, none, np.bincount(plural, chance * right)) + 1e-12
        loss = -np.log(truth).sum() + _STIFFNESS * w @ w / 2
        return loss, inputs.T @ (chance - chance * right / truth[plural]) + _STIFFNESS * w

    start = np.zeros(inputs.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B").x.astype(np.float32)


if __name__ == "__main__":
    run(add_split_model)
