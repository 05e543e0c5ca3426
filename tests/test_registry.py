"""Every registered function is found by name in a process that has not imported the package."""

import subprocess
import sys
from importlib.metadata import distribution

import spacy

import spacy_bpm.factory

KINDS = ("misc", "architectures", "scorers", "readers", "optimizers")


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


def test_a_fresh_process_finds_them():
    code = """
import spacy
print(spacy.registry.get("architectures", "spacy_bpm.LinearScorer.v1")().name)
print(type(spacy.registry.get("optimizers", "spacy_bpm.AdaGrad.v1")()).__name__)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["bpm_linear", "AdaGrad"]
