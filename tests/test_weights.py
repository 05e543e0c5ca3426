import io
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st
from markup import chains, marked_doc
from spacy.training import Example
from thinc.api import Model, chain

from spacy_bpm import BpmError
from spacy_bpm.ml.linear import build_linear_scorer
from spacy_bpm.weights import Weights, find_weights, load_weights

FORMAT_1 = Path(__file__).parent / "released/0.1.0/pipeline/bpm_coref/weights.npz"
TEXT = "Maria phoned Tom because she missed him."


def rewritten(**changes):
    arrays = dict(np.load(FORMAT_1)) | changes
    buffer = io.BytesIO()
    np.savez(buffer, **{name: array for name, array in arrays.items() if array is not None})
    return buffer.getvalue()


def header(**fields):
    return np.frombuffer(json.dumps(fields).encode(), dtype=np.uint8)


def flipped(data):
    return data[:5000] + bytes([data[5000] ^ 255]) + data[5001:]


SHIPPED = find_weights("en_max_margin").read_bytes()
OLD = np.load(FORMAT_1)
FAULTS = {
    "empty": (lambda: b"", "damaged"),
    "cut short": (lambda: SHIPPED[:-100], "damaged"),
    "one byte flipped": (lambda: flipped(SHIPPED), "damaged"),
    "a pickle": (lambda: pickle.dumps({"links": 1}), "damaged"),
    "a pickled array": (lambda: rewritten(links=np.array([{}], dtype=object)), "damaged"),
    "no table": (lambda: rewritten(boundaries=None), "damaged"),
    "odd size": (lambda: rewritten(links=np.zeros(1000, np.float32)), "damaged"),
    "not numbers": (lambda: rewritten(links=np.full(256, np.nan, np.float32)), "damaged"),
    "few columns": (
        lambda: rewritten(lexicon_entries=OLD["lexicon_entries"][:, :3]),
        "damaged",
    ),
    "unknown codes": (lambda: rewritten(lexicon_entries=OLD["lexicon_entries"] + 99), "damaged"),
    "cut calibration": (lambda: rewritten(calibration=OLD["calibration"][:5]), "damaged"),
    "NaN calibration": (lambda: rewritten(calibration=OLD["calibration"] * np.nan), "damaged"),
    "words for numbers": (lambda: rewritten(calibration=np.array(["a"] * 23)), "damaged"),
    "no parameters": (lambda: rewritten(links=None), "damaged"),
    "newer format": (lambda: rewritten(header=header(format=99)), "format 99.*Upgrade"),
    "other features": (lambda: rewritten(header=header(format=1, feature_set="en.9")), "'en.9'"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_weights(resolver, tmp_path, fault):
    make, message = FAULTS[fault]
    (tmp_path / "w.npz").write_bytes(make())
    with pytest.raises(BpmError, match=message):
        resolver(weights=str(tmp_path / "w.npz"))(TEXT)


@pytest.fixture
def linkless(tmp_path):
    """A pipeline on weights of its own, which link nothing."""
    weights = load_weights("en_max_margin")
    weights.params["W"][:] = 0
    weights.save(tmp_path / "own.npz")
    nlp = spacy.blank("en")
    nlp.add_pipe("bpm_coref", config={"weights": str(tmp_path / "own.npz")})
    return nlp


def test_copies_keep_their_own_weights_when_the_source_is_gone(base, linkless, tmp_path):
    pickled = pickle.dumps(linkless)
    linkless.to_disk(tmp_path / "saved")
    (tmp_path / "own.npz").unlink()
    from_bytes = spacy.blank("en")
    from_bytes.add_pipe("bpm_coref")
    from_bytes.from_bytes(linkless.to_bytes())
    for copy in (pickle.loads(pickled), spacy.load(tmp_path / "saved"), from_bytes):
        assert chains(copy(base(TEXT))) == []


def test_the_shipped_weights_never_stand_in_for_lost_ones(linkless, tmp_path):
    linkless.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved" / "bpm_coref")
    with pytest.raises(BpmError, match="no bpm_coref weights at"):
        spacy.load(tmp_path / "saved")


def test_options_can_be_overridden_on_load(base, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("bpm_coref", config={"pronouns": {"she": ["Tom"], "he": ["Maria"]}})
    nlp.to_disk(tmp_path)
    assert ["Tom", "she"] in chains(spacy.load(tmp_path)(base(TEXT)))
    strict = spacy.load(tmp_path, config={"components.bpm_coref.margin": 1000})
    assert chains(strict(base(TEXT))) == []


@spacy.registry.architectures("tests.ScaledScorer.v1")
def make_scaled_scorer():
    def forward(model, scores, is_train):
        return scores * model.get_param("scale"), lambda d_scores: d_scores

    def init(model, X=None, Y=None):
        model.set_param("scale", np.full(1, 3, dtype=np.float32))

    scale = Model("scale", forward, init=init, params={"scale": None})
    return chain(build_linear_scorer(10), scale)


def test_every_parameter_and_table_is_saved(base, tmp_path):
    nlp = spacy.blank("en")
    model = {"@architectures": "tests.ScaledScorer.v1"}
    pipe = nlp.add_pipe("bpm_coref", config={"model": model})
    reference = marked_doc(base, "{Maria|1} phoned Tom because {she|1} missed him.")
    pipe.initialize(lambda: [Example(base(TEXT), reference)])
    pipe.weights.tables = {**pipe.weights.tables, "own": np.arange(3)}
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path).get_pipe("bpm_coref")
    assert loaded.model.layers[1].get_param("scale").tolist() == [3]
    assert loaded.weights.tables["own"].tolist() == [0, 1, 2]
    copied = srsly.pickle_loads(srsly.pickle_dumps(loaded))
    assert copied.model.layers[1].get_param("scale").tolist() == [3]


def test_a_config_that_names_the_first_functions_takes_the_shipped_weights(resolver):
    resolve = resolver(
        features={"@misc": "spacy_bpm.EnglishFeatures.v1"},
        mentions={"@misc": "spacy_bpm.FullPhrases.v1"},
    )
    assert chains(resolve(TEXT)) == [["Maria", "she"], ["Tom", "him"]]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model": {"@architectures": "tests.ScaledScorer.v1"}}, "do not fit the pipe's `model`"),
        (
            {"weights": "xx_context", "mentions": {"@misc": "spacy_bpm.FullPhrases.v1"}},
            "Leave `mentions` out",
        ),
    ],
)
def test_parts_that_do_not_fit_the_weights(resolver, config, message):
    with pytest.raises(BpmError, match=message):
        resolver(**config)(TEXT)


@settings(max_examples=25)
@given(st.integers(0, 400), st.integers(0, 7))
def test_any_flipped_bit_is_harmless_or_a_clear_error(place, bit):
    arrays = {"header": header(format=2, feature_set="en.1"), "params.W": np.ones(8, np.float32)}
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    data = bytearray(buffer.getvalue())
    data[place] ^= 1 << bit
    try:
        assert Weights.from_bytes(bytes(data), "x").params["W"].tolist() == [1] * 8
    except BpmError as error:
        assert "damaged" in str(error)


def test_training_from_zero_keeps_the_feature_set_of_a_path(base):
    pipe = spacy.blank("en").add_pipe("bpm_coref", config={"weights": str(FORMAT_1)})
    reference = marked_doc(base, "{Maria|1} phoned Tom because {she|1} missed him.")
    pipe.initialize(lambda: [Example(base(TEXT), reference)])
    assert pipe.weights.feature_set == "en.1"


def test_reading_the_loss_keeps_the_threshold(base):
    pipe = spacy.blank("en").add_pipe("bpm_coref")
    reference = marked_doc(base, "{Maria|1} phoned Tom because {she|1} missed him.")
    pipe.update([Example(base(TEXT), reference)])
    assert pipe.weights.threshold == load_weights("en_mini").threshold > 0


def test_a_saved_config_holds_no_absolute_path(base, tmp_path):
    load_weights("en_max_margin").save(tmp_path / "mine.npz")
    nlp = spacy.blank("en", vocab=base.vocab)
    config = {"weights": str(tmp_path / "mine.npz"), "encoder": str(tmp_path), "margin": 0.25}
    nlp.add_pipe("bpm_coref", name="coref", config=config | {"aliases": [["Ke$ha", "Sebert"]]})
    nlp.to_disk(tmp_path / "saved")
    saved = spacy.util.load_config(tmp_path / "saved/config.cfg", interpolate=True)
    assert saved["components"]["coref"]["aliases"] == [["Ke$ha", "Sebert"]]
    assert tmp_path.name not in (tmp_path / "saved/config.cfg").read_text()
    data = nlp.to_bytes(exclude=["config"])
    assert tmp_path.name.encode() not in data
    (tmp_path / "mine.npz").unlink()
    pipe = spacy.load(tmp_path / "saved").get_pipe("coref")
    assert (pipe.margin, len(pipe(base("Tom lost his hat."))._.bpm_chains)) == (0.25, 1)
    again = type(nlp).from_config(nlp.config).from_bytes(data).get_pipe("coref")
    assert again.to_bytes() == pipe.to_bytes()


def test_a_saved_config_keeps_only_the_paths_that_other_pipes_work_with(tmp_path):
    load_weights("en_max_margin").save(tmp_path / "mine.npz")
    config = spacy.blank("en").config.copy()
    config["paths"] |= {"train": "/home/ada/a.spacy", "mine": str(tmp_path / "mine.npz")}
    config["paths"]["rules"] = "/srv/rules"
    config["corpora"]["dev"]["path"] = "/home/ada/b.spacy"
    config["nlp"]["pipeline"] = ["span_ruler", "bpm_coref"]
    config["components"] = {
        "span_ruler": {"factory": "span_ruler", "spans_key": "${paths.rules}"},
        "bpm_coref": {"factory": "bpm_coref", "weights": "${paths.mine}"},
    }
    spacy.util.load_model_from_config(config, auto_fill=True).to_disk(tmp_path / "saved")
    text = (tmp_path / "saved/config.cfg").read_text()
    assert "/home/ada" not in text and tmp_path.name not in text
    saved = spacy.load(tmp_path / "saved")
    assert saved.config["paths"]["train"] == "a.spacy"
    assert saved.get_pipe("span_ruler").key == "/srv/rules"
