"""What users stored with a release opens in every later one. Never regenerate these files."""

import importlib
import json
import lzma
import pickle
from itertools import product
from pathlib import Path

import pytest
import spacy
from markup import chains
from spacy.tokens import DocBin

from spacy_bpm import resolve
from spacy_bpm.formats import read_documents, to_docs
from spacy_bpm.old_paths import NEW_PATHS

RELEASED = Path(__file__).parent / "released" / "0.1.0"
SECOND = RELEASED.with_name("0.2.0")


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


def open_pipe(release, stored):
    if stored == "saved":
        return spacy.load(release / "pipeline").get_pipe("bpm_coref")
    pickled = pickle.loads(lzma.decompress((release / "pipeline.pickle.xz").read_bytes()))
    return pickled.get_pipe("beam" if stored == "pickled beam" else "bpm_coref")


@pytest.mark.parametrize(
    ("release", "stored"),
    [*product([RELEASED, SECOND], ["saved", "pickled"]), (RELEASED, "pickled beam")],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_stored_pipeline_gives_the_chains_and_scores_that_it_gave(release, stored):
    results = json.loads(lzma.decompress((release / "results.json.xz").read_bytes()))[stored]
    pipe = open_pipe(release, stored)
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


def test_docs_with_thresholds_members_and_markup_open_whole(nlp):
    story, plural, page, chat = DocBin().from_disk(SECOND / "annotated.spacy").get_docs(nlp.vocab)
    confidences = [edit.confidence for edit in resolve(story).edits]
    assert confidences == pytest.approx([0.9369, 0.932, 0.8847, 0.8456, 0.885])
    assert [member.text for member in plural[4:5]._.bpm_members] == ["Anna", "Tom"]
    assert page._.bpm_resolved.endswith("<code>she</code> Maria likes the job.</p>")
    assert resolve(chat, speakers=True).text.startswith("Ana: Ana found Raj's keys.\n")


def test_json_lines_open_whole(base):
    story, plural = to_docs(read_documents([SECOND / "annotated.jsonl"]), base)
    assert chains(story) == [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]
    assert [member.text for member in plural[4:5]._.bpm_members] == ["Anna", "Tom"]


@pytest.mark.parametrize("name", ["en_context.npz", "xx_context.npz"])
def test_weights_with_an_encoder_still_open(resolver, name):
    doc = resolver(weights=str(SECOND / name))("Maria phoned Tom because she missed him.")
    assert doc._.bpm_resolved == "Maria phoned Tom because Maria missed Tom."
