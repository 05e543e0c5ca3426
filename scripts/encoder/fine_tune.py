"""Fine-tune a teacher or a student on .spacy files, resuming from its checkpoint."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_bpm.errors import BpmError
from spacy_bpm.lang.en.feature_sets import EnglishTunedFeatures
from spacy_bpm.lang.en.finder.phrases import edge_words
from spacy_bpm.ml.templates import weight_rows
from spacy_bpm.spans.keys import DEFAULT_PREFIX, PARTIAL_KEY
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.training.encoder.labelled_sheets import (
    SCHEMES,
    LabelledEdges,
    LabelledSheet,
    label_sheet,
)
from spacy_bpm.training.lessons import aligned_profile
from spacy_bpm.util.arrays import Floats
from spacy_bpm.util.extras import import_extra
from spacy_bpm.weights import SHIPPED_FOLDER, load_weights

from ..boundary_model import choices_of, read_typed_docs
from ..running import run
from ..scoring import make_pipe
from .gender_swap import GenderSwap

# The boundary model has learned from the same phrases, and is too sure of them.
BOUNDARY_SHARE = 0.5


def fine_tune(
    checkpoint: Path,
    corpora: list[str],
    data: Path | None = None,
    base: str = "intfloat/e5-small-v2",
    layers: int = 8,
    frozen: int = 2,
    rank: int = 0,
    rate: float = 1.5e-4,
    start: str = "",
    device: str = "cpu",
    seed: int = 0,
) -> None:
    """Each of CORPORA is PATH:SCHEME:PASSES, with the scheme gold, model or partial.

    --base is a pretrained encoder, of which the first --layers are kept and the first --frozen do
    not learn. With a --rank, only adapters learn. --start names weights, such as en_mini, whose
    encoder is trained further instead. With --data, a file ontogum.spacy has GUM's entities too.
    """
    for package in ("torch", "transformers", "onnx"):
        import_extra(package, "Fine-tuning an encoder", "tune")
    from spacy_bpm.training.encoder import export, fine_tuning

    specifications = list(map(_parsed, corpora))
    docs = [_read(path, data) for path, _, _ in specifications]
    sheets = labelled_sheets(docs, [scheme for _, scheme, _ in specifications], seed)
    learned_from = [
        fine_tuning.Corpus(path.stem, own, passes)
        for (path, _, passes), own in zip(specifications, sheets, strict=True)
        if own and passes
    ]
    if not learned_from:
        raise BpmError("There is nothing to learn from. Give labelled texts, and some passes.")
    if start:
        network = export.restore(_encoder_of(start))
    else:
        sheet = learned_from[0].sheets[0].sheet
        sizes = sheet.columns.shape[1], sheet.relations.shape[1]
        network = fine_tuning.Network(fine_tuning.Design(base, layers, frozen, rank, *sizes), seed)
    fine_tuning.fine_tune(network, learned_from, checkpoint, rate=rate, device=device, seed=seed)


def labelled_sheets(
    corpora: Sequence[Sequence[Doc]], schemes: Sequence[str], seed: int = 0
) -> list[list[LabelledSheet]]:
    """Return the sheets of each corpus. Only gold labels teach the bounds of phrases."""
    resolver = make_pipe(weights="en_max_margin").resolver
    resolver = replace(resolver, features=EnglishTunedFeatures())
    swap, boundaries = GenderSwap(seed), resolver.weights.tables["boundaries"]
    sheets: list[list[LabelledSheet]] = [[] for _ in corpora]
    for own, docs, scheme in zip(sheets, corpora, schemes, strict=True):
        for doc in docs:
            profile, found = aligned_profile(resolver, doc, doc, DEFAULT_PREFIX)
            own_scheme = "partial" if PARTIAL_KEY in doc.spans else scheme
            edges = _edges(doc, boundaries) if own_scheme == "gold" else LabelledEdges()
            if labelled := label_sheet(resolver, profile, found, own_scheme, edges):
                own.append(labelled._replace(swapped_words=swap(profile, labelled.swapped_words)))
    return sheets


def _edges(doc: Doc, boundaries: Floats) -> LabelledEdges:
    _, heads, edges, correct = choices_of(doc)
    prior = BOUNDARY_SHARE * boundaries[weight_rows(edges.hashes, len(boundaries))].sum(axis=0)
    return LabelledEdges(edge_words(heads, edges.choice, edges.word), edges.choice, correct, prior)


def _parsed(specification: str) -> tuple[Path, str, float]:
    path, scheme, passes = ["", "", *specification.rsplit(":", 2)][-3:]
    if scheme not in SCHEMES or not passes.replace(".", "", 1).isdecimal():
        raise BpmError(
            f"Cannot read {specification!r}. Give PATH:SCHEME:PASSES, as in train.spacy:gold:3. "
            f"The schemes are {', '.join(SCHEMES)}."
        )
    return Path(path), scheme, float(passes)


def _read(path: Path, data: Path | None) -> list[Doc]:
    if data is not None and path.name == "ontogum.spacy":
        return read_typed_docs(data, path)
    return read_docs(path, spacy.blank("en").vocab)


def _encoder_of(weights: str) -> bytes:
    file = load_weights(weights).encoder
    if file is None:
        raise BpmError(f"The weights {weights!r} have no fine-tuned encoder. Start from en_mini.")
    return file.contents or (SHIPPED_FOLDER / file.name).read_bytes()


if __name__ == "__main__":
    run(fine_tune)
