import gc
import pickle
import weakref

import pytest
import spacy
from markup import marked_doc
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from spacy_bpm import BpmError, Chain, resolve
from spacy_bpm.chains import index
from spacy_bpm.spans.store import StoredChain, read_spans, write_chains

TEXT = "Anna called Peter because she needed his car. He lent it to her."
CHAINS = [
    StoredChain([0, 4, 13], [1, 5, 14], [-1, 0, 0], [None, 0.9, 0.7], "Ana"),
    StoredChain([2, 6, 9], [3, 7, 10], [-1, 0, 1], [None, 0.8, 0.6]),
    StoredChain([6, 11], [8, 12], [-1, 0], [None, 0.5]),
]
WORDS = [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]


def words_of(doc):
    return [[mention.text for mention in chain] for chain in doc._.bpm_chains]


@pytest.fixture
def doc(base):
    doc = base(TEXT)
    write_chains(doc, CHAINS)
    return doc


def test_groups_follow_the_convention(doc):
    assert list(doc.spans) == ["coref_clusters_1", "coref_clusters_2", "coref_clusters_3"]
    assert [[span.text for span in group] for group in read_spans(doc)] == words_of(doc) == WORDS
    assert all(isinstance(span.id_, str) for group in doc.spans.values() for span in group)
    assert doc.user_data == {}


def test_a_chain_behaves_like_a_value(doc, base):
    anna, peter, car = doc._.bpm_chains
    assert isinstance(anna, Chain)
    assert (anna.id, len(anna), anna.name, anna.speaker, car.speaker) == (1, 3, "Anna", "Ana", None)
    assert anna.mentions == list(anna) == anna[:] == [doc[0:1], doc[4:5], doc[13:14]]
    assert anna.main == anna[0] and anna[-1] == doc[13:14]
    assert doc.ents[0] in anna and doc[2:3] not in anna
    assert repr(doc._.bpm_chains) == "[[Anna, she, her], [Peter, his, He], [his car, it]]"
    assert {token._.bpm_chain for token in doc} == {anna, peter, car, None}
    assert sorted([car, anna, peter]) == [anna, peter, car]
    assert anna != doc.copy()._.bpm_chains[0]


def test_links_and_confidences(doc):
    assert (doc[0:1]._.bpm_antecedent, doc[0:1]._.bpm_confidence) == (None, None)
    assert (doc[13:14]._.bpm_antecedent, doc[13:14]._.bpm_confidence) == (doc[0:1], 0.7)
    assert (doc[9]._.bpm_antecedent, doc[9]._.bpm_confidence) == (doc[6:7], 0.6)
    for nothing in (doc[1], doc[0:3], doc[4:4]):
        assert nothing._.bpm_chain is nothing._.bpm_antecedent is nothing._.bpm_confidence is None


@pytest.mark.parametrize("is_parsed", [True, False])
def test_a_token_finds_the_mention_that_it_heads(base, is_parsed):
    nlp = base if is_parsed else base.make_doc
    doc = marked_doc(nlp, "We sold {a unit of Halden|1}. {It|1} lost {the old mayor's|2} money.")
    assert [token.text for token in doc if token._.bpm_chain] == ["unit", "It", "mayor"]
    assert doc[2:4]._.bpm_chain.id == 1
    assert doc[9:12]._.bpm_chain.id == 2


def test_a_conjunct_is_not_its_coordination(base):
    doc = marked_doc(base, "{Nadia and {Felix|2}|1} run a shop. {They|1} like {him|2}.")
    assert doc[0]._.bpm_chain is None
    assert [doc[0:3]._.bpm_chain.id, doc[2]._.bpm_chain.id] == [1, 2]
    doc = marked_doc(base, "{{The cook|2} and Felix|1} run a shop. {They|1} like {her|2}.")
    assert [doc[1]._.bpm_chain.id, doc[1:4]._.bpm_chain.id] == [2, 1]


def test_a_name_in_apposition_finds_its_chain(base):
    doc = marked_doc(base, "I met {her brother, Tom|1}. {He|1} waved.")
    assert doc[5]._.bpm_chain.id == 1


@pytest.mark.parametrize(
    ("markup", "main", "name"),
    [
        ("{Ivo's|1} bike broke, so {he|1} walked.", "Ivo's", "Ivo"),
        ("{Ivo's|1} bike broke, so {Ivo|1} walked.", "Ivo", "Ivo"),
        ("{She|1} sang. {The girl who won|1} bowed.", "The girl who won", "The girl"),
        ("{The cellist|1} bowed. We like {Duarte\nPinho|1}.", "Duarte\nPinho", "Duarte Pinho"),
        ("{She|1} runs. {Her|1} knees ache.", "She", "She"),
        ("{Mr. Hall|1} left. " * 21 + "{Ann Hall|1} fell.", "Mr. Hall", "Mr. Hall"),
        ("{Ada Roy|1} left. We like {Ada Roy of Leeds|1}.", "Ada Roy", "Ada Roy"),
        ("{Mr. Dunn|1} left. We like {rich old Mr. Dunn|1}.", "Mr. Dunn", "Mr. Dunn"),
        ("{BROOKE|1} left. We like {Miss Brooke|1}.", "Miss Brooke", "Miss Brooke"),
        ("{Gogh|1} left. We like {Theo van Gogh|1}.", "Theo van Gogh", "Theo van Gogh"),
        ("{Tom|1} left. {Tom|1} ran. {Sir James Hall|1} fell.", "Tom", "Tom"),
        (
            "{BBC|1} is {British Broadcasting Corporation|1}.",
            None,
            "British Broadcasting Corporation",
        ),
    ],
)
def test_main_and_name(base, markup, main, name):
    (chain,) = marked_doc(base, markup)._.bpm_chains
    assert (chain.main.text, chain.name) == (main or name, name)


def test_chains_set_by_hand(base):
    doc = base(TEXT)
    assert doc._.bpm_chains == [] and doc._.bpm_resolved == TEXT and doc._.bpm_hints is None
    doc.spans["coref_clusters_10"] = [doc[9:10], Span(doc, 2, 3, "PERSON"), doc[9:10], doc[1:1]]
    doc.spans["coref_clusters_2"] = [doc[0:1], doc[4:5]]
    doc.spans["coref_clusters_3"] = []
    doc.spans["coref_clusters_heads"] = [doc[7:8]]
    assert [chain.id for chain in doc._.bpm_chains] == [2, 10]
    assert words_of(doc) == [["Anna", "she"], ["Peter", "He"]]
    assert doc[9]._.bpm_antecedent.label_ == "PERSON"
    assert doc[9]._.bpm_confidence is None


def test_a_hand_set_chain_takes_its_speaker_from_the_turns(base):
    doc = marked_doc(base, "{I|1} found {your|2} keys. {I|2} owe {you|1} lunch.")
    assert [chain.speaker for chain in doc._.bpm_chains] == [None, None]
    doc.spans["speakers"] = [Span(doc, 0, 5, "Ana"), Span(doc, 5, 10, "Raj")]
    assert [chain.speaker for chain in doc._.bpm_chains] == ["Ana", "Raj"]


def test_hand_edits_show_at_once_and_keep_other_links(doc):
    assert doc[1]._.bpm_chain is None
    doc.spans["coref_clusters_1"].append(doc[1:2])
    assert doc[1]._.bpm_chain.id == 1
    assert (doc[1]._.bpm_antecedent, doc[1]._.bpm_confidence) == (doc[0:1], None)
    assert (doc[4]._.bpm_antecedent, doc[4]._.bpm_confidence) == (doc[0:1], 0.9)
    doc.spans["coref_clusters_2"] = [doc[2:3], doc[3:4], doc[9:10]]
    assert (doc[3]._.bpm_chain.id, doc[6]._.bpm_chain) == (2, None)
    del doc.spans["coref_clusters_3"]
    assert doc[11]._.bpm_chain is None


def test_a_mention_swapped_in_place_is_noticed(doc):
    assert doc[4]._.bpm_chain.id == 1
    doc.spans["coref_clusters_1"][1] = doc[5:6]
    assert doc[4]._.bpm_chain is None
    doc.spans["coref_clusters_1"][1] = doc[3:4]
    assert words_of(doc)[0] == ["Anna", "because", "her"]


def test_a_second_run_replaces_only_its_own_chains(doc):
    doc.spans["coref_clusters_heads"] = [doc[0:1]]
    write_chains(doc, CHAINS[2:])
    assert list(doc.spans) == ["coref_clusters_heads", "coref_clusters_1"]
    write_chains(doc, CHAINS[:1], "mine")
    assert words_of(doc) == WORDS[:1]
    write_chains(doc, CHAINS[1:])
    assert words_of(doc) == WORDS[1:]
    assert len(read_spans(doc, "mine")) == 1


def through_docbin(doc, **options):
    data = DocBin(docs=[doc], **options).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


ROUND_TRIPS = [
    through_docbin,
    lambda doc: through_docbin(doc, store_user_data=True),
    lambda doc: pickle.loads(pickle.dumps(doc)),
    lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
    Doc.copy,
]


@pytest.mark.parametrize("round_trip", ROUND_TRIPS)
@pytest.mark.parametrize("chains", [CHAINS, []])
def test_everything_survives_serialization(round_trip, chains):
    doc = spacy.blank("en")(TEXT)
    doc.spans["coref_clusters_1"] = [doc[1:2], doc[5:6]]
    write_chains(doc, chains, "mine")
    assert len(doc._.bpm_chains) == len(chains)
    copy = round_trip(doc)
    assert words_of(copy) == WORDS[: len(chains)]
    if chains:
        assert (copy[13]._.bpm_antecedent.text, copy[13]._.bpm_confidence) == ("Anna", 0.7)
        assert copy._.bpm_chains[0].speaker == "Ana"


@Language.component("fixed_chains")
def fixed_chains(doc):
    write_chains(doc, CHAINS, "mine")
    return doc


def test_everything_survives_another_process():
    nlp = spacy.blank("en")
    nlp.add_pipe("fixed_chains")
    docs = list(nlp.pipe([TEXT] * 3, n_process=2, batch_size=1))
    assert [(words_of(doc), doc[13]._.bpm_confidence) for doc in docs] == [(WORDS, 0.7)] * 3


def test_layout_one_stays_readable_and_a_newer_one_is_refused(base):
    doc = marked_doc(base, "{Ann|1} said {she|1} lost {her|1} hat.")
    links = [1, 7, [0, 2, 4], [1, 3, 5], [-1, 0, 0], [None, 0.5, 0.25], "Ann"]
    doc.spans["coref_clusters_1"].attrs["bpm_links"] = links
    assert (doc[4]._.bpm_antecedent.text, doc[4]._.bpm_confidence) == ("Ann", 0.25)
    links[0] = 2
    with pytest.raises(BpmError, match="newer spacy-bpm"):
        _ = doc._.bpm_chains


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("prefix", ["coref_clusters", "mine"])
@pytest.mark.parametrize("is_stored", [False, True])
def test_joined_docs_keep_their_chains_apart_even_if_identical(base, prefix, is_stored):
    doc = base(TEXT)
    write_chains(doc, CHAINS, prefix)
    doc = through_docbin(doc) if is_stored else doc
    joined = Doc.from_docs([Doc.from_docs([doc, doc]), doc])
    assert words_of(joined) == WORDS * 3
    assert [chain.id for chain in joined._.bpm_chains] == list(range(1, 10))
    assert joined[len(doc)]._.bpm_antecedent is None
    assert joined._.bpm_resolved == " ".join([doc._.bpm_resolved] * 3)


def test_our_chains_are_kept_apart_from_another_docs_own(doc, base):
    other = marked_doc(base, "{Bo|1} lost {his|1} hat.")
    assert words_of(Doc.from_docs([doc, other])) == [*WORDS, ["Bo", "his"]]
    assert words_of(Doc.from_docs([other, doc])) == [["Bo", "his"], *WORDS]


def test_chains_merged_by_hand_stay_merged(doc):
    doc.spans["coref_clusters_1"] = [
        *doc.spans["coref_clusters_1"],
        *doc.spans.pop("coref_clusters_2"),
    ]
    assert words_of(doc)[0] == ["Anna", "Peter", "she", "his", "He", "her"]


@pytest.mark.parametrize("merged", [slice(0, 2), slice(6, 8), slice(1, 14)])
def test_tokens_merged_later_give_an_error_and_never_wrong_words(doc, merged):
    chain = doc._.bpm_chains[0]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[merged])
    readers = [lambda: doc._.bpm_chains, lambda: doc[0]._.bpm_chain, lambda: resolve(doc[:1])]
    for read in [*readers, lambda: chain.mentions, lambda: read_spans(doc)]:
        with pytest.raises(BpmError, match="Move 'bpm_coref' after"):
            read()
    write_chains(doc, [StoredChain([0, 1], [1, 2])])
    assert len(doc._.bpm_chains) == 1


def test_a_merge_after_the_last_mention_does_no_harm(base):
    doc = base("Ann said she likes New York.")
    write_chains(doc, [StoredChain([0, 2], [1, 3], [-1, 0], [None, 0.5])])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
    assert (words_of(doc), doc[2]._.bpm_confidence) == ([["Ann", "she"]], 0.5)


def test_a_chain_keeps_its_doc_alive_and_nothing_else_does(base):
    doc = base(TEXT)
    write_chains(doc, CHAINS)
    chain = doc[7]._.bpm_chain
    resolve(doc, descriptions=True, speakers=True)
    alive = weakref.ref(doc)
    del doc
    assert chain.name == "his car"
    del chain
    assert alive() is None


def test_work_does_not_grow_with_the_number_of_look_ups(monkeypatch):
    size = 2000
    doc = spacy.blank("en")("Ann " + "she " * (size - 1))
    write_chains(doc, [StoredChain(list(range(size)), list(range(1, size + 1)))])
    calls = []
    make_span = index.Entry.span
    monkeypatch.setattr(index.Entry, "span", lambda *args: calls.append(1) or make_span(*args))
    for token in doc:
        chain = token._.bpm_chain
        assert (chain.name, chain.mentions[0].text, len(chain)) == ("Ann", "Ann", size)
        assert resolve(doc[token.i : token.i + 1], descriptions=True).text == "Ann"
    assert len(calls) < 15 * size
    assert repr(chain).endswith("she, ... 1990 more]")
    alive = weakref.ref(doc)
    del doc, token, chain
    gc.collect()
    assert alive() is None
