import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

from spacy_bpm.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

IMPORT_TORCH = ("test_encoder_loading.py", "test_network.py")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_ignore_collect(collection_path, config):
    # These files import torch, which the quick tests must not need.
    if collection_path.name in IMPORT_TORCH and not config.getoption("--slow"):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run this test")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def data_dir():
    """The upstream corpora, laid out as project.yml's assets."""
    return folder_from("SPACY_BPM_DATA")


@pytest.fixture(scope="session")
def cases_dir():
    """A folder of further cases, such as links.tsv and resolved.tsv."""
    return folder_from("SPACY_BPM_CASES")


@pytest.fixture(scope="session")
def base():
    """en_core_web_sm alone. Shared: do not change it."""
    return spacy.load("en_core_web_sm")


@pytest.fixture(scope="session")
def nlp():
    """en_core_web_sm with the quickest weights. Shared: do not change it."""
    pipeline = spacy.load("en_core_web_sm")
    pipeline.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    return pipeline


@pytest.fixture(scope="session")
def default_nlp():
    """en_core_web_sm with the default weights. Shared: do not change it."""
    pipeline = spacy.load("en_core_web_sm")
    pipeline.add_pipe("bpm_coref")
    return pipeline


@pytest.fixture(scope="session")
def context_nlp():
    """en_core_web_sm with en_context. Shared: do not change it."""
    pipeline = spacy.load("en_core_web_sm")
    pipeline.add_pipe("bpm_coref", config={"weights": "en_context"})
    return pipeline


@pytest.fixture(scope="session")
def resolver(base):
    """Makes a function from a text or Doc to its resolved Doc, under the given config.

    The weights are en_max_margin unless it names others.
    """

    def make(**config):
        config = {"weights": "en_max_margin"} | config
        pipe = spacy.blank("en", vocab=base.vocab).add_pipe("bpm_coref", config=config)
        return lambda text: pipe(base(text))

    return make


@pytest.fixture
def command(capsys):
    """Makes a function from a command's arguments to its status, output and messages."""

    def make(name):
        def run(arguments):
            with pytest.raises(SystemExit) as stop:
                main([name, *arguments.split()])
            return stop.value.code, *capsys.readouterr()

        return run

    return make
