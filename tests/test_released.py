"""What users stored with a release opens in every later one. Never regenerate these files."""

import json
import lzma
import pickle
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import spacy
from markup import chains
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_bpm import BpmError, Chain, quotations, resolve
from spacy_bpm.formats import read_documents, to_conll, to_docs, write_documents
from spacy_bpm.weights import load_weights

RELEASED = Path(__file__).parent / "released" / "0.1.0"
SECOND, THIRD = RELEASED.with_name("0.2.0"), RELEASED.with_name("0.3.0")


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


def unpickle(path):
    return pickle.loads(lzma.decompress(path.read_bytes()))


def open_pipe(release, stored):
    if stored == "saved":
        return spacy.load(release / "pipeline").get_pipe("bpm_coref")
    pickled = unpickle(release / "pipeline.pickle.xz")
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
            assert pipe.resolver.score([doc]).scores == pytest.approx(result["scores"], abs=1e-3)


@pytest.mark.parametrize("release", [RELEASED, SECOND], ids=lambda path: path.name)
def test_pickled_pipes_with_every_kind_of_part_predict_learn_and_pickle_again(release):
    stored = unpickle(release / "pipes.pickle.xz")
    nlp = stored["nlp"]
    assert nlp.pipe_names == ["greedy", "beam", "supplied", "hinted"]
    for pipeline in (nlp, pickle.loads(pickle.dumps(nlp))):
        for name, pipe in pipeline.pipeline:
            then = stored["results"][name]
            doc, reference = (Doc(pipe.vocab).from_bytes(stored["doc"]) for _ in range(2))
            assert chains(pipe(doc)) == then["chains"]
            assert pipe.resolver.score([doc]).scores == pytest.approx(then["scores"], abs=1e-3)
            examples = [Example(doc, reference)]
            zeros = np.zeros(len(pipe.trainer.lesson(examples).gold.anaphor), np.float32)
            assert pipe.get_loss(examples, zeros)[0] == pytest.approx(then["loss"])
            optimizer = pipeline.resume_training()
            pipe.update(examples, sgd=optimizer)
            assert optimizer.nr_update[pipe.model.id, "W"] == 9


@pytest.fixture(scope="module", params=[RELEASED, SECOND], ids=lambda path: path.name)
def values(request):
    """A pickle of each kind of value that a release's docs let a program get."""
    return unpickle(request.param / "values.pickle.xz")


def test_pickled_chains_open_whole(values):
    assert str(values["used_chains"]) == "[[Anna, she, her], [Peter, his, He], [his car, it]]"
    for chain in (values["fresh_chain"], values["used_chains"][0]):
        assert type(chain) is Chain and chain[1] in chain and chain.main == chain[0]
        assert (chain.id, chain.name, chain.aliases, chain.speaker) == (1, "Anna", ["Anna"], None)
        assert pickle.loads(pickle.dumps(chain)).name == "Anna"


def test_pickled_results_open_whole(values, base, nlp):
    resolved = values["resolved"]
    assert resolved.text.startswith("Anna called Peter because Anna needed Peter's car.")
    assert resolved.edits[0] == (26, 29, 26, 30, "she", "Anna")
    assert "Peter" in values["html"]._repr_html_()
    assert values["candidate"].antecedent is None and "(new entity)" in str(values["candidate"])
    assert isinstance(values["error"], BpmError)
    assert [f.__name__ for f in values["functions"][:3]] == ["resolve", "render", "process"]
    docs = [base(values["fresh_chain"][0].doc.text), base("Anna met Tom. They had lunch.")]
    nlp.get_pipe("bpm_coref").set_annotations(docs, values["predicted"])
    assert chains(docs[0])[0] == ["Anna", "she", "her"]
    if "page_chain" in values:  # 0.1.0 had neither markup nor plurals.
        assert values["page_chain"].aliases == ["Maria"]
        assert [member.text for member in docs[1][4]._.bpm_members] == ["Anna", "Tom"]


def test_pickled_documents_reports_and_scorers_go_on_working(values, tmp_path):
    documents, report, scorer = values["documents"], values["report"], values["scorer"]
    write_documents(documents, tmp_path / "again.jsonl", report=report)
    again = list(read_documents(tmp_path / "again.jsonl"))
    assert [(d.text, d.chains, d.turns, d.plurals) for d in again] == [
        (d.text, d.chains, d.turns, d.plurals) for d in documents
    ]
    assert "Ana" in to_conll(documents[0]) and "A note." in report.messages()
    assert scorer.scores()["coref_muc_r"] == 0.5
    scorer.add([["Ann", "she"], ["it"]], [["Ann", "she"], ["it"]])
    assert scorer.scores()["coref_muc_r"] == pytest.approx(2 / 3)
    assert scorer.scores()["coref_mention_r"] == pytest.approx(5 / 6)


def test_docs_with_thresholds_members_and_markup_open_whole(nlp):
    story, plural, page, chat = DocBin().from_disk(SECOND / "annotated.spacy").get_docs(nlp.vocab)
    confidences = [edit.confidence for edit in resolve(story).edits]
    assert confidences == pytest.approx([0.9369, 0.932, 0.8847, 0.8456, 0.885])
    assert [member.text for member in plural[4:5]._.bpm_members] == ["Anna", "Tom"]
    assert page._.bpm_resolved.endswith("<code>she</code> Maria likes the job.</p>")
    assert resolve(chat, speakers=True).text.startswith("Ana: Ana found Raj's keys.\n")


def test_docs_of_the_third_release_open_whole(nlp):
    stored = DocBin().from_disk(THIRD / "annotated.spacy").get_docs(nlp.vocab)
    story, plural, page, chat, quoted = stored
    confidences = [edit.confidence for edit in resolve(story).edits]
    assert confidences == pytest.approx([0.965, 0.961, 0.927, 0.919, 0.961])
    assert plural._.bpm_resolved == "Anna met Tom. Anna and Tom talked."
    assert page._.bpm_resolved.endswith("<code>she</code> that Maria Lopez likes the job.</p>")
    assert resolve(chat, speakers=True).text.startswith("Ana: Ana found Raj's keys.\n")
    assert [row["speaker"] for row in quotations(quoted)] == ["Anna"]


@pytest.mark.parametrize("release", [SECOND, THIRD], ids=lambda path: path.name)
def test_json_lines_open_whole(base, release):
    story, plural = to_docs(read_documents([release / "annotated.jsonl"]), base)
    assert chains(story) == [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]
    assert [member.text for member in plural[4:5]._.bpm_members] == ["Anna", "Tom"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["0.2.0/en_context.npz", "0.2.0/xx_context.npz", "0.3.0/xx_context.npz"]
)
def test_weights_with_an_encoder_still_open(resolver, name):
    doc = resolver(weights=str(RELEASED.parent / name))("Maria phoned Tom because she missed him.")
    assert doc._.bpm_resolved == "Maria phoned Tom because Maria missed Tom."


# The results were stored in 8-bit integers with AVX2. In floats, scores differ from them by up to
# 0.034 on average, and with the encoder's weights set to zero by 0.33 or more. In floats, 98% of
# the shipped weights' links stay, and 78% of the pickled ones', which are cut down and so have more
# close decisions. Without the encoder, at most 51% and 27% stay.
MEAN_SCORE_GAP = 0.1
LINKS_THAT_STAY = {"shipped": 0.9, "pickled": 0.6}


def links_of(found):
    return {(*first, *second) for chain in found for first, second in pairwise(chain)}


@pytest.mark.slow
@pytest.mark.parametrize("stored", LINKS_THAT_STAY)
@pytest.mark.parametrize(("name", "lang"), [("en_context", "en"), ("xx_context", "de")])
def test_weights_with_an_encoder_give_the_scores_and_chains_that_they_gave(
    name, lang, stored, tmp_path
):
    results = json.loads(lzma.decompress((SECOND / "context_results.json.xz").read_bytes()))
    then = results[name][stored]
    if stored == "shipped":
        # The link weights are still those of 0.2.0, whose saved pipelines name an older version.
        weights, path = load_weights(name), tmp_path / "weights.npz"
        weights.feature_set = load_weights(SECOND / f"{name}.npz").feature_set
        weights.save(path)
        pipe = spacy.blank(lang).add_pipe("bpm_coref", config={"weights": str(path)})
    else:
        pipe = unpickle(SECOND / f"{name}.pickle.xz").get_pipe("bpm_coref")
    (doc,) = DocBin().from_disk(SECOND / f"{name}.spacy").get_docs(pipe.vocab)

    def score_gap():
        return np.abs(pipe.resolver.score([doc]).scores - then["scores"]).mean()

    assert score_gap() < MEAN_SCORE_GAP
    now = links_of([(m.start, m.end) for m in chain] for chain in pipe(doc)._.bpm_chains)
    old = links_of(then["chains"])
    assert len(now & old) >= LINKS_THAT_STAY[stored] * max(len(now), len(old))
    pipe.model.set_param("A", pipe.model.get_param("A") * 0)
    assert score_gap() > 2 * MEAN_SCORE_GAP


@pytest.mark.parametrize("stored", ["saved", "pickled"])
def test_a_stored_en_mini_finds_its_encoder_and_gives_what_it_gave(stored):
    """Another kind of processor rounds the encoder's numbers differently, as above."""
    results = json.loads(lzma.decompress((THIRD / "results.json.xz").read_bytes()))
    pipe = open_pipe(THIRD, stored)
    assert pipe.blueprint.hints.aliases == (("IBM", "Big Blue"),)
    gaps, now, old = [], set(), set()
    for k, (doc, then) in enumerate(zip(parsed_docs(pipe.vocab), results, strict=True)):
        gaps += list(pipe.resolver.score([doc]).scores[: len(then["scores"])] - then["scores"])
        now |= links_of([(k, m.start, m.end) for m in chain] for chain in pipe(doc)._.bpm_chains)
        old |= links_of([(k, *mention) for mention in chain] for chain in then["chains"])
    assert np.abs(gaps).mean() < MEAN_SCORE_GAP
    assert len(now & old) >= LINKS_THAT_STAY["shipped"] * max(len(now), len(old))
