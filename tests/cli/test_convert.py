import json

import pytest

from spacy_bpm.formats import read_documents

GOOD = "#begin document (good)\n0 Ana (1)\n1 hid -\n2 herself (1)\n#end document\n"
BAD = GOOD.replace("good", "bad").replace("Ana (1)", "Ana (1")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/good.conll").write_text(GOOD)
    (tmp_path / "bad.conll").write_text(BAD)
    (tmp_path / "empty.conll").write_text("\n")


@pytest.fixture
def convert(command):
    return command("convert")


def test_a_folder_becomes_a_parsed_corpus_and_comes_back(convert):
    status, _, messages = convert("in -o out/train.spacy --partial")
    assert (status, messages) == (
        0,
        "Converted 1 document, 1 chain, 2 mentions to out/train.spacy.\n",
    )
    _, printed, _ = convert("out/train.spacy --format jsonl-tokens")
    record = json.loads(printed)
    assert (record["doc_key"], record["partial"]) == ("good", True)
    assert record["sentences"] == [["Ana", "hid", "herself"]]
    assert record["clusters"] == [[[0, 0], [2, 2]]]


def test_a_bad_document_leaves_the_old_output_unless_it_is_skipped(convert, tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    before = sorted(tmp_path.iterdir())
    status, _, messages = convert("in bad.conll -o out.jsonl")
    assert (status, (tmp_path / "out.jsonl").read_text()) == (1, "old")
    assert "bad.conll, line 2: unbalanced bracket" in messages
    assert sorted(tmp_path.iterdir()) == before

    status, _, messages = convert("in bad.conll -o out.jsonl --skip-bad")
    assert (status, [document.id for document in read_documents("out.jsonl")]) == (0, ["good"])
    assert messages.startswith("Skipped: bad.conll, line 2")


def test_parse_gives_conllu_a_tree(convert):
    _, printed, messages = convert("in -f conllu --parse")
    assert "\tAna\tAna\tPROPN\t" in printed
    assert "No dependency tree" not in messages


def test_offsets_without_words(convert, tmp_path):
    (tmp_path / "bare.jsonl").write_text('{"doc_id": "good", "clusters": [[[0, 1], [2, 3]]]}')
    status, printed, messages = convert("bare.jsonl -f jsonl --token-ends exclusive")
    assert (status, json.loads(printed)["text"]) == (0, "[WORD] [WORD] [WORD]")
    assert "--words-from" in messages
    filled = convert("bare.jsonl -f conll --token-ends exclusive --words-from in")
    assert filled == convert("in -f conll")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0 __ (1)\n1 ___ (1)\n", "Skipped 1 document with underscores in place of words: a."),
        ("0 Hello -\n", "The input has no chains"),
        (GOOD, "No dependency tree in 1 document: good."),
        (GOOD + GOOD, "Several documents share an id: good."),
        (GOOD.replace("Ana (1)", "Ana (1)|(1)"), "Left out 1 mention: listed twice"),
    ],
)
def test_what_converts_with_a_message(convert, tmp_path, content, message):
    (tmp_path / "a.conll").write_text(content)
    status, _, messages = convert("a.conll -o out.conllu")
    assert status == 0
    assert message in messages


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in out.spacy", "-o train.spacy"),
        ("in -f spacy", "-o train.spacy"),
        ("nowhere -o out.spacy", "nowhere: no such file"),
        ("in -o out.txt", "Set --format"),
        ("bad.conll -o in", "Cannot write in: Is a directory"),
        ("in -o in/good.conll", "would overwrite an input"),
        ("in -o out.spacy --model en_missing", "spacy download"),
        ("empty.conll -o out.conll", "no document"),
        ("bad.conll -o out.conll --skip-bad", "no document"),
    ],
)
def test_mistakes_give_a_message_and_write_nothing(convert, tmp_path, arguments, message):
    status, _, messages = convert(arguments)
    assert status == 1
    assert message in messages
    assert list(tmp_path.glob("out*")) == []
    assert (tmp_path / "in/good.conll").read_text() == GOOD
