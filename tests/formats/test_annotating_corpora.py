"""`annotate` on a key gives a response that the field's tools accept, and score as we do."""

import json
import os
import re
import subprocess

import pytest
import spacy
from field_tools import assert_valid
from sample_files import CONLL, CONLLU, DEMOCRAT, FILES, FLAT, chains_in, tabbed, write_samples
from spacy.tokens import DocBin

from spacy_bpm.formats import Report, from_doc, read_documents
from spacy_bpm.metrics import CorpusScorer
from spacy_bpm.metrics.head_matching import HeadedMention

ROWS = [("Well-known", ""), ("stuff", ""), (".", ""), ("Tom", "(1)"), ("lost", ""), ("his", "(1)")]
ROWS += [("hat", ""), (".", "")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, nlp):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_bpm.cli.annotate.load_pipeline", lambda *_: nlp)
    write_samples(tmp_path)
    return tmp_path


@pytest.fixture
def annotate(command):
    return command("annotate")


@pytest.fixture
def scores(command, folder):
    def evaluate(arguments):
        status, _, messages = command("evaluate")(f"{arguments} -o scores.json")
        assert status == 0, messages
        return json.loads((folder / "scores.json").read_text())

    return evaluate


def key(title, row, blank, labelled=True):
    cells = [(word, cell if labelled and cell else blank) for word, cell in ROWS]
    rows = [row.format(n=n, word=word, cell=cell) for n, (word, cell) in enumerate(cells)]
    return "\n".join(["# a note", title, *rows[:3], "", *rows[3:], "", "#end document", "", ""])


@pytest.mark.parametrize(
    ("title", "row", "blank"),
    [
        ("#begin document (d)", "d\t0\t{n}\t{word}\t{cell}", "-"),
        ("#begin document (d); part 1", "d   1   {n}   {word}   XX   (NP*)   {cell}", "-"),
        ("# begin document ", "{n}\t{word}\t{cell}", "_"),
        ("#begin document (d); part 0", "d\t0\t{n}\t{word}\t_\t_\t{cell}", ""),
    ],
)
@pytest.mark.parametrize("labelled", [True, False])
def test_a_conll_response_is_the_key_with_our_chains(annotate, folder, title, row, blank, labelled):
    (folder / "key.conll").write_text(2 * key(title, row, blank, labelled).replace("(1)", "(7"))
    assert annotate("key.conll -o response.conll") == (0, "", "")
    assert (folder / "response.conll").read_text() == 2 * key(title, row, blank)


def test_a_key_without_a_column_for_chains_gains_one(annotate, folder):
    (folder / "key.conll").write_text(key("#begin document (d)", "{n}\t{word}\tXX", "-"))
    expected = key("#begin document (d)", "{n}\t{word}\tXX\t{cell}", "-")
    assert annotate("key.conll -f conll") == (0, expected, "")


@pytest.mark.parametrize(("name", "content"), [("a.conll", CONLL), ("democrat.conll", DEMOCRAT)])
def test_only_the_last_column_changes(annotate, name, content):
    _, printed, _ = annotate(f"{name} -f conll")
    assert re.sub(r"\t\S+\n", "\n", printed) == re.sub(r"\t\S+\n", "\n", content)


def test_a_conllu_response_keeps_all_but_the_chains_and_is_valid(annotate, folder):
    def without_chains(text):
        return re.sub(r"(Entity|SplitAnte)=[^|\n]*\|?|_(?=\n)", "", text)

    (folder / "key.conllu").write_text(CONLLU + re.sub(r"(id = \w+)", r"\g<1>2", CONLLU))
    assert annotate("key.conllu -o response.conllu") == (0, "", "")
    response = (folder / "response.conllu").read_text()
    assert without_chains(response) == without_chains((folder / "key.conllu").read_text())
    assert assert_valid(folder / "response.conllu").coref_entities


def test_no_predicted_mention_crosses_the_end_of_a_keys_sentence(annotate, folder):
    text = ""
    for number, words in enumerate([["The", "old"], ["man", "lost", "his", "hat"]]):
        text += f"# sent_id = {number}\n# text = {' '.join(words)}\n"
        for n, word in enumerate(words, 1):
            text += tabbed(f"{n} {word} _ X _ _ {n - 1} {'dep' if n > 1 else 'root'} _ _\n")
        text += "\n"
    (folder / "key.conllu").write_text(text)
    assert annotate("key.conllu -o response.conllu") == (0, "", "")
    assert_valid(folder / "response.conllu")
    assert list(map(chains_in, read_documents("response.conllu"))) == [[["man", "his"]]]


@pytest.mark.parametrize("name", [n for n in FILES if n not in ("a.ann", "characters.jsonl")])
@pytest.mark.parametrize("output", ["o.jsonl", "o.jsonlines", "o.spacy", "o.conll", "o.conllu"])
def test_tokens_speakers_and_parts_reach_every_output(annotate, name, output):
    assert annotate(f"{name} -o {output}")[0] == 0
    [source], [copy] = (read_documents(path, report=Report()) for path in (name, output))
    assert copy.words == FLAT
    assert [turn.speaker for turn in copy.turns] == [turn.speaker for turn in source.turns]
    assert copy.name == source.name or name == "maverick.jsonl"  # That one has no id.


def test_the_ids_of_plain_records_survive_a_docbin(annotate, folder):
    lines = [{"id": "keys", "text": "Anna said she left."}, {"id": "a", "part": 2, "text": "Hi"}]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    annotate("in.jsonl a.txt -o out.spacy")
    names = [(document.id, document.part) for document in read_documents("out.spacy")]
    assert names == [("keys", None), ("a", "002"), ("a", None)]


def test_split_antecedents_reach_json_lines_and_replace_no_other_field(annotate, folder, nlp):
    text = "Anna met Tom at noon. They had lunch."
    lines = [{"text": text, "plurals": []}, {"text": "Hi", "plurals": ["cats"]}]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    annotate("in.jsonl -o out.jsonl")
    [plural] = next(read_documents("out.jsonl")).plurals
    assert (plural[:3], plural) == ((22, 26, [(0, 4), (9, 12)]), from_doc(nlp(text)).plurals[0])
    assert '"plurals": ["cats"]' in (folder / "out.jsonl").read_text()


def test_a_cut_off_key_is_an_error(annotate, folder):
    (folder / "key.conll").write_text(CONLL[:-20])
    status, _, messages = annotate("key.conll -o response.conll")
    assert (status, (folder / "response.conll").exists()) == (1, False)
    assert "The document is talk/a" in messages


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("annotate", "a.conll -m missing -o a.txt/x.conll"),
        ("annotate", "a.conll -m missing -f brat -o a.txt/x.conll"),
        ("convert", "a.conll -m missing -f spacy -o a.txt/x.conll"),
        ("evaluate", "en_core_web_sm a.conll --weights missing -o a.txt/x.conll"),
    ],
)
def test_the_output_is_checked_before_the_pipeline_loads(command, name, arguments):
    message = "spacy-bpm: Cannot write a.txt/x.conll: Not a directory. Choose another output.\n"
    assert command(name)(arguments) == (1, "", message)


def test_labels_corrected_in_brat_reach_training(annotate, command, folder, base):
    (folder / "note.txt").write_text("Tom lost his hat.\nThe poor man wept.\n")
    assert annotate("note.txt -f brat -o labels") == (0, "", "")
    labels = folder / "labels/note.ann"
    assert labels.read_text().startswith("T1\tMention 0 3\tTom\nT2\tMention 9 12\this\n")
    labels.write_text(
        "T1\tMention 0 3\tTom\nT2\tMention 9 12\this\nT9\tMention 18 30\tThe poor man\n"
        "R1\tCoref Arg1:T2 Arg2:T1\t\nR2\tCoref Arg1:T9 Arg2:T1\t\n"
    )
    assert "corrected files" in annotate("note.txt -f brat -o labels")[2]
    assert command("convert")("labels -o train.spacy")[0] == 0
    [gold] = DocBin().from_disk("train.spacy").get_docs(base.vocab)
    examples = [spacy.training.Example(base(gold.text), gold)]
    student = spacy.blank("en", vocab=base.vocab)
    pipe = student.add_pipe("bpm_coref")
    optimizer = student.resume_training()
    for _ in range(200):
        if len(pipe(base(gold.text))._.bpm_chains[0]) == 3:
            break
        pipe.update(examples, sgd=optimizer)
    [chain] = pipe(base(gold.text))._.bpm_chains
    assert [mention.text for mention in chain] == ["Tom", "his", "The poor man"]


@pytest.mark.slow
def test_heads_and_dropped_subjects_are_those_that_udapi_reads(annotate, scores, folder, data_dir):
    def chains(name):
        def word(node):
            return node.root.bundle.number, node.ord

        return [
            [HeadedMention(frozenset(map(word, m.words)), word(m.head)) for m in entity.mentions]
            for entity in assert_valid(folder / name).coref_entities
        ]

    text = (data_dir / "ancora/es_ancora-corefud-dev.conllu").read_text("utf-8")
    (folder / "key.conllu").write_text("# newdoc".join(text.split("# newdoc")[:3]), "utf-8")
    annotate("key.conllu -o response.conllu")
    scorer = CorpusScorer(match="head")
    scorer.add(chains("key.conllu"), chains("response.conllu"))
    ours = scores("response.conllu key.conllu --match head")
    assert ours["coref_conll_f"] > 0
    assert {name: ours[name] for name in scorer.scores()} == pytest.approx(scorer.scores())


@pytest.mark.slow
@pytest.mark.skipif(
    not os.environ.get("SPACY_BPM_SCORER"), reason="set SPACY_BPM_SCORER to the official scorer.pl"
)
def test_the_official_scorer_gives_what_evaluate_gives(annotate, scores, data_dir):
    path = min((data_dir / "litbank/coref/conll").rglob("*.conll"))
    annotate(f"{path} -o response.conll")
    ours = scores(f"response.conll {path} --singletons")
    # Perl's own modules must load before the old copies that come with the scorer.
    scorer = ["perl", "-MCwd", "-MData::Dumper", os.environ["SPACY_BPM_SCORER"]]
    for measure in ("muc", "bcub", "ceafe"):
        call = [*scorer, measure, path, "response.conll", "none"]
        f1 = re.search(r"Coreference: .*F1: ([\d.]+)%", subprocess.check_output(call, text=True))
        assert 100 * ours[f"coref_{measure}_f"] == pytest.approx(float(f1[1]), abs=0.011)
