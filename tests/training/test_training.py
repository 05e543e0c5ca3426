import pickle

import numpy as np
import pytest
import spacy
from markup import chains, marked_doc
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_bpm import BpmError
from spacy_bpm.spans.keys import PARTIAL_KEY
from spacy_bpm.training import minibatch
from spacy_bpm.training.adagrad import AdaGrad
from spacy_bpm.training.calibration import calibrate, calibration_error
from spacy_bpm.training.corpus import ParsedCorpus

# The opposite of what the shipped weights say, so that only training can explain it.
ODD = [
    "The doctor met {the lawyer|1} before {she|1} left.",
    "A pilot saw {a sailor|1} when {he|1} landed.",
]


def examples_of(base, markups):
    references = [marked_doc(base, markup) for markup in markups]
    return [Example(base(reference.text), reference) for reference in references]


def fresh(base, **config):
    nlp = spacy.blank("en", vocab=base.vocab)
    return nlp, nlp.add_pipe("bpm_coref", config=config)


@pytest.mark.parametrize("objective", ["MaxMargin", "LatentMaxMargin", "MaxAntecedent"])
@pytest.mark.parametrize(
    "optimizer", [lambda: AdaGrad(0.1, 1.0), lambda: None], ids=["ada", "adam"]
)
def test_overfit_save_and_load(base, tmp_path, objective, optimizer):
    nlp, _ = fresh(
        base, objective={"@misc": f"spacy_bpm.{objective}.v1", "c": 0.01}, model={"bits": 14}
    )
    examples = examples_of(base, ODD)
    sgd = optimizer() or nlp.create_optimizer()
    nlp.initialize(lambda: examples)
    assert chains(nlp(base(examples[0].text))) == []
    losses = [nlp.update(examples, sgd=sgd)["bpm_coref"] for _ in range(40)]
    assert losses[-1] < losses[0] / 2
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = copy(base(examples[0].text))
        assert chains(doc) == [["the lawyer", "she"]]
        assert doc[6:7]._.bpm_confidence is None
    assert nlp.evaluate(examples)["coref_conll_f"] == 1


def test_fine_tuning_starts_from_the_shipped_weights_and_keeps_their_calibration(base):
    nlp, _ = fresh(base)
    nlp.update(examples_of(base, ODD), sgd=AdaGrad(0.001, 1.0))
    doc = nlp(base("Maria phoned Tom because she missed him."))
    assert chains(doc) == [["Maria", "she"], ["Tom", "him"]]
    assert doc[4:5]._.bpm_confidence > 0.5


def test_initialize_without_data_keeps_the_weights(base):
    nlp, _ = fresh(base)
    nlp.initialize()
    assert nlp(base("Tom lost his hat."))[2:3]._.bpm_confidence > 0.5


def test_features_are_computed_once(base, monkeypatch):
    made = []
    make_lesson = minibatch.make_lesson
    monkeypatch.setattr(minibatch, "make_lesson", lambda *a: made.append(a) or make_lesson(*a))
    nlp, _ = fresh(base)
    examples = examples_of(base, ODD)
    for _ in range(3):
        nlp.update(examples)
    assert len(made) == len(examples)


def test_an_epoch_adds_the_l2_term_once_around_the_starting_weights(base):
    _, pipe = fresh(base)
    examples = examples_of(base, ODD)
    pipe.initialize(lambda: examples, weights="en_max_margin")
    assert pipe.trainer.regularize(examples, c=3.0) == 0
    change = np.linspace(-0.1, 0.1, 2**20, dtype="f")
    pipe.model.set_param("W", pipe.model.get_param("W") + change)
    total = sum(pipe.trainer.regularize([example], c=3.0) for example in examples)
    assert total == pytest.approx(1.5 * np.square(change).sum(), rel=1e-4)
    assert np.allclose(pipe.model.get_grad("W"), 3 * change, atol=1e-6)


def test_get_loss_at_zero_weights(base):
    every_pair = {"@misc": "spacy_bpm.AllCandidates.v1"}
    _, pipe = fresh(base, objective={"@misc": "spacy_bpm.MaxMargin.v1"}, candidates=every_pair)
    # Tom: null alone. "his hat": null against Tom. "his": Tom against null and "his hat".
    loss, gradient = pipe.get_loss(examples_of(base, ["{Tom|1} lost {his|1} hat."]), np.zeros(6))
    assert loss == 1.5
    assert gradient.tolist() == [0, -1, 1, 1, 1, -2]


def test_training_reports_its_reach(base, capsys):
    nlp, _ = fresh(base)
    nlp.initialize(
        lambda: examples_of(base, ["Prices {rose|1}. {That|1} hurt {us|2} and {our|2} firm."])
    )
    assert "reaches 3 of 4 gold mentions" in capsys.readouterr().out


def test_data_without_chains_names_the_keys(base):
    nlp, _ = fresh(base)
    with pytest.raises(BpmError, match=r"doc.spans\['coref_clusters_1'\]"):
        nlp.initialize(lambda: examples_of(base, ["Nothing is marked here."]))


def test_unparsed_data_is_refused(base):
    reference = marked_doc(base.make_doc, ODD[0])
    with pytest.raises(BpmError, match="spacy-bpm convert"):
        fresh(base)[0].update([Example(base.make_doc(reference.text), reference)])


def taught(base, markup, partial):
    """For each mention that teaches something: how many candidates, and whether null is right."""
    (example,) = examples_of(base, [markup])
    if partial:
        example.reference.spans[PARTIAL_KEY] = [example.reference[:]]
    gold = fresh(base)[1].trainer.lesson([example]).gold
    return [
        (int((gold.anaphor == i).sum()), bool(gold.correct[gold.anaphor == i][0]))
        for i in np.unique(gold.anaphor)
    ]


def test_what_is_unmarked_in_partial_data_is_unknown(base):
    markup = "{Ann|1} told Sue about {Eve|2}, and {she|1} laughed."
    assert taught(base, markup, partial=False) == [(1, True), (2, True), (3, True), (4, False)]
    assert taught(base, markup, partial=True) == [(1, True), (2, True), (3, False)]


def test_a_pronoun_whose_antecedent_may_be_unmarked_teaches_nothing(base):
    assert taught(base, "Ann met {Eve|1}, and {she|2} laughed.", partial=True) == [(1, True)]


def test_an_antecedent_out_of_reach_does_not_teach_null(base):
    assert taught(base, "Prices {rose|1}, and {it|1} hurt.", partial=False) == [(1, True)]


def test_gold_is_aligned_by_character(base):
    reference = spacy.tokens.Doc(base.vocab, ["Mary Ann", "lost", "her", "hat"])
    reference.spans["coref_clusters_1"] = [reference[0:1], reference[2:3]]
    gold = fresh(base)[1].trainer.lesson([Example(base(reference.text), reference)]).gold
    assert gold.correct[gold.anaphor == 2].tolist() == [False, False, True]


def test_the_reader_keeps_the_parse_and_hides_the_gold(base, tmp_path):
    DocBin(docs=[marked_doc(base, ODD[0])]).to_disk(tmp_path / "train.spacy")
    (example,) = ParsedCorpus(tmp_path, "coref_clusters")(base)
    assert example.predicted.has_annotation("DEP") and not example.predicted.spans
    assert chains(example.reference) == [["the lawyer", "she"]]
    (tmp_path / "train.spacy").write_text("text")
    with pytest.raises(BpmError, match="damaged"):
        ParsedCorpus(tmp_path, "coref_clusters")(base)


def test_calibration_follows_the_labels(base):
    nlp, pipe = fresh(base)
    right, wrong = (marked_doc(base, m) for m in ("{Tom|1} lost {his|1} hat.", "Tom lost his hat."))
    assert calibrate(pipe, [right] * 30 + [wrong] * 70)[0] == 100
    assert nlp(base(right.text))[2:3]._.bpm_confidence == pytest.approx(0.3, abs=0.03)
    with pytest.raises(BpmError, match="needs 20"):
        calibrate(pipe, [right])


def test_calibration_error_by_hand():
    confidence = np.repeat([0.6, 0.9], 10)
    right = np.array([True, False] * 5 + [True] * 10)
    assert calibration_error(confidence, right) == pytest.approx(0.1)


def test_resuming_on_data_without_chains_does_no_harm(base):
    pipe = base.create_pipe("bpm_coref")
    shipped = pipe.to_bytes()
    (example,) = examples_of(base, ["{Tom|1} lost {his|1} hat."])
    example.reference.spans["coref_1"] = list(example.reference.spans.pop("coref_clusters_1"))
    with pytest.warns(UserWarning, match="coref_clusters_1.*coref_1"):
        pipe.update([example], sgd=pipe.create_optimizer())
    with pytest.raises(BpmError, match="no chain of two or more"):
        pipe.update([example] * 100)
    assert pipe.to_bytes() == shipped


def test_edited_labels_count(base):
    _, pipe = fresh(base)
    (example,) = examples_of(base, ["{Tom|1} saw Ivo and {he|1} waved."])
    before = pipe.get_loss([example], np.zeros(len(pipe.trainer.lesson([example]).gold.anaphor)))
    example.reference.spans["coref_clusters_1"] = [example.reference[2:3], example.reference[4:5]]
    assert pipe.get_loss([example], np.zeros(len(before[1])))[1].tolist() != before[1].tolist()
    with pytest.raises(BpmError, match="not the chains of `predict`"):
        pipe.get_loss([example], pipe.predict([example.predicted]))


def test_training_goes_on_after_loading_weights_of_another_size(base, nlp):
    small, pipe = fresh(base, model={"bits": 10})
    examples = examples_of(base, ODD)
    small.initialize(lambda: examples)
    pipe.update(examples)
    pipe.from_bytes(nlp.get_pipe("bpm_coref").to_bytes())
    assert pipe.update(examples)["bpm_coref"] > 0
    assert pipe.model.get_grad("W").shape == (2**20,)
