"""Every registered function is found by name in a process that has not imported the package."""

import subprocess
import sys
from importlib.metadata import distribution

import spacy

import spacy_bpm.factory

KINDS = ("misc", "architectures", "scorers", "readers", "callbacks", "optimizers")


def test_every_registered_function_has_an_entry_point():
    registered = {
        name: function
        for kind in KINDS
        for name, function in getattr(spacy.registry, kind).get_all().items()
        if getattr(function, "__module__", "") == spacy_bpm.factory.__name__
    }
    points = distribution("spacy-bpm").entry_points
    assert registered == {p.name: p.load() for p in points if p.name.startswith("spacy_bpm.")}
    assert "spacy_bpm.LinearScorer.v1" in registered


def test_a_fresh_process_finds_them_and_loads_only_what_it_needs():
    code = """
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
import spacy
print(spacy.registry.get("architectures", "spacy_bpm.LinearScorer.v1")().name)
nlp = spacy.load("en_core_web_sm")
nlp.add_pipe("bpm_coref")
print(nlp("Tom lost his hat.")._.bpm_resolved)
big = ("formats", "metrics", "cli", "training", "documents.long_text", "migrations.pickles")
print([name for name in big if f"spacy_bpm.{name}" in sys.modules])
print(type(spacy.registry.get("optimizers", "spacy_bpm.AdaGrad.v1")()).__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines() == ["bpm_linear", "Tom lost Tom's hat.", "[]", "AdaGrad"]


def test_the_public_names_are_there():
    assert all(getattr(spacy_bpm, name) for name in spacy_bpm.__all__)
    assert spacy_bpm.__version__[0].isdigit()
