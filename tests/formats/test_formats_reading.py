import json

import pytest

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Report, fill_words, read_documents

WORDS = ["Ana", "lost", "her", "keys", ".", "I", "have", "them", "."]
CELLS = ["(1)", "-", "(2|(1)", "2)", "-", "-", "-", "(2)", "-"]
NUMBERS = [0, 1, 2, 3, 4, 0, 1, 2, 3]
SPEAKERS = ["Raj"] * 5 + ["Mei"] * 4
CHAINS = [["Ana", "her"], ["her keys", "them"]]
TEXT = "Ana lost her keys. I have them."


def conll(row, header="#begin document (keys); part 000", cells=CELLS):
    columns = zip(NUMBERS, WORDS, SPEAKERS, cells, strict=True)
    rows = [row.format(n=n, word=word, who=who, cell=cell) for n, word, who, cell in columns]
    return "\n".join([header, *rows[:5], "", *rows[5:], "", "#end document\n"])


def conllu(*rows):
    def expand(row):
        if not row[:1].isdigit():
            return row
        id, form, misc = row.split()
        return "\t".join([id, form, *"_______", misc])

    return "\n".join(map(expand, rows)) + "\n\n"


FULL_ROW = "keys\t0\t{n}\t{word}\tXX\t*\t-\t-\t-\t{who}\t*\t(ARG0*)\t{cell}"
CONLL = conll(FULL_ROW)
CONLLU = conllu(
    "# newdoc id = keys",
    "# global.Entity = eid-etype-head",
    "# speaker = Raj",
    "1 Ana Entity=(e1-person-1)",
    "2 lost _",
    "3 her Entity=(e2-object-2(e1-person-1)",
    "4 keys Entity=e2)|SpaceAfter=No",
    "5 . _",
    "",
    "# speaker = Mei",
    "1 I _",
    "2 have _",
    "3 them SpaceAfter=No|Entity=(e2-object-1)",
    "4 . _",
)
INCLUSIVE = [[[0, 0], [2, 2]], [[2, 3], [7, 7]]]
EXCLUSIVE = [[[0, 1], [2, 3]], [[2, 4], [7, 8]]]
CHARACTERS = [[[0, 3], [9, 12]], [[9, 17], [26, 30]]]
E2E = {
    "doc_key": "keys",
    "sentences": [WORDS[:5], WORDS[5:]],
    "speakers": [SPEAKERS[:5], SPEAKERS[5:]],
    "clusters": INCLUSIVE,
}


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    def read(content, name="data.txt", **options):
        if isinstance(content, dict):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_documents(tmp_path / name, report=report, **options))

    return read


def chain_texts(document):
    return [[document.text[start:end] for start, end, _ in chain] for chain in document.chains]


def turn_texts(document):
    return [(speaker, document.text[start:end]) for start, end, speaker in document.turns]


@pytest.mark.parametrize("content", [CONLL, CONLLU, json.dumps(E2E) + "\n"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\t", "    "),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: "\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n").rstrip(),
    ],
)
def test_each_format_is_detected_and_read_however_it_was_saved(read, report, content, save):
    [document] = read(save(content))
    assert (document.id, document.words, chain_texts(document)) == ("keys", WORDS, CHAINS)
    assert [turn.speaker for turn in document.turns] == ["Raj", "Mei"]
    assert document.sentence_starts == [0, document.text.index("I")]
    assert report.messages() == []


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("blank", ["-", "_", ""])
@pytest.mark.parametrize(
    "row",
    [
        "{word}\t{cell}",
        "{n}\t{word}\t{cell}",
        "keys\t0\t{n}\t{word}\t{cell}",
        "keys\t0\t{n}\t{word}" + "\t_" * 8 + "\t{cell}",
    ],
)
def test_short_conll_layouts(read, row, blank, separator):
    cells = [blank if cell == "-" else cell.replace("|", "") for cell in CELLS]
    [document] = read(conll(row, "# begin document ", cells).replace("\t", separator))
    assert (document.id, document.words, chain_texts(document)) == ("data", WORDS, CHAINS)
    assert document.turns == []


def test_conll_words_that_look_like_something_else(read):
    [document] = read("0\t#\t_\n1\tNew York\t(1)\n2\t1)\t_\n3\t7\t(1)\n4\t-\t_\n", "a.conll")
    assert document.words == ["#", "New York", "1)", "7", "-"]
    assert chain_texts(document) == [["New York", "7"]]


def test_conll_parts_are_documents_of_their_own(read):
    second = conll(FULL_ROW.replace("\t0\t", "\t1\t"), "#begin document (keys); part 001")
    headless = "".join(line for line in (CONLL + second).splitlines(True) if line[0] != "#")
    for content in (CONLL + second, headless):
        documents = read(content)
        assert [document.name for document in documents] == ["keys", "keys_1"]
        assert [chain_texts(document) for document in documents] == [CHAINS, CHAINS]


def test_conllu_keeps_spaces_and_entity_types(read):
    [document] = read(CONLLU)
    assert document.text == TEXT
    assert [chain[0].label for chain in document.chains] == ["person", "object"]
    assert turn_texts(document) == [("Raj", "Ana lost her keys."), ("Mei", "I have them.")]


def test_conllu_multiword_tokens_empty_nodes_and_discontinuous_mentions(read, report):
    content = conllu(
        "1-2 Ana's SpaceAfter=No",
        "1 Ana Entity=(e1-person(e2[1/2]-object)",
        "2 's Entity=e1)",
        "3 : _",
        "3.1 she Entity=(e1-person)",
        "4-5 du _",
        "4 de Entity=(e2[2/2]-object)",
        "5 le _",
        "5.1 the Entity=(e1-person",
        "6 chef Entity=e1)",
    )
    [document] = read(content)
    assert (document.text, chain_texts(document)) == ("Ana's: du chef", [["Ana's", "chef"]])
    assert report.dropped == {"zero": 1, "discontinuous": 1}


@pytest.mark.parametrize("header", ["# global.Entity = entity-GRP", "# no declaration"])
def test_conllu_with_the_type_before_the_id(read, header):
    rows = ["1 Ana Entity=(person-1)", "2 a Entity=(person-2", "3 man Entity=person-2)"]
    [document] = read(conllu(header, *rows, "4 her Entity=(person-1)"))
    assert chain_texts(document) == [["Ana", "her"], ["a man"]]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "clusters": CHARACTERS},
        {"text": TEXT, "chains": [[[26, 30], [8, 17]], [[9, 13], [0, 3]]]},
        {"text": TEXT, "tokens": WORDS, "clusters": INCLUSIVE},
        {"tokens": WORDS, "clusters": EXCLUSIVE, "token_ends": "exclusive"},
        {"text": TEXT, "chains": [[[str(s), float(e)] for s, e in c] for c in CHARACTERS]},
        {"document": WORDS, "clusters": INCLUSIVE},
    ],
)
@pytest.mark.parametrize("dump", [json.dumps, lambda record: json.dumps([record], indent=2)])
def test_json_layouts(read, report, record, dump):
    [document] = read(dump(record))
    assert chain_texts(document) == CHAINS
    assert report.messages() == []


def test_the_output_of_annotate(read):
    chains = [
        {
            "id": number,
            "name": TEXT[slice(*chain[0])],
            "mentions": [
                {"start": s, "end": e, "text": TEXT[s:e], "confidence": None} for s, e in chain
            ],
        }
        for number, chain in enumerate(CHARACTERS, 1)
    ]
    turns = [{"speaker": "Raj", "text": TEXT[:18]}, {"speaker": 2, "text": TEXT[19:]}]
    [document] = read({"id": 7, "tokens": 9, "turns": turns, "text": TEXT, "chains": chains})
    assert (document.id, chain_texts(document), document.tokens) == ("7", CHAINS, None)
    assert turn_texts(document) == [("Raj", "Ana lost her keys."), ("2", "I have them.")]


@pytest.mark.parametrize("field", ["turns", "speakers"])
@pytest.mark.parametrize(
    "turn",
    [
        {"start": 0, "end": 3, "speaker": "Raj"},
        {"start": 0, "end": 3, "label": "Raj"},
        [0, 3, "Raj"],
    ],
)
def test_turns_by_character_offsets(read, field, turn):
    [document] = read({"text": TEXT, "chains": [], field: [turn]})
    assert turn_texts(document) == [("Raj", "Ana")]


def test_a_guess_at_token_ends_is_reported_and_can_be_overruled(read, report):
    record = {"tokens": WORDS, "clusters": EXCLUSIVE}
    assert chain_texts(read(record)[0]) == CHAINS
    [note] = report.notes
    assert "Read it as exclusive" in note
    assert "--token-ends inclusive" in note
    assert chain_texts(read(record, token_ends="inclusive")[0])[0] == ["Ana lost", "her keys"]


def test_offsets_without_words_take_them_from_another_corpus(read):
    [bare] = read({"doc_id": "keys_0", "clusters": INCLUSIVE})
    assert not bare.has_words
    [filled] = fill_words([bare], read(CONLLU))
    assert (filled.text, chain_texts(filled)) == (TEXT, CHAINS)
    with pytest.raises(BpmError, match="No document named 'keys_0'"):
        list(fill_words([bare], []))


def test_partly_labelled_data_is_marked_by_a_field_or_an_option(read):
    assert not read(E2E)[0].partial
    assert read(E2E | {"partial": True})[0].partial
    assert read(CONLL, partial=True)[0].partial


def line_of(**fields):
    return json.dumps(E2E) + "\n\n" + json.dumps(fields) + "\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONLL + CONLL.replace("\t2)", "\t-"), r"line 17: unbalanced bracket: '\(2' is never"),
        (CONLL + CONLL.replace("\t2)", "\t3)"), r"line 18: unbalanced bracket: '3\)' closes"),
        (CONLL + CONLL.replace("\t2)", "\t2"), "line 18: the last column is '2'"),
        (CONLL + CONLL.replace("keys\t0\t1\tlost", "oops"), "line 16: .* lacks the columns"),
        (CONLLU + CONLLU.replace("=e2)", "=e3)"), "line 22: unbalanced bracket"),
        (CONLLU + CONLLU.replace("=e2)", "=e2"), "line 22: unbalanced bracket"),
        (CONLLU + CONLLU.replace("lost\t_", "lost"), "line 20: .* not a CoNLL-U line"),
        (line_of(text="Ana", clusters=[[[0, 4]]]), "line 3: .* outside the text of 3 characters"),
        (line_of(text="Ana", clusters=[[[-1, 2]]]), "line 3: .* outside the text"),
        (line_of(tokens=["Ana"], clusters=[[[0, 5]]]), "line 3: .* outside the text of 1 token"),
        (line_of(clusters=[[[0, 10**12]]]), "line 3: .* outside the text"),
        (line_of(text="Ana", clusters=[[0, 3]]), "line 3: 0 is not a pair"),
        (line_of(text="Ana", clusters=[[[0, 1.5]]]), "line 3: .* not a pair"),
        (line_of(text="Ana"), 'line 3: the record has no "chains"'),
        (line_of(text=None, chains=[]), 'line 3: "text" must be a string'),
        (line_of(text="\ud83d", chains=[]), "line 3: .* surrogate"),
        (line_of(text="Ana", chains=[], partial="no"), "line 3: .* true or false"),
        (line_of(text="Ana", chains=[], bpm_version=2), "line 3: a newer spacy-bpm"),
        (line_of(**E2E | {"speakers": ["Raj"]}), 'line 3: "speakers" has 1 entries'),
        (
            line_of(text="Ana", chains=[[{"start": 0, "end": 2, "text": "Ana"}]]),
            "line 3: characters 0 to 2 are 'An', not 'Ana'",
        ),
        (line_of(text="Ana")[:-5], "line 3: not valid JSON"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_document_is_reported_with_its_line_and_can_be_skipped(
    read, report, content, message
):
    with pytest.raises(BpmError, match=rf"data\.txt, {message}") as error:
        read(content)
    [good] = read(content, skip_bad=True)
    assert chain_texts(good) == CHAINS
    assert report.errors == [str(error.value)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Ana lost her keys.\n", "line 1: this is not CoNLL"),
        ("a.conll", "Ana lost her keys.\n", "line 1: the last column"),
        ("a.conll", bytes(range(256)), "is binary"),
        ("a.spacy", b"not a DocBin", "damaged or not a .spacy file"),
    ],
)
def test_a_file_of_another_kind(read, name, content, message):
    with pytest.raises(BpmError, match=message):
        read(content, name)
    assert read(content, name, skip_bad=True) == []


def test_masked_documents_are_skipped_and_without_a_report_that_is_a_warning(tmp_path):
    (tmp_path / "post.conll").write_text("0\t___\t(1)\n1\t_\t_\n2\t__\t(1)\n")
    with pytest.warns(UserWarning, match="Skipped 1 document with underscores .*: post"):
        assert list(read_documents(tmp_path)) == []


def test_folders_are_read_in_order_at_any_depth(tmp_path, report):
    (tmp_path / "b").mkdir()
    for name in ("c.v4_gold_conll", "b/b.conll", "a.CONLL", "._a.conll", "README.md"):
        (tmp_path / name).write_text("0\tAna\t(1)\n")
    assert [d.id for d in read_documents(tmp_path, report=report)] == ["a", "b", "c"]
    assert report.notes == [f"Ignored 1 other file in {tmp_path}: README.md."]
