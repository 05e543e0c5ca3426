import io
import json
import pickle
import shutil

import numpy as np
import pytest
import spacy
from markup import chains

from spacy_bpm import BpmError
from spacy_bpm.linker.weights import find_weights, load_weights

TEXT = "Maria phoned Tom because she missed him."


def rewritten(**changes):
    arrays = dict(np.load(find_weights("en_max_margin"))) | changes
    buffer = io.BytesIO()
    np.savez(buffer, **{name: array for name, array in arrays.items() if array is not None})
    return buffer.getvalue()


def header(**fields):
    return np.frombuffer(json.dumps(fields).encode(), dtype=np.uint8)


def flipped(data):
    return data[:5000] + bytes([data[5000] ^ 255]) + data[5001:]


SHIPPED = find_weights("en_max_margin").read_bytes()
FAULTS = {
    "empty": (lambda: b"", "damaged"),
    "cut short": (lambda: SHIPPED[:-100], "damaged"),
    "one byte flipped": (lambda: flipped(SHIPPED), "damaged"),
    "a pickle": (lambda: pickle.dumps({"links": 1}), "damaged"),
    "a pickled array": (lambda: rewritten(links=np.array([{}], dtype=object)), "damaged"),
    "no table": (lambda: rewritten(boundaries=None), "damaged"),
    "odd size": (lambda: rewritten(links=np.zeros(1000, np.float32)), "damaged"),
    "not numbers": (lambda: rewritten(links=np.full(256, np.nan, np.float32)), "damaged"),
    "newer format": (lambda: rewritten(header=header(format=2)), "format 2.*Upgrade"),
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
    weights.links[:] = 0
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
