"""The hint `apart`, and long lists of hints."""

import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import chains

from spacy_bpm import BpmError, process
from spacy_bpm.hints.reading import Spelling, read_hints

DECODERS = [{"@misc": f"spacy_bpm.{name}Decoder.v1"} for name in ("Consistent", "Greedy", "Beam")]
NAMESAKES = "Helen Marsh arrived. Marsh sat down, and she smiled. Helen Marsh left."
UNUSED = {
    "aliases": [[f"Helen Name{i} Ltd", f"N{i}"] for i in range(5000)],
    "apart": [[f"N{i}", f"Other{i} Marsh"] for i in range(5000)],
    "pronouns": {"he": [f"Name{i} Marsh" for i in range(5000)]},
}


def with_hints(base, text, **hints):
    doc = base.make_doc(text)
    doc._.bpm_hints = hints
    return doc


def joins(doc, one, other):
    return any({one, other} <= set(chain) for chain in chains(doc))


@pytest.mark.parametrize("decoder", DECODERS)
def test_apart_beats_namesakes_under_every_decoder(base, resolver, decoder):
    apart = [["Helen Marsh", "Marsh"]]
    plain = resolver(decoder=decoder)
    assert joins(plain(NAMESAKES), "Helen Marsh", "Marsh")
    for doc in (
        resolver(decoder=decoder, apart=apart)(NAMESAKES),
        plain(with_hints(base, NAMESAKES, apart=apart)),
    ):
        assert not joins(doc, "Helen Marsh", "Marsh")
        assert doc[1]._.bpm_chain == doc[-3]._.bpm_chain is not None
    assert joins(plain(NAMESAKES), "Helen Marsh", "Marsh")


NAMES = ["Lady Morton", "Miss Morton", "Morton", "Jane Morton", "Acme Ltd", "Acme Inc", "the firm"]


@pytest.fixture(scope="module")
def pipes(resolver):
    return [resolver(decoder=decoder, margin=-5) for decoder in DECODERS]


@given(
    st.lists(st.sampled_from([*NAMES, "she", "it"]), min_size=2, max_size=7),
    st.lists(st.sampled_from(NAMES), min_size=2, max_size=3, unique=True),
    st.integers(0, len(DECODERS) - 1),
)
def test_no_chain_holds_two_names_of_a_list(base, pipes, subjects, apart, decoder):
    text = " ".join(f"Then {subject} agreed." for subject in subjects)
    for chain in chains(pipes[decoder](with_hints(base, text, apart=[apart]))):
        assert len(set(chain) & set(apart)) <= 1


def test_apart_that_holds_already_changes_nothing(resolver):
    text = "Anna met Tom. Anna said that he was late. Tom apologised to her."
    assert chains(resolver(apart=[["Anna", "Tom"]])(text)) == chains(resolver()(text))


def test_an_alias_does_not_reach_a_name_that_is_kept_apart(resolver):
    resolve = resolver(aliases=[["Acme Ltd", "the Supplier"]], apart=[["Acme Ltd", "Acme Inc"]])
    doc = resolve("Acme Inc sued Acme Ltd today. The Supplier paid.")
    assert chains(doc) == [["Acme Ltd", "The Supplier"]]


def test_hints_for_a_name_hold_for_its_aliases(resolver):
    aliases = [["Nell", "Helen Marsh"]]
    doc = resolver(aliases=aliases, apart=[["Nell", "Marsh"]])(NAMESAKES)
    assert not joins(doc, "Helen Marsh", "Marsh")
    doc = resolver(aliases=aliases, pronouns={"he": ["Nell"]})("Helen Marsh came. He sat down.")
    assert chains(doc) == [["Helen Marsh", "He"]]


def test_a_speakers_label_does_not_join_names_that_are_kept_apart(nlp):
    text = "I agree. Mr Morton is here. Dr Morton is not."
    hints = {"apart": [["Mr Morton", "Dr Morton"]]}
    doc = process(nlp, text, speakers=[(0, 8, "Morton")], hints=hints)
    assert not joins(doc, "Mr Morton", "Dr Morton")


def test_explain_names_the_hint(base):
    config = {"apart": [["Helen Marsh", "Marsh"]]}
    pipe = spacy.blank("en", vocab=base.vocab).add_pipe("bpm_coref", config=config)
    assert "the hint `apart`" in str(pipe.explain(pipe(base(NAMESAKES))[4:5]))


@pytest.mark.parametrize(
    ("config", "hints"),
    [
        ({"aliases": [["IBM", "Big Blue"]], "apart": [["big blue", "Acme", "IBM"]]}, {}),
        ({"aliases": [["IBM", "It"], ["It", "Big Blue"]], "apart": [["IBM", "Big Blue"]]}, {}),
        ({"aliases": [["IBM", "Big Blue"]]}, {"apart": [["IBM", "Big Blue"]]}),
        ({"apart": [["IBM", "Big Blue"]]}, {"aliases": [["IBM", "Big Blue"]]}),
        ({"aliases": [["Acme", "the Supplier"]]}, {"apart": [["Acme", "Supplier"]]}),
    ],
)
def test_a_contradiction_with_aliases_is_an_error(base, resolver, config, hints):
    with pytest.raises(BpmError, match=r"`apart` separates .* but `aliases` makes them one"):
        resolver(**config)(with_hints(base, "Acme grew.", **hints))


@pytest.mark.parametrize(
    ("apart", "message"),
    [
        ("Anna", "`apart` in the config is 'Anna'"),
        (["Anna", "Tom"], "Entry 1 of `apart` in the config is 'Anna'"),
        ([["Anna", "Tom"], ["Eva"]], "Entry 2 .* two or more names"),
        ([["Anna", ""]], "Entry 1"),
        ([["Anna", "ANNA"]], "two spellings of one name"),
    ],
)
def test_a_malformed_list_is_an_error(resolver, apart, message):
    with pytest.raises(BpmError, match=message):
        resolver(apart=apart)


def test_an_error_in_a_long_list_shows_only_the_entry():
    with pytest.raises(BpmError, match=r"Entry 5001 of `aliases` in x is \['Acme', 7\]. Give"):
        read_hints({"aliases": [*UNUSED["aliases"], ["Acme", 7]]}, "x")


def test_a_doc_looks_only_at_the_hints_that_concern_it():
    hints = read_hints(UNUSED, "the config")
    found = hints.concerning({("helen",), ("marsh",), ("n7",)}, Spelling())
    assert found == ((), (("Helen Name7 Ltd", "N7"),), (("N7", "Other7 Marsh"),))
    assert pickle.loads(pickle.dumps(hints)) == hints


def test_unused_hints_change_nothing(base, nlp):
    doc = nlp(with_hints(base, NAMESAKES, **UNUSED))
    assert chains(doc) == chains(nlp(NAMESAKES))


def test_a_first_name_that_two_aliases_share_joins_neither(resolver):
    resolve = resolver(aliases=[["John Adams", "Quincy"], ["John Doe", "Buddy"]], margin=1000)
    assert chains(resolve("Quincy met Buddy. John left.")) == []
    assert chains(resolve("Quincy came. John left.")) == [["Quincy", "John"]]


def test_hints_that_are_changed_in_place_are_read_again(base, resolver):
    resolve, aliases = resolver(margin=1000), [["Acme", "Borg"]]
    text = "Acme hired Ana. Zorb pays well."
    assert chains(resolve(with_hints(base, text, aliases=aliases))) == []
    aliases[0].append("Zorb")
    assert chains(resolve(with_hints(base, text, aliases=aliases))) == [["Acme", "Zorb"]]
    with pytest.raises(BpmError, match="Entry 1"):
        resolve(with_hints(base, text, aliases=[np.array(["Acme", "Zorb", "Borg"])]))
