import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markup import marked_doc
from spacy.tokens import Span

from spacy_bpm import BpmError, process, resolve
from spacy_bpm.chains.edits import Edit
from spacy_bpm.spans.members import StoredPlural, write_plurals
from spacy_bpm.spans.store import StoredChain, write_chains


def rated_doc(nlp, markup, *confidences, threshold=0.6, speaker=None):
    """A Doc whose marked chains have these confidences for their mentions."""
    doc = marked_doc(nlp, markup)
    chains = [
        StoredChain(
            [mention.start for mention in chain],
            [mention.end for mention in chain],
            antecedents=list(range(-1, len(chain) - 1)),
            speaker=speaker,
            name_confidences=figures,
            threshold=threshold,
        )
        for chain, figures in zip(doc._.bpm_chains, confidences, strict=True)
    ]
    write_chains(doc, chains)
    return doc


def test_an_edit_is_still_a_tuple_of_six():
    values = (12, 14, 12, 17, "He", "Marek")
    edit = Edit(*values, confidence=0.8)
    assert tuple(edit) == edit == values == Edit(*values)
    assert Edit(*values).confidence is Edit._make(values).confidence is None
    assert list(edit._asdict()) == ["start", "end", "new_start", "new_end", "old", "new"]
    assert pickle.loads(pickle.dumps(edit)).confidence == edit._replace(new="").confidence == 0.8
    assert repr(edit).startswith("Edit(start=12,") and repr(edit).endswith("confidence=0.8)")


@pytest.mark.parametrize(
    ("least", "expected"),
    [
        (None, "Marek rang. Marek is late. We met him."),
        (0, "Marek rang. Marek is late. We met Marek."),
        (0.4, "Marek rang. Marek is late. We met Marek."),
        (0.95, "Marek rang. He's late. We met him."),
    ],
)
def test_a_number_or_the_stored_threshold_is_compared_with_the_confidence(base, least, expected):
    doc = rated_doc(base, "{Marek|1} rang. {He|1}'s late. We met {him|1}.", [1.0, 0.9, 0.4])
    assert resolve(doc, min_confidence=least).text == expected
    assert doc._.bpm_resolved == resolve(doc).text
    assert [edit.confidence for edit in resolve(doc, min_confidence=0).edits] == [0.9, 0.9, 0.4]


def test_chains_set_by_hand_have_no_confidence_and_are_replaced(base):
    edits = resolve(marked_doc(base, "{Marek|1} rang. {He|1} left.")).edits
    assert [(edit.new, edit.confidence) for edit in edits] == [("Marek", None)]


@pytest.mark.parametrize(
    ("owner", "new", "confidence"),
    [(0.95, "Peter's car", 0.9), (0.7, "Peter's car", 0.7), (0.3, "the car", 0.9)],
)
def test_a_doubtful_owner_is_left_out_of_the_name(base, owner, new, confidence):
    markup = "{Peter|1} sold {{his|1} car|2}. Tom liked {it|2}."
    doc = rated_doc(base, markup, [1.0, owner], [1.0, 0.9])
    last = resolve(doc).edits[-1]
    assert (last.old, last.new, last.confidence) == ("it", new, confidence)
    assert all(edit.confidence >= 0.8 for edit in resolve(doc, min_confidence=0.8).edits)


def test_a_stated_speaker_is_sure(base):
    doc = rated_doc(base, "{I|1} rang. Did {you|1} ring?", [0.1, 0.1], speaker="Ana")
    doc.spans["speakers"] = [Span(doc, 0, 3, "Ana"), Span(doc, 3, 7, "Bo")]
    edits = resolve(doc, speakers=True, min_confidence=0.99).edits
    assert [(edit.new, edit.confidence) for edit in edits] == [("Ana", 1.0), ("Ana", 1.0)]


SHOP = "{Anna|1} has {a shop|2}. {She|1}'s proud of {it|2} and {her|1} staff."


@pytest.mark.parametrize("pronouns", [["he", "she"], ("Her",), "she"])
def test_only_the_listed_pronouns_are_replaced_in_all_their_forms(base, pronouns):
    resolved = resolve(marked_doc(base, SHOP), pronouns=pronouns)
    assert resolved.text == "Anna has a shop. Anna is proud of it and Anna's staff."


def test_the_bracket_style_keeps_every_word(base):
    resolved = resolve(marked_doc(base, SHOP), style="bracket")
    assert (
        resolved.text
        == "Anna has a shop. She [Anna]'s proud of it [the shop] and her [Anna] staff."
    )


@pytest.mark.parametrize("option", [{"style": "inline"}, {"pronouns": ["shee"]}, {"pronouns": [1]}])
def test_a_wrong_option_is_named(base, option):
    with pytest.raises(BpmError, match=next(iter(option))):
        resolve(base("She left."), **option)


@given(
    figures=st.lists(st.floats(0, 1), min_size=6, max_size=6),
    least=st.floats(0, 1),
    own=st.floats(0, 1),
)
def test_a_threshold_only_filters_the_edits(base, figures, least, own):
    markup = "{Peter|1} sold {{his|1} car|2}. {He|1}'s sure that {it|2} lost "
    markup += "{{its|2} roof|3}. {It|3} fell."
    peter, car, roof = [1.0, *figures[:2]], [1.0, *figures[2:4]], figures[4:]
    doc = rated_doc(base, markup, peter, car, roof, threshold=own)

    def edits(min_confidence):
        found = resolve(doc, min_confidence=min_confidence).edits
        return [(edit.start, edit.new, edit.confidence) for edit in found]

    assert edits(least) == [edit for edit in edits(0) if edit[2] >= least]
    assert edits(None) == edits(own)


def names(doc):
    return [(token.text, token._.bpm_name) for token in doc if token._.bpm_name]


@pytest.mark.parametrize(("owner", "car"), [(0.9, "Peter's car"), (0.3, "the car")])
def test_a_mention_has_the_name_that_resolved_text_gives_it(base, owner, car):
    markup = "{Peter|1} sold {{his|1} car|2}. Tom Reed liked {its|2} roof, and {he|1} took {it|2}."
    doc = rated_doc(base, markup, [1.0, owner, 0.5], [1.0, 0.9, 0.1])
    his = [("his", "Peter")] if owner > 0.6 else []
    assert names(doc) == [
        ("Peter", "Peter"),
        *his,
        ("car", car),
        ("Reed", "Tom Reed"),
        ("its", car),
    ]
    assert (doc[2:4]._.bpm_name, doc[5:7]._.bpm_name, doc[3:3]._.bpm_name) == (
        car,
        "Tom Reed",
        None,
    )


@pytest.mark.parametrize(("link", "name"), [(0.9, "Helen Marsh"), (0.3, None)])
def test_a_doubtful_name_keeps_its_own_words_and_a_doubtful_description_has_none(base, link, name):
    markup = "{Helen Marsh|1} won. {Marsh's|1} rivals say {the sprinter|1} hurt {herself|1}."
    doc = rated_doc(base, markup, [1.0, link, link, link])
    assert [doc[i]._.bpm_name for i in (1, 4, 9, 11)] == [
        "Helen Marsh",
        name or "Marsh",
        name,
        name,
    ]


def test_a_speaker_and_the_members_of_a_plural_have_names(base):
    doc = base("I saw Anna and met Tom. They left.")
    doc.spans["speakers"] = [Span(doc, 0, len(doc), "Raj")]
    write_plurals(doc, [StoredPlural(7, 8, [(2, 3), (5, 6)], 0.9, 0.7)])
    assert (doc[0]._.bpm_name, doc[7]._.bpm_name) == ("Raj", "Anna and Tom")


def test_a_name_has_no_markup(nlp):
    doc = process(nlp, "<p><b>Anna</b> O&#39;Neil said she had won.</p>", format="html")
    assert [token._.bpm_name for token in doc if token.text == "she"] == ["Anna O'Neil"]


@pytest.mark.parametrize(("least", "name"), [(0.65, "Norvik"), (0.75, "The firm")])
def test_descriptions_have_a_threshold_of_their_own(base, least, name):
    doc = base("Norvik grew. The firm lost its way.")
    chain = StoredChain([0, 3, 6], [1, 5, 7], name_confidences=[1.0, 0.7, 0.7], threshold=0.9)
    write_chains(doc, [chain._replace(description_threshold=least)])
    assert resolve(doc[3:], descriptions=True).text == f"{name} lost its way."
