"""Doubt and markup survive every copy of a Doc, and the user's groups survive the pipe."""

import json
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import chains, marked_doc
from spacy.tokens import Doc, DocBin, Span

from spacy_bpm import process, resolve
from spacy_bpm.spans.members import StoredPlural, read_plurals, write_plurals
from spacy_bpm.spans.store import StoredChain, read_chains, write_chains

TEXT = "Anna called Peter because she needed his car. He lent it to her."
RESOLVED = "Anna called Peter because Anna needed his car. Peter lent it to her."
CHAINS = [
    StoredChain(
        [0, 4, 13], [1, 5, 14], [-1, 0, 0], [None, 0.9, 0.7], "A b=1", [1, 0.931, 0.2], 0.6
    ),
    StoredChain([2, 6, 9], [3, 7, 10], [-1, 0, 1], [None, 0.8, 0.6], None, [1, 0.599, 0.6], 0.6),
]


def through_json(doc):
    return Doc(spacy.blank("en").vocab).from_json(json.loads(json.dumps(doc.to_json())))


def through_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab))


COPIES = [
    through_json,
    through_docbin,
    lambda doc: Doc.from_docs([doc]),
    lambda doc: through_docbin(through_json(Doc.from_docs([doc]))),
]


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("prefix", ["coref_clusters", "mine"])
def test_a_copy_leaves_the_same_pronouns_alone(base, copy, prefix):
    doc = base(TEXT)
    plurals = [StoredPlural(11, 12, [(0, 1), (2, 3)], 0.25, 0.7)]
    write_plurals(doc, plurals, prefix)
    write_chains(doc, CHAINS, prefix)
    copied = copy(doc)
    assert copied._.bpm_resolved == RESOLVED
    assert [edit.confidence for edit in resolve(copied).edits] == [0.931, 0.6]
    assert (copied[13]._.bpm_antecedent, copied[13]._.bpm_confidence) == (copied[0:1], 0.7)
    assert (copied._.bpm_chains[0].speaker, read_plurals(copied)) == ("A b=1", plurals)


@given(st.data())
def test_any_chain_is_read_back_from_its_notes(base, data):
    size = data.draw(st.integers(1, 8))
    hundredths = st.integers(0, 100).map(lambda x: x / 100)
    figures = st.lists(st.none() | hundredths, min_size=size, max_size=size)
    antecedents = [data.draw(st.integers(-1, i - 1)) for i in range(size)]
    speaker = data.draw(st.none() | st.sampled_from(["Ana", "Dr. A speaker=B", "name=1"]))
    known = data.draw(figures), speaker, data.draw(figures), 0.5, data.draw(st.none() | hundredths)
    doc = base.make_doc(TEXT)
    write_chains(doc, [StoredChain([*range(size)], [*range(1, size + 1)], antecedents, *known)])
    copied = Doc(doc.vocab).from_json(doc.to_json())
    assert read_chains(copied, "coref_clusters") == read_chains(doc, "coref_clusters")


@pytest.mark.parametrize("is_from_json", [False, True])
def test_joined_docs_keep_their_doubts_and_the_users_chains_stay_sure(base, is_from_json):
    doc = base(TEXT)
    write_chains(doc, CHAINS)
    copied = Doc(doc.vocab).from_json(doc.to_json()) if is_from_json else doc
    joined = Doc.from_docs(
        [copied, copied, doc, marked_doc(base, "{Bo|1} lost {his|1} hat.")], exclude=["tensor"]
    )
    assert joined._.bpm_resolved == " ".join([RESOLVED] * 3 + ["Bo lost Bo's hat."])


def test_a_copy_of_an_old_doc_replaces_nothing_and_says_why(base):
    stored = DocBin().from_disk(Path(__file__).parent.parent / "released/0.2.0/annotated.spacy")
    joined = Doc.from_docs([next(stored.get_docs(base.vocab))], exclude=["user_data"])
    with pytest.warns(UserWarning, match="run the pipe on it again"):
        assert joined._.bpm_resolved == joined.text
    assert "Anna needed" in resolve(joined, min_confidence=0).text


def test_a_span_made_into_a_doc_has_no_chains_and_stays_as_it_is(nlp):
    doc = process(nlp, "<b>Anna</b> Smith said she left.", format="html")
    assert doc[:].as_doc(copy_user_data=True)._.bpm_resolved == doc.text


@pytest.mark.parametrize("copy", COPIES)
def test_markup_survives_a_copy(nlp, copy):
    page = "<p><b>Anna</b> O&#39;Neil said she left. <code>she</code></p>"
    doc = copy(process(nlp, page, format="html"))
    assert resolve(doc, min_confidence=0).text == page.replace("d she", "d Anna O'Neil")


def test_joined_docs_write_names_each_in_its_own_format(nlp):
    page = process(nlp, "<p>AT&amp;T said it grew.</p>", format="html")
    plain = nlp("AT&T said it grew.")
    assert resolve(
        Doc.from_docs([plain, page, plain], exclude=["tensor"]), min_confidence=0
    ).text == ("AT&T said AT&T grew. <p>AT&amp;T said AT&amp;T grew.</p> AT&T said AT&T grew.")


@pytest.mark.parametrize("copy", [lambda doc: doc, *COPIES])
def test_the_pipe_replaces_only_its_own_groups(nlp, copy):
    doc = nlp(TEXT)
    found = chains(doc)
    doc.spans["coref_clusters_2024"] = [doc[1:2], doc[5:6]]
    again = nlp.get_pipe("bpm_coref")(copy(doc))
    assert chains(again) == [*found, ["called", "needed"]]
    assert [span.text for span in again.spans["coref_clusters_2024"]] == ["called", "needed"]


def test_a_whole_labelling_is_set_aside(nlp, base):
    doc = marked_doc(base, "{Ann|1} {met|2} Tom. {She|1} liked {it|2}.")
    members = [Span(doc, 6, 7, "plural"), doc[0:1], doc[2:3]]
    doc.spans["members_of_coref_clusters"] = members
    pipe = nlp.get_pipe("bpm_coref")
    assert chains(pipe(pipe(doc))) == chains(nlp(doc.text))
    assert [span.text for span in doc.spans["given_coref_clusters_2"]] == ["met", "it"]
    assert list(doc.spans["given_members_of_coref_clusters"]) == members
