"""What users stored with a release opens in every later one. Never regenerate these files."""

from pathlib import Path

import pytest
import spacy
from markup import chains
from spacy.tokens import DocBin

RELEASED = Path(__file__).parent / "released" / "0.1.0"


def stored_docs(vocab):
    return list(DocBin().from_disk(RELEASED / "annotated.spacy").get_docs(vocab))


def confidences(doc):
    return [mention._.bpm_confidence for chain in doc._.bpm_chains for mention in chain[1:]]


def test_annotated_docs_open_whole(nlp):
    story, dialogue, _ = stored_docs(nlp.vocab)
    assert chains(story) == [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]
    assert story[11]._.bpm_antecedent.text == "his car"
    assert all(0.5 < confidence < 1 for confidence in confidences(story))
    assert [chain.speaker for chain in dialogue._.bpm_chains] == ["Ana", "Raj"]


def test_a_saved_pipeline_still_gives_its_links_and_confidences():
    saved = spacy.load(RELEASED / "pipeline")
    for stored, doc in zip(stored_docs(saved.vocab), stored_docs(saved.vocab), strict=True):
        doc = saved(doc)
        assert chains(doc) == chains(stored)
        assert confidences(doc) == pytest.approx(confidences(stored), abs=1e-3)
