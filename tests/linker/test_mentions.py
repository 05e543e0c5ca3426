import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markup import chains

from spacy_bpm import BpmError
from spacy_bpm.linker.mentions import Mentions


@pytest.fixture(scope="module")
def mentions(resolver):
    resolve = resolver(singletons=True)
    return lambda text: {mention for chain in chains(resolve(text)) for mention in chain}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The owner of the shop smiled.", {"The owner of the shop", "the shop"}),
        ("The engineer who fixed the lift left.", {"The engineer who fixed the lift", "the lift"}),
        ("Ivo's bike lost its bell.", {"Ivo's", "Ivo's bike", "its", "its bell"}),
        ("Priya and Tom sang.", {"Priya and Tom", "Priya", "Tom"}),
        ("The Hong Kong election ended.", {"The Hong Kong election", "Hong Kong"}),
        ("Helen met Peter Dunn in Oslo.", {"Helen", "Peter Dunn", "Oslo"}),
        ("This is good.", {"This"}),
        ("Mr. Bennet read a book.", {"Mr. Bennet", "a book"}),
    ],
)
def test_default_finder(mentions, text, wanted):
    assert mentions(text) == wanted


def test_a_mention_cuts_neither_a_name_nor_a_quotation(mentions):
    found = mentions('Acme Ltd (the "Supplier") sells valves.')
    assert found == {"Acme Ltd", 'the "Supplier"', "valves"}


def test_the_default_finder_starts_from_the_noun_chunks(base, resolver):
    text = "After the storm, two neighbours gave Ana a ladder, and she mended the roof of her shed."
    doc = resolver(singletons=True)(text)
    assert all(chunk._.bpm_chain is not None for chunk in doc.noun_chunks)


def test_noun_chunks_as_they_are(resolver):
    resolve = resolver(mentions={"@misc": "spacy_bpm.NounChunks.v1"}, singletons=True)
    doc = resolve("The owner of the shop lost her keys. She sighed.")
    assert chains(doc) == [["The owner", "She"], ["the shop"], ["her keys"]]


def test_supplied_spans(base, resolver):
    resolve = resolver(mentions={"@misc": "spacy_bpm.SuppliedSpans.v1", "key": "mine"})
    doc = base.make_doc("Anna  called Peter because she needed his car.")
    doc.spans["mine"] = [doc[5:6], doc[0:2], doc[0:1], doc[1:2], doc[3:3]]
    assert chains(resolve(doc)) == [["Anna", "she"]]
    assert resolve("")._.bpm_chains == []
    with pytest.raises(BpmError, match=r"doc.spans\['mine'\]"):
        resolve("Anna left.")


def test_noun_chunks_need_parts_of_speech(base):
    pipe = base.create_pipe("bpm_coref", config={"mentions": {"@misc": "spacy_bpm.NounChunks.v1"}})
    with pytest.raises(BpmError, match="attribute_ruler"):
        pipe(base("Tom lost his hat.", disable=["attribute_ruler", "lemmatizer"]))


def around_heads(reaches):
    """Return a mention for each head, given how far it reaches to the left and to the right."""
    head = np.array(list(reaches)) + 3
    left, right = np.array(list(reaches.values())).T
    plain, sure = np.zeros(len(head), dtype=bool), np.ones(len(head))
    return Mentions(head - left, head + 1 + right, head, plain, sure).in_order()


def bounds_by_head(m):
    return dict(
        zip(m.head.tolist(), zip(m.start.tolist(), m.end.tolist(), strict=True), strict=True)
    )


def test_new_bounds_are_taken_unless_they_upset_the_order():
    old = around_heads({0: (0, 0), 1: (0, 0), 6: (0, 3)})
    new = around_heads({0: (0, 0), 1: (1, 0), 6: (1, 0)})
    assert bounds_by_head(old.with_bounds_of(new)) == {3: (3, 4), 4: (4, 5), 9: (8, 10)}


def test_new_bounds_that_would_cross_another_mention_are_not_taken():
    old = around_heads({0: (0, 0), 2: (0, 1), 6: (0, 0)})
    new = around_heads({0: (0, 2), 2: (0, 1), 6: (0, 1)})
    assert bounds_by_head(old.with_bounds_of(new)) == {3: (3, 4), 5: (5, 7), 9: (9, 11)}


def crossings(m):
    bounds = bounds_by_head(m).values()
    return {(a, b, c, d) for a, b in bounds for c, d in bounds if a < c < b < d}


REACHES = st.dictionaries(st.integers(0, 9), st.tuples(*[st.integers(0, 3)] * 2), min_size=1)


@given(REACHES, REACHES)
def test_mentions_with_new_bounds_are_the_same_ones_in_order(old, new):
    old, new = around_heads(old), around_heads(new)
    redrawn = old.with_bounds_of(new)
    assert redrawn.head.tolist() == redrawn.in_order().head.tolist() == old.head.tolist()
    assert crossings(redrawn) <= crossings(old)
    for head, bounds in bounds_by_head(redrawn).items():
        assert bounds in (bounds_by_head(old)[head], bounds_by_head(new).get(head))
