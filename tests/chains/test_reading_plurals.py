import pytest
from markup import marked_doc
from spacy.tokens import DocBin

from spacy_bpm import render, resolve
from spacy_bpm.spans.members import StoredPlural, write_plurals


def plural_doc(base, markup, plural, members, confidence=None, threshold=None):
    doc = marked_doc(base, markup)

    def bounds(text):
        start = doc.text.index(text)
        span = doc.char_span(start, start + len(text))
        return span.start, span.end

    stored = StoredPlural(*bounds(plural), list(map(bounds, members)), confidence, threshold)
    write_plurals(doc, [stored])
    return doc, doc[stored.start : stored.end]


def texts(spans):
    return [span.text for span in spans]


def test_members_are_the_main_mentions_of_their_chains(base):
    markup = "{Anna|1} came. Tom saw {her|1}. {They|2} are in {their|2} car."
    doc, they = plural_doc(base, markup, "They", ["Tom", "her"])
    assert texts(they._.bpm_members) == texts(doc[-3]._.bpm_members) == ["Anna", "Tom"]
    assert doc[0:1]._.bpm_members == doc[0:0]._.bpm_members == []
    assert doc._.bpm_resolved.endswith("Anna and Tom are in Anna and Tom's car.")
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(base.vocab)
    assert stored._.bpm_resolved == doc._.bpm_resolved
    assert "They (Anna + Tom)" in render(doc)


def test_members_are_worded_like_any_name(base):
    markup = "A pilot met {Wanda|1} and then {her|1} brother. They left."
    doc, _ = plural_doc(base, markup, "They", ["A pilot", "Wanda", "her brother"])
    assert doc._.bpm_resolved.endswith(" The pilot, Wanda and Wanda's brother left.")


@pytest.mark.parametrize(
    ("confidence", "least", "is_replaced"),
    [(0.8, None, True), (0.5, None, False), (0.5, 0, True), (0.8, 0.9, False), (None, 0.1, False)],
)
def test_a_plural_is_replaced_when_it_is_sure_enough(base, confidence, least, is_replaced):
    doc, _ = plural_doc(
        base, "Anna met Tom. They talked.", "They", ["Anna", "Tom"], confidence, 0.6
    )
    edits = [(edit.new, edit.confidence) for edit in resolve(doc, min_confidence=least).edits]
    assert edits == ([("Anna and Tom", confidence)] if is_replaced else [])


def test_a_plural_with_a_nameless_member_stays(base):
    doc, they = plural_doc(base, "She met Tom. They talked.", "They", ["She", "Tom"])
    assert texts(they._.bpm_members) == ["She", "Tom"]
    assert doc._.bpm_resolved == doc.text


def test_a_plural_in_no_chain_is_found_by_its_head_and_is_in_the_picture(base):
    text = "Norvik sued A&B today. The two firms settled."
    doc, firms = plural_doc(base, text, "The two firms", ["Norvik", "A&B"])
    assert texts(firms[-1]._.bpm_members) == ["Norvik", "A&B"]
    assert 'class="bpm-plural" data-chain="Norvik + A&amp;B"' in render(doc)


@pytest.mark.parametrize(("confidence", "name"), [(0.8, "Anna and Tom"), (0.3, "The two friends")])
def test_doubtful_members_give_way_to_the_description_of_the_chain(base, confidence, name):
    markup = "Anna met Tom. {The two friends|1} ate. {They|1} left."
    doc, _ = plural_doc(base, markup, "The two friends", ["Anna", "Tom"], confidence, 0.6)
    assert [edit.new for edit in resolve(doc).edits] == [name]
