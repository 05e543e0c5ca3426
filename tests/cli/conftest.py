import io
import sys

import pytest
from annotating import TEXT, Outcome, save

from spacy_bpm.cli import main
from spacy_bpm.cli.common import load_pipeline


@pytest.fixture
def annotate(nlp, tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder that holds a.txt."""

    def load(model, config):
        return nlp if (model, config) == ("en_core_web_sm", {}) else load_pipeline(model, config)

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main(["annotate", *args])
        return Outcome(stop.value.code, *capsys.readouterr())

    monkeypatch.setattr("spacy_bpm.cli.annotate.load_pipeline", load)
    monkeypatch.chdir(tmp_path)
    save("a.txt", TEXT)
    return run
