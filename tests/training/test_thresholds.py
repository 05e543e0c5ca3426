"""Every replacement has a confidence, and `calibrate` fits the threshold for one's own weights."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from markup import marked_doc, read_cases
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_bpm import resolve
from spacy_bpm.training.calibration import _lowest_threshold, calibrate_replacements

ROOT = Path(__file__).parent.parent.parent
RELEASED = ROOT / "tests/released/0.1.0/pipeline"
TEXT = "Maria phoned Tom because she missed him."


@pytest.fixture(scope="module")
def held_out(base):
    return [marked_doc(base, row[-1]) for row in read_cases(ROOT / "corpus/sample/dev.txt")]


@pytest.mark.parametrize(
    "weights",
    ["en_max_margin", "en_max_antecedent", pytest.param("en_context", marks=pytest.mark.slow)],
)
def test_shipped_weights_give_every_replacement_and_link_a_confidence(resolver, weights):
    doc = resolver(weights=weights)(f'{TEXT} "I am sorry," she said. He forgave her.')
    edits = resolve(doc, min_confidence=0).edits
    assert len(edits) >= 4 and all(0 < edit.confidence < 1 for edit in edits)
    assert ["I"] in [[m.text for m in chain if m.text == "I"] for chain in doc._.bpm_chains]
    assert all(m._.bpm_confidence > 0 for chain in doc._.bpm_chains for m in chain[1:])


def test_calibrate_gives_released_weights_a_threshold(base, held_out, command, tmp_path):
    old = spacy.load(RELEASED)
    assert [edit.confidence for edit in resolve(old(base(TEXT))).edits] == [None, None]
    old.to_disk(tmp_path / "pipeline")
    DocBin(docs=held_out).to_disk(tmp_path / "dev.spacy")
    arguments = f"{tmp_path}/pipeline {tmp_path}/dev.spacy --precision"
    replaced = []
    for precision in (0.5, 1):
        status, printed, _ = command("calibrate")(f"{arguments} {precision}")
        assert not status and "The threshold is" in printed
        fitted = spacy.load(tmp_path / "pipeline")
        edits = [e for doc in held_out for e in resolve(fitted(base(doc.text))).edits]
        threshold = fitted.get_pipe("bpm_coref").weights.threshold
        assert all(edit.confidence >= threshold for edit in edits)
        replaced.append(len(edits))
    assert replaced[0] > replaced[1]


def test_too_few_pronouns_leave_the_threshold_as_it_was(held_out):
    pipe = spacy.blank("en").add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    threshold, naming = pipe.weights.threshold, pipe.weights.naming
    assert calibrate_replacements(pipe, held_out[:2]) is None
    assert pipe.weights.threshold == threshold > 0 and pipe.weights.naming is naming


def test_an_update_keeps_the_threshold(base, held_out):
    nlp = spacy.blank("en", vocab=base.vocab)
    pipe = nlp.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    threshold = pipe.weights.threshold
    nlp.update([Example(base(doc.text), doc) for doc in held_out[:4]], sgd=nlp.resume_training())
    assert pipe.weights.threshold == threshold
    edits = resolve(pipe(base(TEXT))).edits
    assert edits and all(edit.confidence >= threshold for edit in edits)


def test_weights_trained_from_zero_replace_nothing_and_say_why(base, held_out):
    nlp = spacy.blank("en", vocab=base.vocab)
    pipe = nlp.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    examples = [Example(base(doc.text), doc) for doc in held_out[:30]]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(3):
        nlp.update(examples, sgd=optimizer)
    doc = pipe.from_bytes(pipe.to_bytes())(base(TEXT))
    with pytest.warns(UserWarning, match="spacy-bpm calibrate"):
        assert doc._.bpm_resolved == TEXT
    assert resolve(doc, min_confidence=0).edits


@pytest.mark.parametrize(
    ("confidence", "right", "expected"),
    [
        ([0.5, 0.6, 0.8, 0.9], [0, 0, 1, 1], (0.61, 2, 1.0)),
        ([0.5, 0.6, 0.7, 0.9], [1, 0, 0, 0], (0.8, 1, 0.0)),
        # Replacements that are all right by luck do not open the door to doubtful ones.
        ([0.2, 0.6, 0.8, 0.9], [1, 1, 1, 1], (0.61, 2, 1.0)),
        ([0.3, 0.99, 0.99, 0.99], [1, 1, 1, 1], (0.5, 3, 1.0)),
        ([0.75, 0.9, 0.9, 0.9], [1, 1, 1, 1], (0.75, 4, 1.0)),
    ],
)
def test_the_threshold_is_the_lowest_that_gives_the_precision(confidence, right, expected):
    found = _lowest_threshold(np.array(confidence), np.array(right, dtype=bool), 0.8)
    assert (found.value, found.n_kept, found.precision) == expected


def test_descriptions_get_a_threshold_of_their_own(base):
    markup = "{Norvik Corp.|1} said {it|1} grew. {The company|%d} hired {its|%d} first lawyer."
    pipe = spacy.blank("en").add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    resolved = []
    for chain in (1, 2):
        docs = [marked_doc(base, markup % (chain, chain))] * 60
        found = calibrate_replacements(pipe, docs, 0.5, of_descriptions=0.7)
        doc = pipe.from_bytes(pipe.to_bytes())(base(docs[0].text))
        assert pipe.weights.description_threshold == found.descriptions.value
        resolved.append(resolve(doc[-7:-5], descriptions=True).text)
    assert resolved == ["Norvik Corp.", "The company"]
