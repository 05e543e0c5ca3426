"""The shipped weights keep their scores. Each floor lies just under what they score."""

import pytest

from scripts import corpora
from scripts.benchmark import accuracy
from scripts.benchmark.replacements import measure_replacements, with_gum_chains
from scripts.scoring import make_pipe, predict
from spacy_bpm.formats import to_docs
from spacy_bpm.metrics import score_coref

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def dev(base, data_dir):
    with pytest.warns(UserWarning, match="GUM_reddit"):
        return list(to_docs(corpora.gum(data_dir, "dev"), base))


@pytest.mark.parametrize(
    ("weights", "floor"), [("en_mini", 64.2), ("en_max_margin", 61.7), ("en_max_antecedent", 61.4)]
)
def test_ontogum_dev(dev, weights, floor):
    pipe = make_pipe(weights=weights)
    examples = predict(pipe, dev)
    assert 100 * score_coref(examples)["coref_conll_f"] >= floor
    assert accuracy.confidence_error(examples) <= 0.04
    assert accuracy.finder_recall(pipe, dev)[0] >= 89


@pytest.mark.filterwarnings("ignore:Skipped 2 documents")
def test_the_default_threshold_puts_in_right_names(dev, data_dir):
    pipe = make_pipe()
    judged = measure_replacements(pipe, with_gum_chains(dev, data_dir, "dev"))
    precision, recall = judged.precision_and_recall(pipe.weights.threshold)
    assert precision >= 91.5 and recall >= 48


@pytest.mark.parametrize(("weights", "floor"), [("en_mini", 83.8), ("en_max_margin", 72.3)])
def test_gap_validation(base, data_dir, weights, floor):
    documents = list(corpora.gap(data_dir, "validation"))
    docs = make_pipe(weights=weights).pipe(base.pipe(document.text for document in documents))
    f1 = accuracy.gap_f1(documents, docs)
    assert f1["overall"] >= floor and f1["feminine"] >= 0.95 * f1["masculine"]


@pytest.mark.parametrize(("weights", "floor"), [("en_mini", 81.2), ("en_max_margin", 78.5)])
def test_winobias(base, data_dir, weights, floor):
    pipe = make_pipe(weights=weights)
    parts = (list(to_docs(corpora.winobias(data_dir, side), base)) for side in ("pro", "anti"))
    pro, anti = (accuracy.winobias_accuracy(predict(pipe, docs)) for docs in parts)
    assert min(pro, anti) >= floor and abs(pro - anti) <= 5
