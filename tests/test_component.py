import io
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import chains
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_bpm import BpmError
from spacy_bpm.spans.store import StoredChain

TEXT = "Anna called Peter because she needed his car. He lent it to her."
CHAINS = [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]
TEXTS = [
    TEXT,
    "",
    "She left.",
    '"I lost my ticket," Clara told the guard. He shrugged at her, "unmoved',
    " \n ",
    "I know. The World Health Organization said it agreed.\n\nThe WHO published its reasons.",
    "Hello",
    "Peter Dunn met Anna. Dunn thanked her.",
]


def links(doc):
    return [
        [(m.start, m.end, str(m._.bpm_antecedent), m._.bpm_confidence) for m in chain]
        for chain in doc._.bpm_chains
    ]


@pytest.fixture(scope="module")
def expected(nlp):
    return [links(nlp(text)) for text in TEXTS]


@pytest.mark.parametrize("weights", ["en_max_margin", "en_max_antecedent"])
def test_first_example(resolver, weights):
    doc = resolver(weights=weights)(TEXT)
    assert chains(doc) == CHAINS
    assert list(doc.spans) == ["coref_clusters_1", "coref_clusters_2", "coref_clusters_3"]
    assert doc[0:1]._.bpm_confidence is None
    assert 0.5 < doc[4:5]._.bpm_confidence < 1


@pytest.mark.parametrize("text", ["", " ", "\n\n", "Hello", "she", "?"])
def test_no_chains_in_next_to_nothing(nlp, text):
    assert nlp(text)._.bpm_chains == []
    assert [doc._.bpm_chains for doc in nlp.pipe([text, text])] == [[], []]


@pytest.mark.parametrize("options", [{"batch_size": 1}, {"batch_size": 3}, {}, {"n_process": 2}])
def test_batches_equal_single_calls(nlp, expected, options):
    assert [links(doc) for doc in nlp.pipe(TEXTS, **options)] == expected


SPACED = "Anna Mr. Dunn he she it I you they the dog 's and , . \" ( ) said saw WHO"
WORDS = [*SPACED.split(), "\n", "\n\n"]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join), max_size=4))
def test_neighbours_in_a_batch_change_nothing(base, nlp, texts):
    pipe = nlp.get_pipe("bpm_coref")
    docs = list(base.pipe(texts))
    together = pipe.predict(docs)
    assert together == [pipe.predict([doc])[0] for doc in docs]
    for doc, found in zip(docs, together, strict=True):
        found = [item for item in found if isinstance(item, StoredChain)]
        edges = [i for chain in found for i in (*chain.starts, *(end - 1 for end in chain.ends))]
        assert not any(doc[i].is_space for i in edges)


def test_copies_of_the_pipeline_agree(nlp, expected, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path)):
        assert [links(copy(text)) for text in TEXTS] == expected


def names_in(pickled):
    """Return the classes and functions of this package that a pickle names."""
    names = set()

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Listing(io.BytesIO(pickled)).load()
    return {name for name in names if name.startswith("spacy_bpm")}


@pytest.mark.parametrize(
    "config",
    [
        {},
        {
            "mentions": {"@misc": "spacy_bpm.SuppliedSpans.v1", "key": "mine"},
            "candidates": {"@misc": "spacy_bpm.AllCandidates.v1"},
            "features": {"@misc": "spacy_bpm.EnglishFeatures.v1"},
            "objective": {"@misc": "spacy_bpm.MaxMargin.v1", "c": 2.0},
            "decoder": {"@misc": "spacy_bpm.BeamDecoder.v1", "width": 3},
            "model": {"@architectures": "spacy_bpm.LinearScorer.v1", "bits": 9},
            "pronouns": {"she": ["Peter"], "he": ["Anna"]},
            "aliases": [["Anna", "Annie"]],
            "apart": [["Anna", "Peter"]],
            "singletons": True,
            "spans_prefix": "who",
            "speakers_key": None,
            "scorer": None,
        },
    ],
)
def test_a_pickled_pipeline_names_one_function_and_keeps_every_setting(base, config):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("bpm_coref", name="coref", config=config)
    pipe.margin = 0.25
    pipe.set_error_handler(spacy.util.ignore_error)
    pickled = pickle.dumps(nlp)
    assert names_in(pickled) == {"spacy_bpm.factory.restore_pipe"}
    copy = pickle.loads(pickled).get_pipe("coref")
    assert (copy.name, copy.margin, copy.scorer) == ("coref", 0.25, pipe.scorer)
    assert copy.get_error_handler() is spacy.util.ignore_error
    assert (copy.model.id, copy.model.attrs) == (pipe.model.id, pipe.model.attrs)
    assert type(copy.blueprint.features) is type(pipe.blueprint.features)
    unlike = {"model": None, "features": None}
    assert vars(copy.blueprint) | unlike == vars(pipe.blueprint) | unlike
    doc = base(TEXT)
    doc.spans["mine"] = [doc[0:1], doc[2:3], doc[4:5]]
    assert copy.predict([doc]) == pipe.predict([doc]) != [[]]


class LinkNothing:
    consistent = False

    def __call__(self, pairs, scores, doc):
        return pairs.anaphor[:0]


def test_a_pickle_keeps_a_part_of_the_users_own(base):
    spacy.registry.misc.register("tests.LinkNothing.v1", func=lambda: LinkNothing())
    config = {"decoder": {"@misc": "tests.LinkNothing.v1"}}
    pipe = spacy.blank("en").add_pipe("bpm_coref", config=config)
    assert chains(pickle.loads(pickle.dumps(pipe))(base(TEXT))) == []


def test_plurals_survive_a_copy_of_the_prediction(base, nlp):
    pipe, doc = nlp.get_pipe("bpm_coref"), base("Anna met Tom. They had lunch.")
    pipe.set_annotations([doc], [list(found) for found in pipe.predict([doc])])
    assert [member.text for member in doc[4]._.bpm_members] == ["Anna", "Tom"]


def test_docbin_round_trip(nlp, expected):
    data = DocBin(docs=nlp.pipe(TEXTS)).to_bytes()
    docs = DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)
    assert [links(doc) for doc in docs] == expected


def test_predict_changes_nothing_and_a_second_run_replaces(base, nlp, resolver):
    doc = base(TEXT)
    nlp.get_pipe("bpm_coref").predict([doc])
    assert not doc.spans
    assert resolver(margin=1000)(nlp(TEXT))._.bpm_chains == []


def test_a_wider_margin_gives_fewer_links(resolver):
    text = " ".join(TEXTS)
    counts = [sum(map(len, chains(resolver(margin=m)(text)))) for m in (0, 1, 1000)]
    assert counts[0] > counts[1] > counts[2] == 0


def test_singletons_and_prefix(resolver):
    doc = resolver(singletons=True, spans_prefix="who")("Tom lost his hat in Oslo.")
    assert chains(doc) == [["Tom", "his"], ["his hat"], ["Oslo"]]
    assert list(doc.spans) == ["who_1", "who_2", "who_3"]


@pytest.mark.parametrize("decoder", ["Greedy", "Beam", "Consistent"])
@pytest.mark.parametrize("candidates", ["All", "Pruned"])
def test_decoders_and_candidates(resolver, decoder, candidates):
    resolve = resolver(
        decoder={"@misc": f"spacy_bpm.{decoder}Decoder.v1"},
        candidates={"@misc": f"spacy_bpm.{candidates}Candidates.v1"},
    )
    assert chains(resolve("Maria phoned Tom because she missed him.")) == [
        ["Maria", "she"],
        ["Tom", "him"],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["en_core_web_md", "en_core_web_lg"])
def test_other_base_pipelines(name):
    if not spacy.util.is_package(name):
        pytest.skip(f"{name} is not installed")
    other = spacy.load(name)
    other.add_pipe("bpm_coref")
    assert chains(other(TEXT)) == CHAINS


def test_a_tagger_and_a_parser_are_enough(nlp):
    assert chains(nlp(TEXT, disable=["ner", "lemmatizer", "attribute_ruler"])) == CHAINS


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
def test_after_merging(base, nlp, merger):
    doc = base(
        "Helen Marsh met Peter Dunn in Oslo. Marsh thanked him. "
        "She bought a red boat and sailed it."
    )
    doc = nlp.get_pipe("bpm_coref")(getattr(spacy.pipeline, merger)(doc))
    assert chains(doc) == [
        ["Helen Marsh", "Marsh", "She"],
        ["Peter Dunn", "him"],
        ["a red boat", "it"],
    ]


@pytest.mark.parametrize("missing", ["parser", "tagger"])
def test_a_missing_component_is_named(nlp, missing):
    with pytest.raises(BpmError, match=f"needs a {missing} to run before it"):
        nlp(TEXT, disable=[missing])


def test_placed_before_the_parser():
    early = spacy.load("en_core_web_sm")
    early.add_pipe("bpm_coref", before="parser")
    with pytest.raises(BpmError, match="last=True"):
        early(TEXT)


def test_a_language_without_weights():
    with pytest.raises(BpmError, match=r"language 'de'.*xx_context"):
        spacy.blank("de").add_pipe("bpm_coref")


def test_a_bare_vocab_is_refused(nlp):
    doc = Doc(Vocab(), ["She", "left"], tags=["PRP", "VBD"], deps=["nsubj", "ROOT"], heads=[1, 1])
    with pytest.raises(BpmError, match="bare Vocab"):
        nlp.get_pipe("bpm_coref")(doc)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"margn": 1}, "margn"),
        ({"margin": "wide"}, "margin"),
        ({"margin": float("nan")}, "margin"),
        ({"singletons": "sometimes"}, "singletons"),
        ({"spans_prefix": ""}, "spans_prefix"),
        ({"pronouns": {"xe": ["Sam"]}}, "'he', 'she', 'it' or 'they'"),
        ({"pronouns": {"she": "Sam"}}, "a list"),
        ({"pronouns": {"she": ["Sam"], "he": ["sam"]}}, "both"),
        ({"aliases": ["Acme", "the Supplier"]}, "one list of names for each"),
        ({"weights": "en_max_margn"}, "one of 'en_mini', 'en_max_margin'"),
    ],
)
def test_a_wrong_option_is_named(resolver, config, message):
    with pytest.raises(ValueError, match=message):
        resolver(**config)(TEXT)


@pytest.mark.parametrize("key", ["decoder", "features", "objective"])
def test_a_bare_name_is_no_registered_function(resolver, key):
    with pytest.raises(BpmError, match=f"`{key}` is 'beam'.*@misc"):
        resolver(**{key: "beam"})


def test_weights_of_a_renamed_pipe(resolver, tmp_path):
    saved = spacy.blank("en")
    saved.add_pipe("bpm_coref", name="coref")
    saved.to_disk(tmp_path)
    assert chains(resolver(weights=str(tmp_path))("Tom lost his hat.")) == [["Tom", "his"]]
