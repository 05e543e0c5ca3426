import json
import shutil
from dataclasses import replace

import pytest
import spacy
from field_tools import assert_valid, validate
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_bpm.documents.format_table import LABELLED_OUTPUTS
from spacy_bpm.errors import BpmError
from spacy_bpm.formats import (
    Document,
    Mention,
    Report,
    Turn,
    from_doc,
    read_documents,
    to_conll,
    to_docs,
    write_documents,
)
from spacy_bpm.formats.document import TokenIndex, TokenMention, from_words, text_order

FORMATS = [name for name in LABELLED_OUTPUTS if name != "brat"]  # Those that are one file.
BLANK = spacy.blank("en")
AWKWARD_WORDS = ["Ana", "Zoë", "#", "_", "-", "(1)", "1", "|", "=", '"', "😀", "{", "a\\s", "*"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round_trips")


def round_trip(documents, folder, format, report=None):
    path = folder / ("labels" if format == "brat" else "corpus")
    shutil.rmtree(folder / "labels", ignore_errors=True)
    write_documents(documents, path, format=format, base=BLANK, report=report or Report())
    return list(read_documents(path, report=report))


def on_tokens(document):
    """What every format keeps."""
    index = TokenIndex(document.tokens)
    chains = sorted([index.exact(start, end) for start, end, _ in c] for c in document.chains)
    return document.name, document.words, chains, index.speakers(document.turns), document.partial


def distinct_spans(document):
    return {mention[:2] for chain in document.chains for mention in chain}


def cross(first, second):
    return first.start < second.start < first.end < second.end


@st.composite
def documents(draw):
    words = [*draw(st.lists(st.sampled_from(AWKWARD_WORDS), max_size=9)), "end"]
    positions = st.integers(0, len(words) - 1)

    def for_each_word(choices, extra=0):
        size = len(words) + extra
        return draw(st.lists(st.sampled_from(choices), min_size=size, max_size=size))

    mentions = st.builds(
        lambda a, b, label: TokenMention(min(a, b), max(a, b) + 1, label),
        positions,
        positions,
        st.sampled_from(["", "person", "work-of (art)"]),
    )
    chains = st.lists(mentions, min_size=1, max_size=4, unique_by=text_order).filter(
        lambda chain: not any(cross(a, b) for a in chain for b in chain)
    )
    all_chains = st.lists(chains, max_size=4).filter(
        lambda drawn: len({m[:2] for chain in drawn for m in chain}) == sum(map(len, drawn))
    )
    document = from_words(
        draw(st.sampled_from(["a", "news/x 1", "12", "(x); y"])),
        words,
        [sorted(chain, key=text_order) for chain in draw(all_chains)],
        gaps=for_each_word([" ", " ", "", "  ", "\r\n", "\u2028\xa0"], extra=1),
        speakers=for_each_word([None, "Raj", "Raj", "Mei"]),
        sentence_starts=sorted({0, *draw(st.lists(positions))}),
    )
    return replace(document, partial=draw(st.booleans()), part=draw(st.sampled_from([None, "002"])))


@pytest.mark.parametrize("format", FORMATS)
@given(st.lists(documents(), min_size=1, max_size=2))
def test_a_round_trip_loses_no_chain(folder, format, originals):
    report = Report()
    copies = round_trip(originals, folder, format, report)
    assert list(map(on_tokens, copies)) == list(map(on_tokens, originals))
    has_types = any(m.label for document in originals for chain in document.chains for m in chain)
    loses_types = has_types and format in ("conll", "jsonl-tokens")
    assert (len(report.messages()), [*report.left_out]) == (
        loses_types,
        ["entity types"] * loses_types,
    )
    if format == "conllu":
        validate(folder / "corpus")
    for copy, original in zip(copies, originals, strict=True):
        if format != "conll":
            assert copy.text == original.text
        if format in ("spacy", "conllu", "jsonl"):
            assert sorted(copy.chains) == sorted(original.chains)
        if format in ("spacy", "jsonl", "jsonl-tokens"):
            assert copy.sentence_starts == original.sentence_starts


@pytest.mark.parametrize("first", LABELLED_OUTPUTS)
@pytest.mark.parametrize("second", LABELLED_OUTPUTS)
@settings(max_examples=8)
@given(
    id=st.text("ab_/ .()1", min_size=1).map(lambda id: " ".join(f"x{id}".split())),
    part=st.sampled_from([None, "0", "000", "001", "12"]),
    suffix=st.sampled_from(["", "_0", "_1"]),
)
def test_ids_parts_and_titles_survive_every_route(folder, first, second, id, part, suffix):
    id += suffix
    title = f"({id}); part {part}" if part else f"({id})"
    key = f"#begin document {title}\n0\tAna\t(1)\n1\thid\t-\n#end document\n"
    (folder / "key.conll").write_text(key)
    [copy] = round_trip(
        round_trip(read_documents(folder / "key.conll"), folder, first), folder, second
    )
    assert (copy.id, copy.part) == (id, part)
    assert to_conll(copy).splitlines()[0] == key.splitlines()[0]


@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl", "jsonl-tokens"])
def test_control_characters_are_never_written(folder, format):
    bad = "a\x1b[2J\x9b\u2028\nb"
    [copy] = round_trip([from_words(bad, [bad, "x"], [], speakers=[bad, bad])], folder, format)
    assert not {"\x1b", "\x9b", "\u2028"} & set((folder / "corpus").read_text("utf-8"))
    assert (len(copy.words), len(copy.turns)) == (2, 1)


def test_conllu_joins_the_sentences_that_a_mention_crosses(folder):
    words = ["He", "met", "Mr.", "Smith", ".", "Smith", "left"]
    chain = [TokenMention(2, 4), TokenMention(5, 6)]
    round_trip([from_words("a", words, [chain], sentence_starts=[0, 3, 5])], folder, "conllu")
    trees = assert_valid(folder / "corpus").trees
    assert [tree.text for tree in trees] == ["He met Mr. Smith .", "Smith left"]


def test_conllu_has_the_parse_and_names_each_head(base, folder):
    doc = base("The old man  lost his keys.\n\nHe swore.")
    doc.spans["coref_clusters_1"] = [doc.char_span(0, 11, "PERSON"), doc.char_span(18, 21)]
    round_trip([from_doc(doc)], folder, "conllu")
    [entity] = assert_valid(folder / "corpus").coref_entities
    heads = [mention.head for mention in entity.mentions]
    assert entity.etype == "person"
    assert [(h.form, h.upos, h.deprel, h.parent.form) for h in heads] == [
        ("man", "NOUN", "nsubj", "lost"),
        ("his", "PRON", "dep:poss", "keys"),
    ]


def test_what_conllu_cannot_hold_is_reported(folder):
    twice = from_words("b", ["Ana"], [[TokenMention(0, 1)], [TokenMention(0, 1)]])
    report = Report()
    [copy] = round_trip([Document("a", " "), twice], folder, "conllu", report)
    assert_valid(folder / "corpus")
    assert (copy.chains, +report.dropped) == ([[Mention(0, 3)]], {"shared": 1})
    assert "Left out 1 document without a word" in report.notes[0]


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "conllu"])
@pytest.mark.parametrize("text", ["", " \n"])
def test_a_blank_document_survives(folder, format, text):
    copies = round_trip([Document("a", text), Document("b", "Hi")], folder, format)
    assert [(copy.id, copy.text.strip()) for copy in copies] == [("a", ""), ("b", "Hi")]


@pytest.mark.parametrize("format", ["spacy", "conll", "conllu", "jsonl-tokens"])
def test_a_mention_off_a_token_boundary_is_counted(folder, format):
    chain = [Mention(0, 4), Mention(14, 17), Mention(19, 22)]
    report = Report()
    [copy] = round_trip(
        [Document("a", "Anna waved to Annie. She", [chain])], folder, format, report
    )
    assert [[copy.text[start:end] for start, end, _ in c] for c in copy.chains] == [["Anna"]]
    assert report.messages()[0] == (
        "Left out 2 mentions: off a token boundary. See a, character 14; a, character 19."
    )


@pytest.mark.parametrize("format", ["conll", "conllu"])
def test_mentions_that_brackets_cannot_express_are_counted(folder, format):
    document = from_words("a", list("abcde"), [[TokenMention(0, 3), TokenMention(1, 5)]])
    report = Report()
    [copy] = round_trip([document], folder, format, report)
    assert (copy.chains, +report.dropped) == ([[Mention(0, 5)]], {"crossing": 1})


def test_parts_get_keys_of_their_own_in_token_jsonl(folder):
    parts = [replace(from_words("a", ["Hi"], []), part=part) for part in ("000", "001")]
    assert [copy.id for copy in round_trip(parts, folder, "jsonl-tokens")] == ["a", "a"]
    lines = (folder / "corpus").read_text().splitlines()
    assert [json.loads(line)["doc_key"] for line in lines] == ["a_0", "a_1"]


def test_the_conll_layout():
    chains = [[TokenMention(0, 2)], [TokenMention(0, 1)]]
    document = from_words("a b", ["her", "keys"], chains, speakers=["Ana Paz", None])
    assert to_conll(document) == (
        "#begin document (a b); part 000\n"
        "a_b\t0\t0\ther\t-\t*\t-\t-\t-\tAna_Paz\t*\t(1|(2)\n"
        "a_b\t0\t1\tkeys\t-\t*\t-\t-\t-\t-\t*\t1)\n"
        "\n#end document\n"
    )


def test_a_spacy_corpus_has_gold_tokens_and_a_predicted_parse(base, tmp_path):
    words = ["Mary-Jane", "lost", "her", "keys", ".", "She", "found", "them", "."]
    chain = [TokenMention(0, 1, "person"), TokenMention(5, 6, "person")]
    document = from_words("keys", words, [chain], speakers=["Raj"] * 9, sentence_starts=[0, 2])
    write_documents([replace(document, partial=True)], tmp_path / "a.spacy", base=base)
    [doc] = DocBin().from_disk(tmp_path / "a.spacy").get_docs(BLANK.vocab)
    assert [token.text for token in doc] == words
    assert [sentence.start for sentence in doc.sents] == [0, 5]
    assert (doc[2].tag_, doc[2].dep_) == ("PRP$", "poss")
    assert {key: [(s.start, s.end, s.label_) for s in doc.spans[key]] for key in doc.spans} == {
        "coref_clusters_1": chain,
        "speakers": [(0, 9, "Raj")],
        "coref_partial": [(0, 9, "")],
    }


def test_a_long_document_keeps_its_text_and_chains_across_pieces():
    words = ["Ana", "waved", "again", "."] * 4000
    document = from_words("book", words, [[TokenMention(i, i + 1) for i in range(0, 16000, 4)]])
    for tokens in (document.tokens, None):
        [doc] = to_docs([replace(document, tokens=tokens)], BLANK)
        assert replace(from_doc(doc), sentence_starts=[]) == document


def test_a_doc_labelled_by_other_means():
    doc = BLANK("Ana hid  herself")
    doc.spans["own_10"], doc.spans["own_2"] = [doc[2:4]], [doc[0:1]]
    doc.spans["speakers"] = [doc.char_span(0, 7, "Raj")]
    document = from_doc(doc, "x", spans_prefix="own")
    assert (document.id, document.words) == ("x", ["Ana", "hid", "herself"])
    assert document.chains == [[Mention(0, 3)], [Mention(9, 16)]]
    assert document.turns == [Turn(0, 7, "Raj")]


def test_a_newer_layout_is_refused():
    [doc] = to_docs([Document("a", "Hi")], BLANK)
    doc.user_data["bpm_document"]["layout"] += 1
    with pytest.raises(BpmError, match="Upgrade"):
        from_doc(doc)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "n_documents", "n_masked"),
    [
        ("gum/coref/ontogum/conll", 237, 18),
        ("gum/coref/ontogum/conllu", 237, 18),
        ("gum/dep", 237, 18),
        ("litbank/coref/conll", 90, 0),
        ("scorer-cases", 80, 0),
    ],
)
def test_the_public_corpora_are_read_and_make_round_trips(
    data_dir, folder, name, n_documents, n_masked
):
    report = Report()
    corpus = list(read_documents(data_dir / name, report=report))
    assert (len(corpus), len(report.masked)) == (n_documents, n_masked)
    sample = corpus[::25]
    for format in FORMATS:
        report = Report()
        copies = round_trip(sample, folder, format, report)
        if format == "conllu":
            validate(folder / "corpus")
        if report.dropped["shared"]:  # A few spans are in two chains, which CorefUD forbids.
            assert list(map(distinct_spans, copies)) == list(map(distinct_spans, sample))
        else:
            assert list(map(on_tokens, copies)) == list(map(on_tokens, sample))
