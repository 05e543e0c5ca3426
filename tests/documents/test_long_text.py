import textwrap

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, Token

from spacy_bpm import BpmError, process

STORY = (
    "Maria Okafor runs a well-known bakery, and her brother Tom keeps its books. \"I can't find my "
    'keys," she told him. He said that they were in his coat.\n\n'
    "Tom's van wouldn't start, so he pushed it to the garage. Maria Okafor thanked him."
)
FILLER = "Rain fell all day and all night. Nobody went out.\n\n"


def wrapped(text, width):
    return "\n\n".join(textwrap.fill(paragraph, width) for paragraph in text.split("\n\n"))


def curled(text):
    return text.replace("'", "’").replace('"I', "“I").replace(',"', ",”")


def links(doc):
    """Each mention's place among the words, with its antecedent's place and its confidence."""
    number = {token.i: n for n, token in enumerate(t for t in doc if not t.is_space)}

    def place(span):
        return span and (number[span.start], number[span.end - 1])

    return [
        [(place(m), place(m._.bpm_antecedent), m._.bpm_confidence) for m in chain]
        for chain in doc._.bpm_chains
    ]


def texts(doc):
    return [[mention.text for mention in chain] for chain in doc._.bpm_chains]


@pytest.mark.parametrize(
    "text",
    [
        STORY,
        wrapped(STORY, 26),
        wrapped(STORY, 60).replace("\n", "\r\n") + "\r\n",
        STORY.replace(" ", "  "),
        STORY.replace(" ", "\xa0"),
        curled(STORY),
        "\n\n" + textwrap.indent(wrapped(curled(STORY), 40), "\t") + "\n \n",
    ],
    ids=["tidy", "wrapped", "crlf", "doubled", "no-break", "curly", "indented"],
)
def test_layout_does_not_change_the_chains(nlp, text):
    doc = process(nlp, text)
    assert doc.text == text
    assert len(links(doc)) >= 3
    assert links(doc) == links(nlp(STORY))


def test_the_result_can_be_stored(nlp):
    doc = process(nlp, wrapped(STORY, 26))
    [loaded] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert links(loaded) == links(doc)


def test_a_chain_crosses_pieces_and_spacys_limit(nlp, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 30_000)
    text = f"Ingrid Solheim locked her door.\n\n{FILLER * 850}Ingrid Solheim lost her key."
    doc = process(nlp, text)
    assert doc.text == text
    assert ["Ingrid Solheim", "her", "Ingrid Solheim", "her"] in texts(doc)


@pytest.mark.parametrize(
    "text",
    ["", " \r\n ", "Hello", "the river and the mill " * 900, "x" * 100_000, "漢字" * 30_000],
    ids=["empty", "blank", "one word", "no sentences", "no spaces", "no spaces in Chinese"],
)
@pytest.mark.filterwarnings("ignore:The text does not look")
def test_text_without_breaks_comes_back_whole(nlp, text):
    doc = process(nlp, text)
    assert doc.text == text
    assert doc._.bpm_resolved == text


def test_turns_are_in_characters_of_the_original(nlp):
    text = "  I found  your keys\nI owe you\nlunch\n"
    doc = process(nlp, text, speakers=[(0, 21, "Ana"), (21, len(text), "Raj")])
    turns = [(turn.text, turn.label_) for turn in doc.spans["speakers"]]
    assert turns == [("I found  your keys", "Ana"), ("I owe you\nlunch", "Raj")]
    assert [sentence.text.split()[1] for sentence in doc.sents] == ["found", "owe"]
    assert {chain.speaker: [mention.text for mention in chain] for chain in doc._.bpm_chains} == {
        "Ana": ["I", "you"],
        "Raj": ["your", "I"],
    }


@pytest.mark.parametrize("name", ["O’Neil", "O'Neil"])
def test_hints_match_either_apostrophe(nlp, name):
    text = "O’Neil  signed. The chief left."
    assert texts(process(nlp, text, hints={"aliases": [[name, "the chief"]]})) == [
        ["O’Neil", "The chief"]
    ]
    unrelated = process(nlp, "O’Neil  said he won.", hints={"pronouns": {"she": [name]}})
    assert texts(unrelated) == []


def test_the_pipelines_own_set_up_is_respected():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("merge_entities")
    nlp.add_pipe("span_ruler", name="before", config={"spans_key": "before"}).add_patterns(
        [{"label": "THING", "pattern": "her door"}]
    )
    nlp.add_pipe("bpm_coref", name="coref", config={"spans_prefix": "mine"})
    nlp.add_pipe("span_ruler", name="after", config={"spans_key": "after"}).add_patterns(
        [{"label": "BREAK", "pattern": [{"ORTH": "\r\n"}]}]
    )
    doc = process(nlp, "Ingrid\nSolheim locked her\r\ndoor.")
    assert {key: [span.text for span in group] for key, group in doc.spans.items()} == {
        "before": ["her\r\ndoor"],
        "mine_1": ["Ingrid\nSolheim", "her"],
        "after": ["\r\n"],
    }
    assert doc._.bpm_chains[0].name == "Ingrid Solheim"


@pytest.mark.parametrize(
    ("text", "speakers", "message"),
    [
        ("a " * 5_000_001, (), "the limit is 10,000,000"),
        (b"bytes", (), "must be a string"),
        ("Hi \ud83d", (), "surrogate pair at character 3"),
        ("Hello there", [(0, 7, "Ana"), (6, 11, "Raj")], "overlaps"),
        ("Hello", [(0, 6, "Ana")], "leaves the text"),
    ],
    ids=["too long", "bytes", "surrogate", "overlap", "outside"],
)
def test_bad_input_is_refused(nlp, text, speakers, message):
    with pytest.raises(BpmError, match=message):
        process(nlp, text, speakers=speakers)


def test_a_pipeline_without_the_component_is_refused(base):
    with pytest.raises(BpmError, match="add_pipe"):
        process(base, "Hello.")


@Language.component("note_doors")
def note_doors(doc):
    doors = [token for token in doc if token.text == "door"]
    doc.cats["HOME"] = 0.75
    doc._.source, doc._.doors = "diary", [doc[door.i - 1 : door.i + 1] for door in doors]
    doc.user_data["batch"] = {"number": 7}
    for door in doors:
        door._.owner = doc[door.i - 1]
        doc[door.i - 1 : door.i + 1]._.kind = "entrance"
    doc.spans["doors"] = doc._.doors
    doc.spans["doors"].attrs["ends"] = [door.nbor().text for door in doors]
    doc.user_data["length"] = len(doc) if doc[0].text == "Count" else 0
    return doc


@pytest.fixture
def noting(base):
    owners = {"source": Doc, "doors": Doc, "owner": Token, "kind": Span}
    for name, owner in owners.items():
        owner.set_extension(name, default=None)
    nlp = spacy.blank("en", vocab=base.vocab)
    for name in ("tok2vec", "tagger", "parser", "attribute_ruler"):
        nlp.add_pipe(name, source=base)
    nlp.add_pipe("note_doors")
    nlp.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    yield nlp
    for name, owner in owners.items():
        owner.remove_extension(name)


@pytest.mark.parametrize(
    ("between", "format"),
    [("It’s  late.\n", "text"), ("**Rain** fell. ", "markdown"), (FILLER * 410, "text")],
    ids=["untidy", "markup", "long"],
)
def test_what_earlier_pipes_noted_is_kept(noting, between, format):
    doc = process(noting, f"Ana shut her door. {between}Tom shut his door!\n", format=format)
    assert doc.cats == {"HOME": pytest.approx(0.75)}
    assert (doc._.source, doc.user_data["batch"]) == ("diary", {"number": 7})
    doors = [doc[token.i - 1 : token.i + 1] for token in doc if token.text == "door"]
    assert doc._.doors == list(doc.spans["doors"]) == doors
    assert [(door[1]._.owner, door._.kind) for door in doors] == [(d[0], "entrance") for d in doors]
    assert doc.spans["doors"].attrs["ends"] == [".", "!"]


def test_a_value_that_differs_between_pieces_gets_a_warning(noting):
    with pytest.warns(UserWarning, match="different values for 'length'"):
        assert process(noting, f"Count. {FILLER * 410}").user_data["length"] > 0
