"""spaCy's own checks accept every config."""

import pytest
import spacy
from markup import marked_doc
from project_copy import ROOT
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import BLANK_MODEL_MIN_THRESHOLD, debug_data
from spacy.tokens import DocBin

pytestmark = pytest.mark.parametrize(
    "config",
    [
        pytest.param(path, id=path.name, marks=[pytest.mark.slow] * ("context" in path.name))
        for path in sorted(ROOT.glob("configs/*.cfg"))
    ],
)


@pytest.fixture(scope="module")
def corpus(base, tmp_path_factory):
    """The fewest Docs that `debug data` accepts."""
    path = tmp_path_factory.mktemp("corpus") / "train.spacy"
    doc = marked_doc(base, "{Tom|1} lost {his|1} hat.")
    DocBin(docs=[doc] * BLANK_MODEL_MIN_THRESHOLD).to_disk(path)
    return str(path)


def test_debug_config(config, capsys):
    debug_config(config)
    assert "Config is valid" in capsys.readouterr().out


def test_debug_data(config, corpus, capsys):
    paths = {"paths.train": corpus, "paths.dev": corpus}
    debug_data(config, config_overrides=paths, silent=False)
    assert "Pipeline can be initialized with data" in capsys.readouterr().out


def test_the_weights_choose_the_features_and_the_finder(config):
    pipe = spacy.util.load_config(config)["components"]["bpm_coref"]
    assert not pipe.get("features") and not pipe.get("mentions")
