import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import marked_doc
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab, create_vocab

from spacy_bpm import render, resolve
from spacy_bpm.chains.entity_table import entities
from spacy_bpm.lang.grammars import grammar_of


@pytest.fixture(scope="module")
def french():
    return pytest.importorskip("fr_core_news_md").load()


@pytest.fixture(scope="module")
def german():
    return pytest.importorskip("de_core_news_sm").load()


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "{Julien|1} a {un vélo|2}. {Il|1} {l'|2}aime et {se|1} lave dans {sa|1} maison.",
            "Julien a un vélo. Il [Julien] l' [un vélo]aime et se lave dans sa [Julien] maison.",
        ),
        ("{Elle|1} dit qu'{elle|1} part.", "Elle dit qu'elle part."),
        ("« {Je|1} pars », dit {Marie|1}.", "« Je pars », dit Marie."),
    ],
)
@pytest.mark.slow
def test_french_keeps_its_words_and_gets_names_in_brackets(french, markup, expected):
    doc = marked_doc(french, markup)
    assert doc._.bpm_resolved == resolve(doc, style="replace").text == expected


@pytest.mark.slow
def test_the_options_work_in_german(german):
    doc = marked_doc(german, "{Petra|1} hat {einen Hund|2}. {Sie|1} mag {ihn|2}. Ich mag {sie|1}.")
    doc.spans["speakers"] = [Span(doc, 0, len(doc), "Uwe")]
    assert [e.new for e in resolve(doc, pronouns=["ihn"]).edits] == ["ihn [einen Hund]"]
    assert resolve(doc, speakers=True).text.endswith("Ich [Uwe] mag sie [Petra].")
    assert 'lang="de"' in render(doc)


@pytest.mark.parametrize(
    ("language", "markup", "name"),
    [
        ("french", "{Le pont qui traverse la ville|1} est vieux. {Il|1} tremble.", "Le pont"),
        ("french", "{Le maire de Lyon, un homme calme,|1} dit qu'{il|1} part.", "Le maire de Lyon"),
        ("french", "{Curie|1} parle. {Marie Curie|1} dit qu'{elle|1} part.", "Marie Curie"),
        ("french", "{Paul, Anne et Luc|1} disent qu'{ils|1} partent.", "Paul, Anne et Luc"),
        ("german", "{Die Kanzlerin Angela Merkel|1} sagt, dass {sie|1} geht.", "Angela Merkel"),
        ("german", "{Der Hund, der bellt,|1} ist alt. {Er|1} schläft.", "Der Hund"),
        ("german", "{Eine Frau|1} kam. {Sie|1} heißt {Petra|1}.", "Petra"),
    ],
)
@pytest.mark.slow
def test_a_chain_gets_a_short_name(request, language, markup, name):
    assert marked_doc(request.getfixturevalue(language), markup)._.bpm_chains[0].name == name


@pytest.mark.slow
def test_a_conjunct_does_not_find_the_chain_of_its_coordination(german):
    doc = marked_doc(
        german, "{Petra und Hans|1} sagen, dass {sie|1} {den alten Hund|2} mögen. {Er|2} bellt."
    )
    assert doc[0]._.bpm_chain is None
    assert doc[9]._.bpm_chain.name == "den alten Hund"


@pytest.mark.slow
def test_entities_have_the_labels_of_the_pipeline(french):
    doc = marked_doc(french, "{Marie Curie|1} vit à Paris. {Elle|1} y travaille.")
    rows = [(row["name"], row["label"], row["count"]) for row in entities(doc)]
    assert rows == [("Marie Curie", "PER", 2), ("Paris", "LOC", 1)]


def test_a_relative_pronoun_gets_no_name():
    doc = marked_doc(spacy.blank("es"), "{Lucía|1} , {que|1} canta")
    doc[0].pos_, doc[2].pos_ = "PROPN", "PRON"
    doc[2].set_morph("PronType=Int,Rel")
    assert doc._.bpm_resolved == doc.text


def test_without_tags_a_stop_word_is_taken_for_a_pronoun():
    doc = marked_doc(spacy.blank("fr"), "{Julien|1} dort. {Il|1} rêve de {Julien|1}.")
    assert doc._.bpm_resolved == "Julien dort. Il [Julien] rêve de Julien."


@pytest.mark.parametrize(
    ("lang", "speaker", "others", "third"),
    [
        ("sv", "Jag mitt", "vi Du er", "hon hans"),
        ("zh", "我", "我们 咱们 你 您 你们", "他 她们"),
        ("ja", "私 僕 俺", "我々 あなた 君", "彼 彼女"),
        ("ko", "나는 내가 제가 저를", "우리는 너에게 당신의", "그는 그녀를 저것은"),
        ("fr", "mon Mes", "notre ton vos", "son leur"),
        ("de", "mein meiner", "unsre deinem eure Ihnen", "seine ihnen"),
        ("ru", "мой моего", "наша твоим вашей", "его их"),
    ],
)
def test_only_a_third_person_gets_a_name_where_no_person_is_marked(lang, speaker, others, third):
    vocab = create_vocab(lang, spacy.util.get_lang_class(lang).Defaults)
    words = f"Kim {speaker} {others} {third}".split()
    doc = Doc(vocab, words, pos=["PROPN"] + ["PRON"] * (len(words) - 1))
    doc.spans["coref_clusters_1"] = [doc[i : i + 1] for i in range(len(doc))]
    assert [edit.old for edit in resolve(doc).edits] == third.split()
    doc.spans["speakers"] = [Span(doc, 0, len(doc), "Uwe")]
    del doc.spans["coref_clusters_1"]
    assert [edit.old for edit in resolve(doc, speakers=True).edits] == speaker.split()


@pytest.mark.parametrize(
    ("lang", "words", "heads"),
    [
        ("fr", ["Paul ", "et ", "Margot ", "dorment ", "ils"], [0, 3, 3, 3, 3]),
        ("zh", ["张伟", "和", "李娜", "说", "他们"], [2, 2, 3, 3, 3]),
    ],
    ids=["cut in two", "headed by the last"],
)
def test_a_coordination_keeps_both_names_whatever_its_tree(lang, words, heads):
    spaces, pos = [w.endswith(" ") for w in words], ["PROPN", "CCONJ", "PROPN", "VERB", "PRON"]
    tree = {"heads": heads, "deps": ["dep"] * 5, "pos": pos}
    doc = Doc(spacy.blank(lang).vocab, [word.strip() for word in words], spaces, **tree)
    doc.spans["coref_clusters_1"] = [doc[0:3], doc[4:5]]
    assert doc._.bpm_resolved == f"{doc.text} [{doc[0:3].text}]"


def test_a_doc_without_a_language_is_read_as_english(base):
    assert grammar_of(Doc(Vocab(), ["Hello"])) is grammar_of(base.make_doc("Hello"))


WORDS = ["Petra", "der", "Hund", "und", "mit", "sie", "ihr", "ich", "sich", "bellt", "von", "alt"]
WORDS += [",", ".", "(", "„", "“", "-", "\n", "😀"]


@given(
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=20),
    mentions=st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8), st.integers(1, 3))),
    is_parsed=st.booleans(),
)
@pytest.mark.slow
def test_any_chains_only_add_brackets(german, words, mentions, is_parsed):
    doc = (german if is_parsed else german.make_doc)(" ".join(words))
    for start, size, number in mentions:
        start %= len(doc)
        span = doc[start : start + (1 if size < 4 else size)]
        doc.spans.setdefault(f"coref_clusters_{number}").append(span)
    resolved = resolve(doc, descriptions=True, speakers=True)
    assert re.sub(r" \[[^\]\n]+\]", "", resolved.text) == doc.text
    assert all(row["count"] == len(row["mentions"]) > 0 for row in entities(doc))
