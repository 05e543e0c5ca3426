"""Train every objective with both solvers, and score each with the three decoders on dev."""

import os
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_bpm.ml.decoders import joint_log_probability
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.training.corpus import read_docs, without_gold

from .running import run
from .scoring import conll_f1, make_pipe, print_table
from .training_runs import train_config

DECODERS = ("Greedy", "Beam", "Consistent")
_HINGE = {"components.bpm_coref.objective.penalty": "hinge"}
# Each objective's name, config, overrides and candidates, and the line search's steps.
OBJECTIVES = [
    ("2005 as written, smooth hinge", "paper_2005", {}, "All", 100),
    ("2005 as written, hinge", "paper_2005", _HINGE, "All", 100),
    ("2005 latent, smooth hinge", "max_margin", {}, "Pruned", 60),
    ("2005 latent, hinge", "max_margin", _HINGE, "Pruned", 60),
    ("2004 max-antecedent", "max_antecedent", {}, "Pruned", 60),
]


def compare(corpus: Path, tables: Path, runs: Path = Path("training/compare")) -> None:
    """Train on OntoGUM alone, with the tables in TABLES, and print scores on its dev part."""
    os.environ["WASABI_NO_PRINT"] = "1"
    dev = read_docs(corpus / "dev.spacy", spacy.blank("en").vocab)
    paths = {
        "paths.train": str(corpus / "train" / "ontogum.spacy"),
        "paths.dev": str(corpus / "dev.spacy"),
        "paths.tables": str(tables),
    }
    rows, trained = [], {}
    for number, (name, config, overrides, candidates, steps) in enumerate(OBJECTIVES):
        for solver, n_steps in [("minibatches", 0), (f"line search, {steps} steps", steps)]:
            weights = train_config(config, paths | overrides, runs / f"{number}-{n_steps}", n_steps)
            trained[config, n_steps] = weights
            pipes = [
                make_pipe(
                    weights=weights,
                    candidates={"@misc": f"spacy_bpm.{candidates}Candidates.v1"},
                    decoder={"@misc": f"spacy_bpm.{decoder}Decoder.v1"},
                )
                for decoder in DECODERS
            ]
            rows.append([name, candidates, solver, *(f"{conll_f1(p, dev):.1f}" for p in pipes)])
    print_table("CoNLL F1 on dev", ["Objective", "Candidates", "Solver", *DECODERS], rows)
    report_new_entity_bias(trained["max_antecedent", 0], dev)


def report_new_entity_bias(weights: str, dev: Sequence[Doc]) -> None:
    """Print the joint probability and the number of entities on `dev` as the beam widens.

    The closer a search gets to the joint optimum, the fewer entities the 2004 paper expects.
    """
    rows = []
    for width in (1, 2, 8, 32):
        pipe = make_pipe(
            weights=weights, decoder={"@misc": "spacy_bpm.BeamDecoder.v1", "width": width}
        )
        scored = pipe.resolver.score([without_gold(doc, DEFAULT_PREFIX) for doc in dev])
        assert scored is not None
        chain = pipe.resolver.link(scored, 0).links().chain
        log_probability = joint_log_probability(scored.pairs, scored.scores, chain)
        rows.append(
            [width, f"{log_probability:.1f}", f"{len(set(chain)):,}", f"{conll_f1(pipe, dev):.1f}"]
        )
    print_table(
        "Max-antecedent on dev, by beam width", ["Width", "log P", "Entities", "CoNLL"], rows
    )


if __name__ == "__main__":
    run(compare)
