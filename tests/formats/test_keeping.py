"""What the user brought stays theirs, and what an output cannot hold is reported with its place."""

import json
import os
import zlib
from pathlib import Path

import pytest
import spacy
from annotating import CHAINS, TEXT, TURNS, chains_of, lines, save
from field_tools import assert_valid
from sample_files import CONLL, CONLLU, RECORDS
from spacy.tokens import Doc, DocBin, Span

from spacy_bpm.formats import Report, read_documents

SAMPLES = sorted((Path(__file__).parent.parent / "documents" / "samples").iterdir())
OUTPUTS = {
    "jsonl": "o.jsonl",
    "jsonl-tokens": "o.jsonlines",
    "spacy": "o.spacy",
    "conll": "o.conll",
    "conllu": "o.conllu",
    "brat": "labels",
}
HAT = {"text": "Tom lost his hat.", "chains": [[[0, 3], [9, 12]]]}
HINTS = {"pronouns": {"he": ["Okafor"], "she": ["Lindqvist"]}}
OWN = {"meta": {"é": ["a  b|c", 1.5, None]}, "tokens": ["tom"], "bpm_hints": HINTS}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, nlp, base):
    monkeypatch.chdir(tmp_path)
    for command in ("annotate", "evaluate"):
        monkeypatch.setattr(f"spacy_bpm.cli.{command}.load_pipeline", lambda *_, **__: nlp)
    monkeypatch.setattr(spacy, "load", lambda _: base)
    return tmp_path


@pytest.fixture
def run(command):
    """Runs a command that must succeed, and returns its messages."""

    def call(line):
        name, _, arguments = line.partition(" ")
        status, _, messages = command(name)(arguments)
        assert status == 0, messages
        return messages

    return call


def records(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    "own",
    [
        {"tokens": ["tom", "lost", "hat"], "doc_key": "a"},
        {"words": ["hat"], "clusters": []},
        {"tokens": [101, 7], "doc_key": "a", "resolved": True, "edits": 3, "plurals": []},
        {"sentences": ["Tom lost his hat."], "clusters": 4},
    ],
)
def test_annotate_keeps_a_text_and_the_keys_beside_it(run, own):
    record = {"text": HAT["text"]} | own
    save("in.jsonl", lines(record))
    run("annotate in.jsonl -o out.jsonl")
    [written] = records("out.jsonl")
    assert chains_of(written) == [["Tom", "his"]]
    assert {key: written[key] for key in record} == record


@pytest.mark.parametrize(
    "own",
    [
        {"chains": ["Tesco"]},
        {"chains": [["a", "b"]]},
        {"resolved": False},
        {"resolved": "yes", "edits": []},
        {"edits": [{"by": "Ana"}]},
        {"plurals": ["cats"], "text": "Anna met Tom at noon. They had lunch."},
    ],
)
def test_annotate_refuses_a_record_whose_own_key_it_needs(command, own):
    save("in.jsonl", lines({"text": TEXT} | own, {"text": TEXT}))
    status, printed, messages = command("annotate")("in.jsonl -f jsonl --with-resolved")
    assert (status, chains_of(json.loads(printed))) == (3, CHAINS)
    assert f'line 1: The record has its own field "{next(iter(own))}"' in messages


def test_annotate_sets_labels_aside_and_replaces_its_own_results(run):
    save("in.jsonl", lines(HAT, {"text": "Hi"}))
    run("annotate in.jsonl -o once.jsonl --with-resolved")
    run("annotate once.jsonl -o twice.jsonl --with-resolved")
    assert records("once.jsonl")[0]["given_chains"] == HAT["chains"]
    assert records("twice.jsonl") == records("once.jsonl")


def test_convert_keeps_every_key_of_json_lines(run):
    mentions = [{"start": 0, "end": 3, "text": "Tom", "by": "Ana"}]
    chains = [{"id": "Q1", "kind": "person", "mentions": mentions}]
    turns = [{"speaker": "Raj", "text": HAT["text"], "start": 1.5, "end": 3}]
    record = HAT | OWN | {"id": 7, "part": "intro", "clusters": 3, "chains": chains, "turns": turns}
    save("in.jsonl", lines(record))
    assert run("convert in.jsonl -o out.jsonl").startswith("Converted")
    assert records("out.jsonl") == [record | {"bpm_version": 1}]
    messages = run("convert in.jsonl -o out.jsonlines -f jsonl-tokens")
    assert 'the "kind" of chains; the "by" of mentions. See 7.' in messages
    assert 'yours is now "given_clusters". See 7.' in messages
    assert records("out.jsonlines")[0]["given_clusters"] == 3


@pytest.mark.parametrize("format", OUTPUTS)
@pytest.mark.parametrize("name", ["annotate", "convert"])
def test_fields_come_back_from_every_format_or_are_reported(run, name, format):
    save("in.jsonl", lines(HAT | OWN | {"id": "hat"}))
    messages = run(f"{name} in.jsonl -f {format} -o {OUTPUTS[format]}")
    run(f"convert {OUTPUTS[format]} -o back.jsonl")
    [back] = records("back.jsonl")
    kept = {"bpm_hints": HINTS} if format == "conll" else OWN
    assert {key: back[key] for key in OWN if key in back} == kept
    assert back["text"] == HAT["text"]
    assert ('the field "meta"; the field "tokens". See hat.' in messages) == (format == "conll")


@pytest.fixture
def brought():
    words = ["Tom", " ", "lost", "his", "hat"]
    doc = Doc(spacy.blank("en").vocab, words, [False, False, True, True, False], tags=["Z"] * 5)
    doc.ents = [Span(doc, 4, 5, "CLOTHES", kb_id="Q80151")]
    doc.cats, doc.user_data["batch"] = {"SAD": 1.0}, 7
    doc.user_data["._.", "colour", 13, None] = "red"
    doc.spans["things"] = [Span(doc, 3, 5, "THING", span_id="first")]
    doc.spans["things"].attrs["by"] = "Ana"
    doc.spans["coref_clusters_1"] = [doc[0:1], doc[4:5]]
    doc.spans["coref_clusters_2024"] = [doc[2:3]]
    DocBin(store_user_data=True, docs=[doc]).to_disk("in.spacy")
    return doc


def stored(name):
    [doc] = DocBin().from_disk(name).get_docs(spacy.blank("en").vocab)
    return doc


@pytest.mark.parametrize("name", ["annotate", "convert"])
def test_a_doc_keeps_all_that_it_had_and_gains_a_parse(run, brought, name):
    assert "Not in the output" not in run(f"{name} in.spacy -o out.spacy")
    doc = stored("out.spacy")
    assert [(t.text_with_ws, t.tag_) for t in doc] == [(t.text_with_ws, "Z") for t in brought]
    assert [(e.text, e.label_, e.kb_id_) for e in doc.ents] == [("hat", "CLOTHES", "Q80151")]
    assert doc.cats == brought.cats and doc.user_data.items() >= brought.user_data.items()
    [thing] = things = doc.spans["things"]
    assert (thing.text, thing.id_, things.attrs) == ("his hat", "first", {"by": "Ana"})
    gold = "given_coref_clusters_1" if name == "annotate" else "coref_clusters_1"
    assert [span.text for span in doc.spans[gold]] == ["Tom", "hat"]
    assert [span.text for span in doc.spans["coref_clusters_2024"]] == ["lost"]
    assert doc[3].dep_ == "poss"


def test_parse_replaces_a_docs_own_annotation(run, brought):
    run("convert in.spacy -o out.spacy --parse")
    assert (stored("out.spacy")[3].tag_, stored("out.spacy").cats) == ("PRP$", brought.cats)


def test_convert_keeps_the_confidences_of_a_docbin(run):
    save("a.txt", TEXT)
    run("annotate a.txt -o once.spacy")
    run("convert once.spacy -o twice.spacy")
    assert stored("twice.spacy")[4]._.bpm_confidence == stored("once.spacy")[4]._.bpm_confidence > 0


@pytest.mark.parametrize("name", ["annotate", "convert"])
def test_what_only_a_doc_can_hold_is_reported(run, brought, name):
    expected = "Not in the output: doc.cats; doc.ents; span groups; user data; tags and trees."
    assert f"{expected} See in.\n" in run(f"{name} in.spacy -o out.jsonl")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.conll", CONLL), ("a.conllu", CONLLU.replace("Gloss=met", "Bridge=e1<e2|Gloss=met"))],
)
def test_a_corpus_converted_to_its_own_format_loses_nothing(run, name, content):
    save(name, content)
    assert run(f"convert {name} -o copy-{name}").startswith("Converted")
    assert Path(f"copy-{name}").read_text() == content


def test_entities_whose_ids_are_taken_are_written_anew_and_their_zeros_reported(run):
    save("a.conllu", CONLLU)
    save("b.conllu", CONLLU.replace("id = a", "id = b"))
    assert "Left out 1 mention: zero (no words). See b, character 33.\n" in run(
        "convert a.conllu b.conllu -o both.conllu"
    )
    assert len(assert_valid(Path("both.conllu")).coref_entities) == 6


@pytest.mark.parametrize(
    ("name", "content", "output", "message"),
    [
        ("a.conll", CONLL, "o.jsonl", "CoNLL's other columns. See talk/a_2."),
        ("a.conllu", CONLLU, "o.jsonl", "tags and trees; comments and MISC attributes. See a."),
        ("a.conllu", CONLLU, "o.conll", "split antecedents. See a, character 21."),
        ("a.jsonl", lines(RECORDS["characters"]), "o.conll", "entity types. See a_2."),
        ("a.jsonl", lines(HAT | {"text": "Tom lost his \a"}), "o.conll", "See a, character 13."),
        ("a.jsonl", lines(HAT | {"n": 10**30}), "o.spacy", 'the field "n". See a.'),
        ("a.ann", "T1\tMention 0 3\tTom\nA1\tSad T1\n", "o.jsonl", "attributes and notes. See a."),
        ("a.ann", "T1\tX 4 8;13 16\tlost hat\n", "o.jsonl", "discontinuous. See a, character 4."),
        (
            "a.jsonl",
            lines(HAT | {"chains": [[[0, 8], [4, 12]]]}),
            "o.conll",
            "cannot express. See a, character 4.",
        ),
    ],
    ids=lambda value: value[-24:],
)
def test_every_loss_is_reported_with_its_place(run, name, content, output, message):
    save("a.txt", HAT["text"])
    save(name, content)
    assert message in run(f"convert {name} -o {output}")


def test_a_file_in_an_output_folder_changes_only_if_the_user_says_so(run, command):
    save("in/a.md", TEXT)
    for format in ("resolved", "spacy") * 2:  # A second run has nothing to change.
        run(f"annotate in -o out/ -f {format}")
    run("annotate in -o out/ -f resolved --style bracket --overwrite")
    assert sorted(os.listdir("out")) == ["a.md", "a.spacy"]
    assert "she \\[Anna" in Path("out/a.md").read_text()
    save("out/a.md", "Corrected.")
    save("in/a.conll", CONLL)
    for arguments in ("in -o out -f resolved", "in/a.md -o in -f conll"):
        status, _, messages = command("annotate")(arguments)
        assert status == 1 and "Add --overwrite" in messages
    assert (Path("out/a.md").read_text(), Path("in/a.conll").read_text()) == ("Corrected.", CONLL)
    assert "an input" in command("annotate")("in -o in -f resolved --overwrite")[2]
    run("annotate in/a.md -o out/a.md")


@pytest.mark.parametrize("format", [*OUTPUTS, "chains", "html", "entities"])
def test_no_output_names_the_folders_above_the_work(run, folder, monkeypatch, format):
    save("private/in/a.md", TEXT)
    save("private/b.jsonl", lines(HAT))
    save("work/c.txt", TEXT)
    monkeypatch.chdir("work")
    run(f"annotate {folder}/private/in {folder}/private/b.jsonl {folder}/work -f {format} -o ../o")
    files = list((folder / "o").iterdir()) if format == "brat" else [folder / "o"]
    data = b"".join(file.name.encode() + file.read_bytes() for file in files)
    data = zlib.decompress(files[0].read_bytes()) if format == "spacy" else data
    assert b"Anna" in data and b"private" not in data and folder.name.encode() not in data


UNTIDY = (
    "“I’m late,” Maria  Okafor told her well-\nknown brother.\r\n\r\nHe didn’t mind. She ran.\n"
)
NOTES = (
    "# Helen Marsh\n\nShe runs `make  all` and it stops\n\n## The yard\n\nIt's hers, as **Tom**'s"
    " `cfg`s say.\n\n- His van\n- It rusts (see https://example.org/it)\n"
)


@pytest.fixture
def inputs(folder):
    for path in SAMPLES:
        save(f"in/{path.name}", path.read_bytes())
    save("in/untidy.txt", UNTIDY)
    save("in/headings.md", NOTES)
    talk = [*TURNS, {"text": "I told you so"}, {"speaker": "Mei Lin", "text": "I saw you"}]
    hinted = {"text": "Okafor met Lindqvist. He smiled.", "bpm_hints": HINTS}
    save("in/records.jsonl", lines({"turns": talk}, hinted, *[{"text": TEXT}] * 9))
    save("key.conllu", CONLLU)
    return "in key.conllu"


def score(run, arguments):
    run(f"evaluate {arguments} -o scores.json")
    scores = json.loads(Path("scores.json").read_text())
    return scores["coref_conll_f"], scores["documents"]


@pytest.mark.parametrize("format", OUTPUTS)
def test_labels_that_we_wrote_score_100(run, inputs, format):
    run(f"annotate {inputs} -f {format} -o {OUTPUTS[format]}")
    perfect = (pytest.approx(1), len(SAMPLES) + 14)
    assert score(run, f"en_core_web_sm {OUTPUTS[format]}") == perfect
    if format == "spacy":
        assert score(run, "en_core_web_sm o.spacy --reuse-parse") == perfect
    # So they do after a conversion, and the two files agree.
    other = {"jsonl": "conll", "spacy": "conllu", "conll": "jsonl"}.get(format, "spacy")
    run(f"convert {OUTPUTS[format]} -f {other} -o copy")
    if other != "conll":  # That keeps a corpus's spaces only when `annotate` writes it.
        assert score(run, "en_core_web_sm copy") == perfect
    if format == "brat":
        assert score(run, "en_core_web_sm copy --reuse-parse") == perfect
    assert score(run, f"copy {OUTPUTS[format]}") == perfect


def test_a_file_with_markup_is_scored_against_one_without(run, inputs):
    run("annotate in -o o.jsonl")
    run("annotate in -f brat -o labels")
    assert score(run, "o.jsonl labels") == score(run, "labels o.jsonl") == (1, len(SAMPLES) + 13)


def test_annotating_our_own_output_reads_its_markup_again(run):
    save("a.md", NOTES)
    run("annotate a.md -o once.jsonl --with-resolved")
    run("annotate once.jsonl -o twice.jsonl --with-resolved")
    assert records("twice.jsonl")[0].items() >= records("once.jsonl")[0].items()


@pytest.mark.parametrize("note", [3, {"format": "pdf"}, {"code": [[2, 1]]}, {"turns": [[0, 1]]}])
def test_a_damaged_reading_gets_a_message(command, note):
    save("a.jsonl", lines(HAT | {"bpm_reading": note}))
    assert next(read_documents("a.jsonl", report=Report())).fields == {"bpm_reading": note}
    for name, arguments in (("annotate", "a.jsonl"), ("evaluate", "en_core_web_sm a.jsonl")):
        status, _, messages = command(name)(arguments)
        assert status == 1 and '"bpm_reading" of a' in messages


def test_the_other_keys_of_plurals_are_kept_or_reported(run):
    ana, raj = {"start": 0, "end": 3, "text": "Ana"}, {"start": 8, "end": 11, "text": "Raj"}
    plurals = [
        {"start": start, "end": start + 4, "text": "They", "by": by}
        | {"members": [ana | {"label": by}, raj]}
        for start, by in ((13, "first"), (23, "second"))
    ]
    save(
        "a.jsonl",
        lines({"text": "Ana met Raj. They ate. They left.", "chains": [], "plurals": plurals}),
    )
    for output in ("o.jsonl", "o.jsonlines"):
        assert "Not in the output" not in run(f"convert a.jsonl -o {output}")
        assert records(output)[0]["plurals"] == plurals
    assert 'the "by" of plurals; the "label" of members' in run("convert a.jsonl -o o.spacy")


def test_the_other_keys_of_mentions_in_tokens_are_reported(run):
    chain = [{"start": 0, "end": 0, "wiki": "Q1"}, [2, 2]]
    save("a.jsonl", lines({"tokens": ["Tom", "hurt", "himself"], "clusters": [chain]}))
    assert 'the "wiki" of mentions' in run("convert a.jsonl -o o.jsonl")


def test_annotate_names_a_field_that_a_spacy_file_cannot_hold(command):
    save("a.jsonl", lines({"text": TEXT, "hash": 2**70}))
    status, _, messages = command("annotate")("a.jsonl -o o.spacy")
    assert status == 1 and 'line 1: The field "hash" has a number past 64 bits' in messages
