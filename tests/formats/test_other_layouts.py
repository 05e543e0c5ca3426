"""brat, Democrat, multi-word tokens, split antecedents, other systems' files and cut-off files."""

import json

import pytest
import spacy
from sample_files import (
    ANN,
    CHAINS,
    CONLL,
    CONLLU,
    FILES,
    FLAT,
    RECORDS,
    TEXT,
    chains_in,
    texts,
    write_samples,
)

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Document, Mention, Report, read_documents, write_documents


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    write_samples(tmp_path)
    (tmp_path / "a.bpm").unlink()

    def read(name, content=None, **options):
        if content is not None:
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_bytes(text.encode())
        [document] = read_documents(tmp_path / name, report=report, **options)
        return document

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_sample_has_the_same_chains(read, report, name):
    document = read(name)
    assert chains_in(document) == CHAINS
    assert document.words in ([], FLAT)
    assert report.notes == []


@pytest.mark.parametrize("name", ["a.conll", "e2e.jsonl", "pieces.jsonl", "wl-coref.jsonl"])
def test_the_part_and_the_sentences(read, name):
    document = read(name)
    assert (document.id[-1], document.part, document.sentence_starts) == ("a", "002", [0, 22])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"doc_key": "talk/radio_07_0"}, ("talk/radio_07", "000")),
        ({"doc_key": "wsj_0001"}, ("wsj_0001", None)),
        ({"doc_key": "a_0", "part": 0}, ("a", "000")),
        ({"id": "dev_1"}, ("dev_1", None)),
        # As release 0.1.0 wrote them.
        ({"doc_key": "a_0", "part": "000", "bpm_version": 1}, ("a_0", "000")),
        ({"doc_key": "a_1", "part": "001", "bpm_version": 1}, ("a", "001")),
        ({"doc_key": "a_1", "bpm_version": 1}, ("a_1", None)),
    ],
)
def test_the_part_in_a_key(read, fields, expected):
    document = read("b.jsonl", {"tokens": ["Hi"], "clusters": []} | fields)
    assert (document.id, document.part) == expected


def test_a_systems_output_is_preferred_to_the_gold_chains_beside_it(read):
    record = RECORDS["wl-coref"] | {"clusters": [[[1, 1], [7, 7]]]}
    assert chains_in(read("b.jsonl", record, predicted=True)) == CHAINS
    assert chains_in(read("b.jsonl", record)) == [["met", "thanked"]]


def test_sentencepiece_marks_are_removed(read):
    record = {"sentences": [["▁Or", "la", "▁hid", "</s>"]], "subtoken_map": [0, 0, 1, 1]}
    document = read("b.jsonl", record | {"clusters": [[[0, 1]]]})
    assert (document.text, chains_in(document)) == ("Orla hid", [["Orla"]])


def test_a_turns_own_text_wins_over_its_seconds(read):
    turns = [{"speaker": "Tom", "text": "They thanked her.", "start": 3, "end": 5}]
    assert read("b.jsonl", {"text": TEXT, "chains": [], "turns": turns}).turns == [(21, 38, "Tom")]


@pytest.mark.parametrize("name", ["a.conllu", "democrat.conll"])
def test_a_contraction_is_one_token_of_two_words(read, name):
    document = read(name)
    assert [word.form for word in document.syntax if word[:2] == (12, 15)] == ["de", "el"]
    assert "Raj del Rio" in document.text


def test_a_verb_with_clitics_is_cut_as_it_is_written(read):
    forms = [("1-3", "quitárselas"), ("1", "quitar"), ("2", "se"), ("3", "las")]
    document = read("b.conllu", "".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in forms))
    assert (document.text, document.words) == ("quitárselas", ["quitár", "se", "las"])


def test_named_entities_are_not_taken_for_speakers(read):
    assert read("b.conll", CONLL.replace("Mei", "(PER*)")).turns == []


@pytest.mark.parametrize("name", ["a.conllu", "a.ann", "characters.jsonl"])
@pytest.mark.parametrize("format", ["spacy", "conllu", "jsonl", "jsonl-tokens", "brat"])
def test_split_antecedents_survive(read, report, tmp_path, name, format):
    original = read(name)
    path = tmp_path / "copy"
    write_documents([original], path, format=format, base=spacy.blank("en"), report=report)
    copy = read("copy")
    [plural] = copy.plurals
    assert texts(copy, [plural, *plural.members]) == ["They", "Ana", "Raj del Rio"]
    if format not in ("conllu", "brat"):
        assert copy.plurals == original.plurals


def test_brat_links_pass_through_a_discontinuous_mention(read, report):
    extra = (
        "T5\tMarkable 4 7;12 15\tmet del\nT6\tMarkable 16 20;21 25\tRio. They\n"
        "*\tEquiv T5 T2\nR4\tCoref Arg1:T6 Arg2:T5\nR5\tBridging Arg1:T1 Arg2:T2\n"
        "#1\tAnnotatorNotes T1\tsure?\nA1\tDefinite T1\n"
    )
    document = read("a.ann", ANN + extra)
    assert chains_in(document)[1] == ["Raj del Rio", "Rio.\nThey"]
    assert [mention.label for mention in document.chains[1]] == ["Person", ""]
    assert report.messages() == [
        "Left out 1 mention: discontinuous. See a, character 4.",
        "Left out 1 relation of a type other than Coref and Split_antecedent: Bridging. "
        "See a, character 0.",
    ]


def test_a_brat_quotation_may_run_over_a_line_break(read):
    assert ["Rio.\nThey"] in chains_in(read("a.ann", "T7\tMarkable 16 25\tRio.\nThey\n" + ANN))


@pytest.mark.parametrize("text", [TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT])
def test_a_brat_text_that_was_saved_again_on_windows(read, text):
    assert chains_in(read("a.txt", text)) == CHAINS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Dear " + TEXT, "line 1: the offsets 0 3 cover 'Dea', not 'Ana'"),
        ("a.txt", TEXT[:30], "line 4: .* outside the text"),
        ("a.ann", ANN + "R4\tCoref Arg1:T9 Arg2:T1\n", "line 8: the link names T9"),
        ("a.ann", ANN + "T1\tMarkable 4 7\tmet\n", "line 8: T1 is used twice"),
        ("a.ann", ANN + "R4\tCoref Ar", "line 8: .* not a brat line"),
        ("b.ann", ANN, "Put b.txt beside it"),
        ("a.bpm", "{", "a.bpm is damaged"),
        ("b.conll", CONLL[:-14], "cut off.* The document is talk/a"),
        ("b.conll", CONLL[:-14] + CONLL, "cut off.* The document is talk/a"),
        ("b.conll", "0 Ana (1)\n1 hid -\n2 herself (1)\n3 aw", "line 4: .* cut off"),
        ("b.conllu", CONLLU[: CONLLU.index("4\t.")], "cut off.* The document is a"),
        ("b.conllu", CONLLU[: CONLLU.index("1\tThey")], "cut off.* The document is a"),
        ("b.conllu", CONLLU[: CONLLU.index("7\t.")], "cut off.* The document is a"),
        ("b.jsonl", FILES["e2e.jsonl"][:-9], "not valid JSON.* The document is a_2"),
        ("b.jsonl", {"clusters": [[[0, 0], [4999998, 4999998]]]}, "100,000 tokens"),
        ("b.jsonl", RECORDS["pieces"] | {"subtoken_map": [0]}, "each of 19 word pieces"),
        ("b.jsonl", {"sentences": [["[CLS]", "Hi"]], "clusters": []}, 'Add the "subtoken_map"'),
        ("b.jsonl", RECORDS["preco"] | {"mention_clusters": [[[0, 5, 8]]]}, "none of the 3"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_damaged_files(read, name, content, message):
    with pytest.raises(BpmError, match=message):
        read(name, content)


def test_brat_files_have_safe_names_and_never_replace_others(tmp_path):
    chain = [Mention(0, 7, "a b"), Mention(8, 10)]
    documents = [Document(id, "Ana\nPaz me\x1b", [chain]) for id in ("../a", "A", "a")]
    write_documents(documents, tmp_path / "out", format="brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out/A.ann").read_text() == (
        "T1\ta_b 0 3;4 7\tAna Paz\nT2\tMention 8 10\tme\nR1\tCoref Arg1:T2 Arg2:T1\t\n"
    )
    assert sorted(d.id for d in read_documents(tmp_path / "out")) == ["../a", "A", "a"]
    with pytest.raises(BpmError, match="may hold corrected files"):
        write_documents(documents, tmp_path / "out", format="brat")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "n_documents", "n_mentions", "n_plurals", "phrase"),
    [
        ("narc", 357, 77047, 138, "Lam og piggvar"),
        ("democrat", 46, 7032, 0, "la famille des équidés"),
        ("ancora", 131, 6381, 40, "Los jugadores del Espanyol"),
        ("gerdracor", 5, 6251, 0, "DER PRINZ"),
    ],
)
def test_corpora_in_other_languages(data_dir, name, n_documents, n_mentions, n_plurals, phrase):
    corpus = list(read_documents(data_dir / name, report=Report()))
    assert len(corpus) == n_documents
    assert sum(len(chain) for document in corpus for chain in document.chains) == n_mentions
    assert sum(len(document.plurals) for document in corpus) == n_plurals
    assert phrase in corpus[0].text
