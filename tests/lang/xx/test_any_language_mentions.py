"""What the finder and the profile make of parsed text, before any link weight is used."""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_bpm.errors import BpmError
from spacy_bpm.hints.reading import Hints
from spacy_bpm.lang.xx.analysis.morphology import FEMININE, MASCULINE, PLURAL
from spacy_bpm.lang.xx.analysis.profile import ROLES
from spacy_bpm.lang.xx.analysis.pronouns import PRONOUNS
from spacy_bpm.lang.xx.feature_sets import RevisedAnyLanguageFeatures
from spacy_bpm.weights import load_weights

pytestmark = pytest.mark.slow


def profile_of(doc):
    features = RevisedAnyLanguageFeatures()
    profile = features.describe(
        [doc], features.finder(), load_weights("xx_context").tables, [Hints()]
    )
    m = profile.mentions
    return profile, [
        profile.tokens.text(start, end) for start, end in zip(m.start, m.end, strict=True)
    ]


def pronouns_of(doc):
    profile, texts = profile_of(doc)
    return {text: PRONOUNS.names[p] for text, p in zip(texts, profile.pronoun, strict=True) if p}


def by_hand(lang, words, pos, heads, **more):
    """A Doc with no more than parts of speech and a tree. No dependency label means anything."""
    vocab, words = spacy.blank(lang).vocab, words.split()
    return Doc(vocab, words, pos=pos.split(), heads=heads, deps=["dep"] * len(words), **more)


def test_clitics_and_possessives_are_mentions_but_articles_are_not(parse):
    doc = parse("fr", "Elle lui a rendu la clé de son appartement, et il l'a perdue.")
    assert list(pronouns_of(doc)) == ["Elle", "lui", "son", "il", "l'"]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        (
            "fr",
            "Mon frère connaît votre ville et leur école, mais pas notre rue.",
            {"Mon": "I", "votre": "you", "leur": "they", "notre": "we"},
        ),
        (
            "de",
            "Meine Tante kennt deinen Lehrer und seinen Sohn.",
            {"Meine": "I", "deinen": "you", "seinen": "he/she"},
        ),
    ],
)
def test_the_encoder_tells_the_person_of_a_possessive(parse, lang, text, expected):
    assert pronouns_of(parse(lang, text)) == expected


def test_a_possessive_does_not_take_the_gender_or_number_of_the_thing_owned(parse):
    profile, texts = profile_of(parse("fr", "Paul a vendu sa voiture et ses livres."))
    assert profile.gender[texts.index("sa")] != FEMININE
    assert profile.number[texts.index("ses")] != PLURAL


def test_a_capital_makes_polite_address(parse):
    doc = parse("de", "Wenn Sie morgen kommen, sind sie schon fort.")
    assert pronouns_of(doc) == {"Sie": "you", "sie": "they"}


def test_at_the_start_of_a_sentence_the_other_uses_of_the_form_decide(parse):
    polite = parse("de", "Sie haben recht. Das wissen Sie doch, und das sagen Sie auch.")
    plain = parse("de", "Sie haben recht. Das wissen sie doch, und das sagen sie auch.")
    assert [pronouns_of(doc)["Sie"] for doc in (polite, plain)] == ["you", "they"]


def test_its_verb_tells_whether_german_sie_is_one_or_several(parse):
    assert pronouns_of(parse("de", "Weil sie krank war, blieb die Lehrerin zu Hause.")) == {
        "sie": "he/she"
    }
    assert pronouns_of(parse("de", "Die Kinder suchten den Hund, aber sie fanden ihn nicht.")) == {
        "sie": "they",
        "ihn": "he/she",
    }


def test_a_predicate_does_not_take_in_its_subject(parse):
    assert profile_of(parse("zh", "李华是老师。"))[1] == ["李华", "老师"]


def test_relatives_and_reflexives_that_lean_on_a_verb_are_no_mentions(parse):
    assert pronouns_of(parse("fr", "Il se souvient du village qui nous plaît.")) == {
        "Il": "he/she",
        "nous": "we",
    }


def test_a_phrase_has_no_preposition_and_a_title_is_no_mention_of_its_own(parse):
    _, texts = profile_of(parse("fr", "Nous avons écrit à la ministre Claire Roux."))
    assert texts == ["Nous", "la ministre Claire Roux"]


@pytest.mark.parametrize(
    ("lang", "text", "whole"),
    [
        ("fr", "Anne et Paul dorment.", "Anne et Paul"),
        ("de", "Der Arzt und die Lehrerin warten.", "Der Arzt und die Lehrerin"),
    ],
)
def test_a_coordination_is_a_plural_mention_in_either_kind_of_tree(parse, lang, text, whole):
    profile, texts = profile_of(parse(lang, text))
    assert texts[0] == whole and len(texts) == 3
    assert profile.number[0] == PLURAL and profile.role[0] == ROLES["subject"]


@pytest.mark.parametrize("heads", [[1, 1, 4, 4, 1], [1, 1, 1, 4, 2]], ids=["noun", "preposition"])
def test_roles_are_the_same_whichever_word_heads_a_prepositional_phrase(heads):
    doc = by_hand("nl", "Jan wacht op de bus", "PROPN VERB ADP DET NOUN", heads)
    profile, texts = profile_of(doc)
    assert texts == ["Jan", "de bus"]
    assert [ROLES.names[role] for role in profile.role] == ["subject", "prepositional"]


def test_a_language_without_morphology_spaces_or_letter_case():
    pos, heads = "PRON VERB PRON VERB PRON PUNCT", [1, 1, 3, 1, 3, 1]
    doc = by_hand("zh", "你 知道 他 认识 我们 。", pos, heads, spaces=[False] * 6)
    assert pronouns_of(doc) == {"你": "you", "他": "he/she", "我们": "we"}
    assert profile_of(doc)[0].gender[1] == MASCULINE


def test_a_verb_with_a_clitic_in_one_token_is_a_pronoun():
    morphs = ["Person=3|VerbForm=Fin", "Gender=Masc|Number=Sing|Person=3|PronType=Prs"]
    doc = by_hand("es", "Quiere comprarlo", "VERB VERB", [0, 0], morphs=morphs)
    assert pronouns_of(doc) == {"comprarlo": "he/she"}


def test_universal_tags_stand_in_for_parts_of_speech():
    vocab, parse = spacy.blank("nl").vocab, {"heads": [1, 1], "deps": ["dep", "ROOT"]}
    assert profile_of(Doc(vocab, ["Jan", "wacht"], tags=["PROPN", "VERB"], **parse))[1] == ["Jan"]
    with pytest.raises(BpmError, match=r"need parts of speech.*attribute_ruler"):
        profile_of(Doc(vocab, ["Jan", "wacht"], tags=["N|eigen", "WW|pv"], **parse))
