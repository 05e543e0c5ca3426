import csv
import random
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_bpm.errors import BpmError
from spacy_bpm.formats import Report, fill_words, read_documents
from spacy_bpm.metrics import CorpusScorer, score_coref
from spacy_bpm.metrics.pairing import pair_documents
from spacy_bpm.spans.keys import PARTIAL_KEY


def score(*documents, singletons=False, partial=False):
    scorer = CorpusScorer(singletons=singletons)
    for gold, predicted in documents:
        scorer.add(gold, predicted, partial=partial)
    return {key.removeprefix("coref_"): value for key, value in scorer.scores().items()}


def test_values_worked_out_by_hand():
    scores = score((["abc", "defg"], ["ab", "cd", "fghi"]))
    expected = {
        "muc": (2 / 5, 2 / 5),
        "bcub": ((4 / 3 + 1 / 3 + 1 / 4 + 4 / 4) / 7, (4 / 2 + 1 / 2 + 1 / 2 + 4 / 4) / 8),
        "ceafe": ((4 / 5 + 4 / 8) / 2, (4 / 5 + 4 / 8) / 3),
        "lea": ((3 * 1 / 3 + 4 * 1 / 6) / 7, (2 * 1 + 2 * 0 + 4 * 1 / 6) / 8),
        "mention": (6 / 7, 6 / 8),
    }
    for name, (recall, precision) in expected.items():
        assert (scores[f"{name}_r"], scores[f"{name}_p"]) == pytest.approx((recall, precision))
    assert scores["conll_f"] == pytest.approx((2 / 5 + 5 / 11 + 13 / 25) / 3)


def test_counts_are_summed_over_documents_not_averaged():
    assert score((["abcd"], ["abcd"]), (["ab"], []))["muc_r"] == 3 / 4


def test_singletons_are_dropped_on_both_sides_unless_asked():
    document = (["ab", "c"], ["ab", "d"])
    assert set(score(document).values()) == {1.0}
    assert score(document, singletons=True)["mention_f"] == pytest.approx(2 / 3)


def test_a_repeated_mention_counts_once_in_its_first_chain():
    assert set(score((["ab", "cd"], ["aab", "bcd"])).values()) == {1.0}


def test_nothing_to_score_gives_zeros():
    assert set(score(([], [])).values()) == set(score().values()) == {0.0}


def test_partial_gold_judges_only_what_it_marks():
    gold = ["ap", "b"]
    assert score((gold, ["axp", "by", "zw"]), partial=True)["conll_f"] == 1
    assert score((gold, ["abp"]), partial=True)["muc_p"] == 1 / 2


partitions = st.dictionaries(st.integers(0, 11), st.integers(0, 4)).map(
    lambda chain_of: [{m for m in chain_of if chain_of[m] == c} for c in set(chain_of.values())]
)


def naive_recalls(key, response):
    def links(chain):
        return set(combinations(sorted(chain), 2)) or {(*chain, *chain)}

    found = set().union(*response)
    mentions = sum(map(len, key))
    pieces = [sum(bool(k & r) for r in response) + len(k - found) for k in key]
    pairings = permutations(response + [set()] * (len(key) - len(response)), len(key))
    all_links = set().union(*map(links, response))
    fractions = {
        "muc": (mentions - sum(pieces), mentions - len(key)),
        "bcub": (
            sum(len(k & r) / len(k) for k in key for m in k for r in response if m in r),
            mentions,
        ),
        "ceafe": (
            max(
                sum(2 * len(k & r) / (len(k) + len(r)) for k, r in zip(key, pairing, strict=True))
                for pairing in pairings
            ),
            len(key),
        ),
        "lea": (sum(len(k) * len(links(k) & all_links) / len(links(k)) for k in key), mentions),
    }
    return {name: top / bottom if bottom else 0 for name, (top, bottom) in fractions.items()}


@given(partitions, partitions)
def test_the_measures_equal_their_definitions(gold, predicted):
    scores = score((gold, predicted), singletons=True)
    for kind, sides in (("r", (gold, predicted)), ("p", (predicted, gold))):
        for name, value in naive_recalls(*sides).items():
            assert scores[f"{name}_{kind}"] == pytest.approx(value)


@pytest.mark.parametrize("seed", range(5))
def test_the_pairing_for_books_equals_the_dense_one(seed, monkeypatch):
    rng = random.Random(seed)

    def partition(n_chains):
        chains = [[] for _ in range(n_chains)]
        for mention in rng.sample(range(2000), 1500):
            chains[int(n_chains * rng.random() ** 2)].append(mention)
        return chains

    document = partition(rng.randint(200, 600)), partition(rng.randint(200, 600))
    dense = score(document)
    monkeypatch.setattr("spacy_bpm.metrics.scorer._MAX_DENSE_PAIRS", 0)
    assert score(document) == pytest.approx(dense)


def test_a_book_whose_chains_all_overlap():
    gold = [range(start, start + 3) for start in range(0, 90_000, 3)]
    shifted = [range(start + 1, start + 4) for start in range(0, 90_000, 3)]
    assert score((gold, shifted))["ceafe_f"] == pytest.approx(2 / 3)


def doc_with(words, *chains, spaces=None, prefix="coref_clusters"):
    doc = Doc(Vocab(), words=words, spaces=spaces)
    for number, chain in enumerate(chains, 1):
        doc.spans[f"{prefix}_{number}"] = [doc[start:end] for start, end in chain]
    return doc


@pytest.mark.parametrize("spaces", [[False, False, True, True, True], None])
def test_examples_are_aligned_by_character(spaces):
    gold = doc_with(["Ann", "-", "Lee", "hid", "herself"], [(0, 3), (4, 5)], spaces=spaces)
    right = doc_with(["Ann-Lee", "hid", "herself"], [(0, 1), (2, 3)])
    wrong = doc_with(["Ann-Lee", "hid", "herself"], [(0, 2), (2, 3)])
    assert score_coref([Example(right, gold)])["coref_conll_f"] == 1
    assert score_coref([Example(wrong, gold)])["coref_mention_f"] == 1 / 2


def test_examples_of_different_texts_are_refused():
    with pytest.raises(BpmError, match="they differ"):
        score_coref([Example(doc_with(["Ann"]), doc_with(["Bob"]))])


def test_score_coref_takes_a_prefix_singletons_and_a_partial_reference():
    words = list("abcde")
    gold = doc_with(words, [(0, 1), (1, 2)], [(4, 5)], prefix="own")
    predicted = doc_with(words, [(0, 1), (1, 2)], [(2, 3), (3, 4)], prefix="own")
    examples = [Example(predicted, gold)]
    assert score_coref(examples, spans_prefix="own")["coref_muc_p"] == 1 / 2
    assert score_coref(examples, spans_prefix="own", singletons=True)["coref_mention_r"] == 2 / 3
    gold.spans[PARTIAL_KEY] = [gold[:]]
    assert score_coref(examples, spans_prefix="own")["coref_conll_f"] == 1


@pytest.mark.slow
def test_the_official_scorers_own_cases(data_dir):
    folder = data_dir / "scorer-cases"
    rows = list(csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 108
    for row in rows:
        report = Report()
        key, response = (
            list(read_documents(folder / row[side], report=report)) for side in ("key", "response")
        )
        [(gold, predicted)] = pair_documents(key, response, report)
        scores = score((gold.chains, predicted.chains), singletons=True)
        assert (scores[f"{row['metric']}_r"], scores[f"{row['metric']}_p"]) == pytest.approx(
            (float(row["recall"]), float(row["precision"])), abs=1e-6
        ), row


@pytest.mark.slow
def test_the_official_scores_of_xrenner(data_dir):
    output = list(read_documents(data_dir / "scorer-cases/xrenner-ontogum-test.jsonl"))
    folder = data_dir / "gum/coref/ontogum/conll"
    gold = list(read_documents(folder / f"{document.id}.conll" for document in output))
    pairs = zip(gold, fill_words(output, gold), strict=True)
    scores = score(*((key.chains, response.chains) for key, response in pairs))
    # The official scorer cuts its figures off instead of rounding them.
    printed = [int(scores[f"{name}_f"] * 10_000) for name in ("muc", "bcub", "ceafe", "conll")]
    assert printed == [5880, 4764, 4231, 4958]
