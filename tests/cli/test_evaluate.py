import json
import re
from dataclasses import replace

import pytest
import spacy

from spacy_bpm.documents.sources import find_sources
from spacy_bpm.formats import Document, Mention, Report, Turn, write_documents
from spacy_bpm.formats.document import TokenMention, from_words
from spacy_bpm.formats.prediction import predict_documents, predict_parsed, stored_parses
from spacy_bpm.metrics.evaluation import in_context, wrong_links

WORDS = ["Maria", "phoned", "Tom", "because", "she", "missed", "him", "."]


def document(*chains, id="call", words=WORDS):
    return from_words(id, words, [[TokenMention(i, i + 1) for i in chain] for chain in chains])


GOLD = document([0, 4], [2, 6])


@pytest.fixture(autouse=True)
def gold_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_documents([GOLD], "gold.conll")


@pytest.fixture
def evaluate(command):
    return command("evaluate")


@pytest.fixture
def scores(evaluate, tmp_path):
    def run(arguments):
        status, _, messages = evaluate(f"{arguments} -o scores.json")
        assert status == 0, messages
        return json.loads((tmp_path / "scores.json").read_text()) | {"messages": messages}

    return run


def test_the_table_and_the_wrong_links(evaluate):
    write_documents([document([0, 4, 6])], "predicted.conllu")
    assert evaluate("predicted.conllu gold.conll --wrong-links")[1].splitlines() == [
        "call, character 36: wrong antecedent",
        "  mention    Maria phoned Tom because she missed [him] .",
        "  linked to  Maria phoned Tom because [she] missed him .",
        "  expected   Maria phoned [Tom] because she missed him .",
        "",
        "1 document, without singletons",
        "",
        "           Precision    Recall        F1",
        "Mentions      100.00     75.00     85.71",
        "MUC            50.00     50.00     50.00",
        "B-cubed        55.56     62.50     58.82",
        "CEAF-e         80.00     40.00     53.33",
        "LEA            33.33     50.00     40.00",
        "CoNLL                              54.05",
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"doc_id": "call", "clusters": [[[0, 0], [4, 4]], [[2, 2], [6, 6]]]},
        {
            "doc_key": "call_0",
            "sentences": [[*WORDS[:-1], "/."]],
            "clusters": [],
            "predicted_clusters": [[[0, 0], [4, 4]], [[2, 2], [6, 6]]],
        },
        {
            "text": " Maria phoned Tom\n\nbecause she missed him.",
            "chains": [[[1, 6], [27, 30]], [[14, 17], [38, 41]]],
        },
    ],
    ids=["no words", "other spelling", "other spacing"],
)
def test_predictions_in_another_layout_are_aligned(scores, tmp_path, record):
    (tmp_path / "predicted.jsonl").write_text(json.dumps(record))
    results = scores("predicted.jsonl gold.conll --wrong-links")
    assert (results["coref_conll_f"], results["wrong_links"], results["messages"]) == (1, [], "")


def test_documents_are_paired_by_id_and_missing_ones_count_as_missed(scores):
    other = document([0, 2], id="other", words=["Raj", "hurt", "himself"])
    write_documents([other, GOLD], "both.jsonl")
    results = scores("gold.conll both.jsonl")
    assert results["coref_muc_r"] == pytest.approx(2 / 3)
    assert "No prediction for 1 gold document: other" in results["messages"]
    assert scores("gold.conll both.jsonl --skip-missing")["coref_muc_r"] == 1
    assert "No gold for 1 predicted document: other" in scores("both.jsonl gold.conll")["messages"]


def test_partial_and_singletons(scores):
    write_documents([document([0, 4], [2, 6], [1, 5], [3])], "predicted.conll")
    assert scores("predicted.conll gold.conll")["coref_mention_p"] == pytest.approx(4 / 6)
    assert scores("predicted.conll gold.conll --singletons")["coref_mention_p"] == 4 / 7
    assert scores("predicted.conll gold.conll --partial")["coref_mention_p"] == 1


def described(gold, predicted):
    return [
        (link.kind, gold.text[slice(*link.mention)], gold.text[slice(*link.antecedent)])
        for link in wrong_links(gold, predicted)
    ]


def test_kinds_of_wrong_link():
    assert described(GOLD, document([0, 2, 3, 4])) == [
        ("false anaphor", "Tom", "Maria"),
        ("not a gold mention", "because", "Tom"),
        ("wrong antecedent", "she", "because"),
    ]


def test_a_stored_link_is_judged_instead_of_the_previous_mention():
    predicted = replace(document([0, 2, 4]), antecedents={(25, 28): (0, 5)})
    assert described(GOLD, predicted) == [("false anaphor", "Tom", "Maria")]


def test_on_partial_gold_links_pass_through_unmarked_phrases():
    gold = replace(GOLD, partial=True)
    assert described(gold, document([0, 1, 4, 5, 6])) == [("wrong antecedent", "him", "she")]


def test_context_is_one_printable_line():
    assert in_context("x" * 50 + "\n\x1b[2J she", (56, 59)) == "…" + "x" * 34 + " \ufffd[2J [she]"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("en_missing gold.conll", "neither a file, a folder nor an installed pipeline"),
        ("gold.conll gold.conll --margin 0", "are for a pipeline"),
        ("gold.conll gold.conll -o gold.conll", "would overwrite an input"),
        ("other.jsonl gold.conll", "has 'Maria phoned Tom .* has 'Maria phoned Tim"),
        ("two.jsonl gold.conll", "No predicted document .a, b. has the id of a gold one"),
        ("gold.conll unlabelled.conll", "no chains .* coref_clusters_1"),
        ("long.jsonl gold.conll", "outside its text of 8 tokens"),
        ("en_core_web_sm long.jsonl", "no words for a pipeline"),
        ("en_core_web_sm gold.conll --reuse-parse", "no parse to reuse"),
    ],
)
def test_mistakes_give_a_message(evaluate, tmp_path, arguments, message):
    write_documents([Document("call", "Maria phoned Tim.", [[Mention(0, 5)]])], "other.jsonl")
    write_documents([document(id="a"), document(id="b")], "two.jsonl")
    write_documents([document()], "unlabelled.conll")
    (tmp_path / "long.jsonl").write_text('{"id": "call", "clusters": [[[0, 0], [8, 8]]]}')
    status, printed, messages = evaluate(arguments)
    assert (status, printed) == (1, "")
    assert re.search(message, messages)


def test_a_pipeline_gets_the_shipped_component_and_its_options(scores):
    assert scores("en_core_web_sm gold.conll")["coref_conll_f"] == 1
    assert scores("en_core_web_sm gold.conll --margin 1000")["coref_conll_f"] == 0


def test_a_saved_pipeline_keeps_its_own_component(scores, base, tmp_path):
    saved = spacy.load("en_core_web_sm")
    saved.add_pipe("bpm_coref", "coref", config={"margin": 1000.0, "spans_prefix": "own"})
    saved.to_disk(tmp_path / "saved")
    write_documents([GOLD], "gold.spacy", base=base)
    # Its prefix differs from the gold data's, whose chains must not pass for predictions.
    assert scores("saved gold.spacy --reuse-parse")["coref_conll_f"] == 0
    assert scores("saved gold.spacy --reuse-parse --margin 0")["coref_conll_f"] == 1


def test_what_spacy_train_saves_has_no_parser(scores, evaluate, base, tmp_path):
    trained = spacy.blank("en")
    trained.add_pipe("bpm_coref")
    trained.to_disk(tmp_path / "trained")
    write_documents([GOLD], "gold.spacy", base=base)
    assert scores("trained gold.spacy --reuse-parse")["coref_conll_f"] == 1
    assert scores("en_core_web_sm gold.spacy --weights trained")["coref_conll_f"] == 1
    status, _, messages = evaluate("trained gold.spacy")
    assert status == 1 and "--weights trained" in messages


@pytest.mark.parametrize("reuse_parse", [False, True])
@pytest.mark.parametrize(("speakers", "visible"), [(True, ["speakers"]), (False, [])])
def test_the_pipe_sees_gold_tokens_but_no_gold_chains(
    nlp, monkeypatch, tmp_path, reuse_parse, speakers, visible
):
    gold = document([0, 2], words=["Mary-Jane", "hurt", "herself"])
    gold = replace(gold, turns=[Turn(0, len(gold.text), "Raj")], partial=True)
    write_documents([gold], "gold.spacy", base=nlp)
    component, seen = type(nlp.get_pipe("bpm_coref")), []
    call = component.__call__

    def spy(self, doc):
        seen.append((len(doc), list(doc.spans), doc.has_annotation("DEP")))
        return call(self, doc)

    monkeypatch.setattr(component, "__call__", spy)
    if reuse_parse:
        parsed = stored_parses(find_sources("gold.spacy", [], labelled=True), nlp, Report())
        [(reference, predicted)] = predict_parsed(parsed, nlp, speakers=speakers)
    else:
        [(reference, predicted)] = predict_documents([gold], nlp, speakers=speakers)
    assert seen == [(3, visible, True)]
    assert reference.chains == predicted.chains == gold.chains
