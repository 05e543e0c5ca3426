import json
import sys

import pytest

from spacy_bpm import BpmError
from spacy_bpm.util.extras import import_extra


def test_an_installed_module_is_returned():
    assert import_extra("json", "Reading", "context") is json


def test_the_cure_names_the_packages_of_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.nn", None)
    with pytest.raises(BpmError, match=r"Encoding needs torch.*spacy-bpm\[context\]") as raised:
        import_extra("torch.nn", "Encoding", "context")
    command = str(raised.value).partition("pip install ")[2]
    assert '"torch>=' in command and '"transformers>=' in command
    assert "spacy" not in command and "pytest" not in command


def test_the_cure_names_the_package_where_the_extra_is_not_on_record():
    with pytest.raises(BpmError, match=r'spacy-bpm\[other\].*pip install "not_there"$'):
        import_extra("not_there.part", "This", extra="other")
