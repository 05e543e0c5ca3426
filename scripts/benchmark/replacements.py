"""How often the name that resolved text puts in a pronoun's place is the right one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_bpm.component import CoreferenceResolver
from spacy_bpm.formats.spacy_docs import DOCUMENT_KEY
from spacy_bpm.spans.keys import DEFAULT_PREFIX
from spacy_bpm.spans.store import chain_keys, read_spans
from spacy_bpm.training.calibration import Replacement, calibration_error, judge_replacements
from spacy_bpm.util.arrays import Bools, Floats

from .. import corpora
from ..scoring import predict

_THIRD_PERSON = {
    *("he", "him", "his", "she", "her", "hers"),
    *("it", "its", "they", "them", "their", "theirs"),
}


class Replacements(NamedTuple):
    """Every replacement that a pipe makes in a corpus when no threshold holds it back."""

    confidence: Floats
    right: Bools
    pronoun: list[str]
    n_nameable: int  # the pronouns that a perfect resolver would replace

    @classmethod
    def gather(cls, judged: Sequence[Replacement], n_nameable: int) -> "Replacements":
        """Return the judged replacements as arrays."""
        confidence = np.array([1.0 if r.confidence is None else r.confidence for r in judged])
        right = np.array([r.is_right for r in judged])
        return cls(confidence, right, [r.head.lower_ for r in judged], n_nameable)

    def of(self, words: Sequence[str]) -> "Replacements":
        """Return the replacements of these pronouns alone. Their recall is still over all."""
        own = np.isin(self.pronoun, words)
        pronouns = [pronoun for pronoun in self.pronoun if pronoun in words]
        return Replacements(self.confidence[own], self.right[own], pronouns, self.n_nameable)

    def precision_and_recall(self, threshold: float) -> tuple[float, float]:
        """Return both in percent, for the replacements that pass the threshold."""
        passed = self.right[self.confidence >= threshold]
        return 100 * passed.sum() / max(len(passed), 1), 100 * passed.sum() / self.n_nameable

    def recall_at(self, precision: float) -> float:
        """Return the highest recall that any threshold gives at this precision or more."""
        points = map(self.precision_and_recall, np.unique(self.confidence))
        return max((recall for reached, recall in points if reached >= precision), default=0.0)

    def calibration_error(self) -> float:
        """Return the mean gap between confidence and accuracy."""
        return calibration_error(self.confidence, self.right)


def with_gum_chains(docs: Sequence[Doc], data: Path, split: str) -> list[Doc]:
    """Return copies of OntoGUM's Docs with GUM's own chains, which leave no pronoun out."""
    own = {document.id: document for document in corpora.gum(data, split, entities=True)}
    copies = [doc.copy() for doc in docs]
    for doc in copies:
        document = own[doc.user_data[DOCUMENT_KEY]["id"]]
        for _, key in chain_keys(doc, DEFAULT_PREFIX):
            del doc.spans[key]
        # The two texts may differ in their spaces, so offsets count the other characters.
        ours = np.flatnonzero([not character.isspace() for character in doc.text])
        theirs = np.flatnonzero([not character.isspace() for character in document.text])
        for number, chain in enumerate(document.chains, 1):
            places = theirs.searchsorted([(mention.start, mention.end - 1) for mention in chain])
            spans = [doc.char_span(a, b + 1, alignment_mode="expand") for a, b in ours[places]]
            doc.spans[f"{DEFAULT_PREFIX}_{number}"] = [s for s in spans if s is not None]
    return copies


def measure_replacements(pipe: CoreferenceResolver, references: Sequence[Doc]) -> Replacements:
    """Run the pipe on the references, and judge its replacements by their chains."""
    examples = predict(pipe, references)
    return judged_replacements([example.predicted for example in examples], references)


def judged_replacements(docs: Sequence[Doc], references: Sequence[Doc]) -> Replacements:
    """Judge the replacements in Docs that have their chains already."""
    judged = [
        replacement
        for doc, reference in zip(docs, references, strict=True)
        for replacement in judge_replacements(doc, reference, DEFAULT_PREFIX)
    ]
    return Replacements.gather(judged, sum(map(count_nameable, references)))


def count_nameable(reference: Doc) -> int:
    """Count the third-person pronouns whose gold chain has a mention headed by a noun or number."""
    return sum(
        len(mention) == 1 and mention[0].lower_ in _THIRD_PERSON
        for chain in read_spans(reference, DEFAULT_PREFIX)
        if any(mention.root.pos_ in ("NOUN", "PROPN", "NUM") for mention in chain)
        for mention in chain
    )
