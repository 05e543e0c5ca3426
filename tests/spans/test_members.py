"""Plurals with several antecedents stay on a Doc wherever it goes."""

import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_bpm.documents.tidy import TidyText
from spacy_bpm.errors import BpmError
from spacy_bpm.spans.members import StoredPlural, read_plurals, write_plurals
from spacy_bpm.spans.store import StoredChain, read_spans, write_chains

TEXT = "Anna met old Tom. They talked about their work."
MEMBERS = [(0, 1), (2, 4)]
PLURALS = [StoredPlural(5, 6, MEMBERS, 0.8125, 0.6), StoredPlural(8, 9, MEMBERS)]


def annotated(prefix="coref_clusters", chains=()):
    doc = spacy.blank("en")(TEXT)
    write_plurals(doc, PLURALS, prefix)
    write_chains(doc, chains, prefix)
    return doc


@pytest.mark.parametrize("prefix", ["coref_clusters", "mine", "run_2"])
@pytest.mark.parametrize("chains", [[], [StoredChain([5, 8], [6, 9])]])
@pytest.mark.parametrize("user_data", [False, True])
def test_plurals_survive_a_docbin(prefix, chains, user_data):
    data = DocBin(docs=[annotated(prefix, chains)], store_user_data=user_data).to_bytes()
    [doc] = DocBin(store_user_data=user_data).from_bytes(data).get_docs(Vocab())
    assert read_plurals(doc) == PLURALS
    assert len(read_spans(doc)) == len(chains)
    assert sum(key.startswith(prefix) for key in doc.spans) == len(chains)


def test_plurals_survive_bytes_a_pickle_and_a_copy():
    doc = annotated()
    for copy in (
        Doc(Vocab()).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
        doc.copy(),
    ):
        assert read_plurals(copy) == PLURALS


def test_joined_docs_keep_members_and_confidences():
    doc = annotated()
    plurals = read_plurals(Doc.from_docs([doc, doc.copy()]))
    assert plurals[:2] == PLURALS
    assert plurals[2] == StoredPlural(16, 17, [(11, 12), (13, 15)], 0.8125, 0.6)


def test_plurals_move_with_the_layout():
    tidy = TidyText("  Anna met  old\nTom. They talked about their work.")
    doc = tidy.restore(annotated("mine"))
    plural = read_plurals(doc)[0]
    assert (doc[plural.start : plural.end].text, plural.confidence) == ("They", 0.8125)
    assert [doc[start:end].text for start, end in plural.members] == ["Anna", "old\nTom"]


def test_writing_again_replaces_only_the_same_prefix():
    doc = annotated()
    write_plurals(doc, PLURALS[:1], "other")
    write_plurals(doc, [])
    assert list(doc.spans) == ["members_of_other"]
    assert (read_plurals(doc), read_plurals(doc, "other")) == ([], PLURALS[:1])


def test_bounds_outside_the_doc_are_refused_and_nothing_is_lost():
    doc = annotated()
    with pytest.raises(BpmError, match="outside the Doc's 11 tokens"):
        write_plurals(doc, [StoredPlural(5, 6, [(0, 1), (9, 40)])])
    assert read_plurals(doc) == PLURALS
