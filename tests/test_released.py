"""What users stored with a release opens in every later one. Never regenerate these files."""

import importlib
import json
import lzma
import pickle
from pathlib import Path

import pytest
import spacy
from markup import chains
from spacy.tokens import DocBin

from spacy_bpm.old_paths import NEW_PATHS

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
        for now, then in zip(confidences(doc), confidences(stored), strict=True):
            # 0.1.0 stored no confidence for the first link that a rule made.
            assert 0 < now < 1 if then is None else now == pytest.approx(then, abs=1e-3)


def parsed_docs(vocab):
    return DocBin().from_disk(RELEASED / "parsed.spacy").get_docs(vocab)


def open_pipe(stored):
    if stored == "saved":
        return spacy.load(RELEASED / "pipeline").get_pipe("bpm_coref")
    pickled = pickle.loads(lzma.decompress((RELEASED / "pipeline.pickle.xz").read_bytes()))
    return pickled.get_pipe("beam" if stored == "pickled beam" else "bpm_coref")


@pytest.mark.parametrize("stored", ["saved", "pickled", "pickled beam"])
def test_a_stored_pipeline_gives_the_chains_and_scores_that_it_gave(stored):
    results = json.loads(lzma.decompress((RELEASED / "results.json.xz").read_bytes()))[stored]
    pipe = open_pipe(stored)
    for doc, result in zip(parsed_docs(pipe.vocab), results, strict=True):
        found = pipe(doc)._.bpm_chains
        assert [[[m.start, m.end] for m in chain] for chain in found] == [
            [mention[:2] for mention in chain] for chain in result["chains"]
        ]
        for chain, old_chain in zip(found, result["chains"], strict=True):
            for mention, (*_, confidence) in zip(chain, old_chain, strict=True):
                if confidence is not None:
                    assert mention._.bpm_confidence == pytest.approx(confidence, abs=1e-3)
        if "scores" in result:
            assert pipe._score([doc]).scores == pytest.approx(result["scores"], abs=1e-3)


@pytest.mark.parametrize(("old", "new"), NEW_PATHS.items())
def test_an_old_module_path_gives_the_moved_module(old, new):
    assert importlib.import_module(old) is importlib.import_module(new)
