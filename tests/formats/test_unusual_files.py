"""Files that are sound but unusual, and CoNLL-U that is put together from several."""

import json

import pytest
import spacy
from field_tools import validate
from sample_files import CONLL, CONLLU, as_text, chains_in, tabbed

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Document, Mention, Report, Turn, read_documents, write_documents

BLANK = spacy.blank("en")
NAMELESS = CONLLU.removeprefix("# newdoc id = a\n")


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        [document] = read_documents(tmp_path / name, report=Report())
        return document

    return read


@pytest.mark.parametrize("gap", ["\t", "  "])
def test_a_word_that_begins_with_a_hash_is_no_comment(read, gap):
    rows = ["Tom NNP -", "likes VBZ -", "#chess NN (1)", "# SYM -", "it PRP (1)"]
    lines = ["#begin document (h)", "# a note", *(row.replace(" ", gap) for row in rows)]
    document = read("h.conll", "\n".join([*lines, "#end document\n"]))
    assert document.words == ["Tom", "likes", "#chess", "#", "it"]
    assert chains_in(document) == [["#chess", "it"]]


@pytest.mark.parametrize(
    ("name", "whole", "rest"),
    [("a.conll", CONLL, "#begin docu"), ("a.conllu", CONLLU, "# sen"), ("a.conllu", CONLLU, "#")],
    ids=["title", "sentence", "hash"],
)
def test_a_file_that_stops_inside_an_opening_comment_is_cut_off(read, name, whole, rest):
    with pytest.raises(BpmError, match="cut off"):
        read(name, whole + rest)
    assert read(name, whole + "# the end").chains


def test_pronouns_are_cut_from_a_verb_that_changes_before_them(read, tmp_path):
    rows = tabbed("""\
# newdoc id = es
# global.Entity = eid-etype-head-other
# sent_id = 1
# text = Démoselo
1-3 Démoselo _ _ _ _ _ _ _ _
1 Demos dar VERB _ _ 0 root _ _
2 se él PRON _ _ 1 iobj _ Entity=(e1-person-1)
3 lo él PRON _ _ 1 obj _ Entity=(e2-object-1)

""")
    document = read("es.conllu", rows)
    assert (document.text, chains_in(document)) == ("Démoselo", [["se"], ["lo"]])
    write_documents([document], tmp_path / "copy.conllu")
    assert (tmp_path / "copy.conllu").read_text("utf-8") == rows


def test_files_that_share_sentence_ids_convert_to_one_valid_file(read, tmp_path):
    documents = [read(f"{name}.conllu", NAMELESS) for name in "xy"]
    write_documents(documents, tmp_path / "both.conllu", report=Report())
    validate(tmp_path / "both.conllu")
    text = (tmp_path / "both.conllu").read_text()
    ids = [line.split(" = ")[1] for line in text.splitlines() if "id = " in line]
    assert ids == ["x", "first", "second", "y", "y-1", "y-2"]
    assert text.count("Gloss=met") == 2


@pytest.mark.parametrize(("names", "marked"), [("x", ""), ("xy", "xy")])
def test_a_response_gains_newdoc_lines_only_to_keep_files_apart(read, names, marked):
    documents = [read(f"{name}.conllu", NAMELESS) for name in names]
    lines = as_text(documents, "conllu", BLANK, Report(), as_read=True).splitlines()
    assert [line for line in lines if "newdoc" in line] == [f"# newdoc id = {n}" for n in marked]
    assert lines.count("# sent_id = first") == len(names)


def test_the_validator_accepts_a_document_with_control_characters(tmp_path):
    document = Document("a\x1b", "Id\x07a hid \ufffd", [[Mention(0, 4)]], [Turn(0, 10, "B\x1bo")])
    write_documents([document] * 2, tmp_path / "a.conllu", base=BLANK)
    validate(tmp_path / "a.conllu")


def test_pieces_of_byte_bpe_become_their_characters(read):
    pieces = ["<s>", "Zo", "Ã«", "Ġsaid", "ĠâĢ", "ľ", "Ġshe", "</s>"]
    record = {"sentences": [pieces], "subtoken_map": [0, 0, 0, 1, 2, 2, 3, 3], "clusters": []}
    assert read("a.jsonl", record).words == ["Zoë", "said", "“", "she"]


@pytest.mark.parametrize(("name", "he"), [("2 5", "14 16"), ("3 6", "16 18")])
def test_brat_offsets_may_count_an_emoji_once_or_twice(read, tmp_path, name, he):
    (tmp_path / "a.txt").write_text("😀 Max fell 😢. He", "utf-8")
    labels = f"T1\tPER {name}\tMax\nT2\tPER {he}\tHe\n*\tCoref T1 T2\n"
    assert chains_in(read("a.ann", labels)) == [["Max", "He"]]


@pytest.mark.parametrize(
    ("relation", "chains"),
    [
        ("Coreference", [["fell", "It"]]),
        ("Non-Coref", [["fell"], ["It"]]),
        ("Bridging_anaphora", [["fell"], ["It"]]),
        ("near-identity", [["fell"], ["It"]]),
    ],
)
def test_which_brat_relations_join_an_event_and_a_mention(read, tmp_path, relation, chains):
    (tmp_path / "a.txt").write_text("Max fell. It hurt.")
    labels = "T1\tFall 4 8\tfell\nT2\tMention 10 12\tIt\nE1\tFall:T1 \n"
    assert chains_in(read("a.ann", f"{labels}R1\t{relation} Arg1:T2 Arg2:E1\n")) == chains
