"""The `demo` workflow, and the other ways to train on what it converted."""

import json
import subprocess
import sys

import pytest
import spacy
from markup import chains
from project_copy import copy_project
from spacy.cli.train import train

pytestmark = pytest.mark.slow

PATHS = {"paths.train": "corpus/demo/dev.spacy", "paths.dev": "corpus/demo/dev.spacy"}


def python(folder, *args):
    done = subprocess.run([sys.executable, "-m", *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A copy of the project in which the demo workflow has run, and what it printed."""
    folder = tmp_path_factory.mktemp("project")
    copy_project(folder)
    return folder, python(folder, "spacy", "project", "run", "demo")


def test_demo_workflow(demo):
    folder, printed = demo
    assert "COREF_CONLL_F" in printed and "The mention finder reaches" in printed
    assert json.loads((folder / "metrics" / "demo.json").read_text())["coref_conll_f"] > 0.75


def test_the_same_seed_gives_the_same_weights(demo, monkeypatch):
    folder, _ = demo
    monkeypatch.chdir(folder)
    saved = []
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        options = PATHS | {"system.seed": seed, "training.max_epochs": 2}
        train("configs/max_antecedent.cfg", name, overrides=options)
        saved.append((folder / name / "model-last" / "bpm_coref" / "weights.npz").read_bytes())
    assert saved[0] == saved[1] != saved[2]


def test_line_search_then_calibration_then_beam(demo, base, command, monkeypatch):
    folder, _ = demo
    monkeypatch.chdir(folder)
    paths = " ".join(f"--{key} {path}" for key, path in PATHS.items())
    assert not command("descend")(f"configs/paper_2005.cfg -o full --steps 20 {paths}")[0]
    assert not command("calibrate")("full corpus/demo/train.spacy")[0]
    python(folder, "spacy", "assemble", "configs/beam.cfg", "beam", "--paths.weights", "full")
    doc = spacy.load(folder / "beam")(base("Tom lost his hat."))
    assert chains(doc) == [["Tom", "his"]]
    assert 0.5 < doc[2:3]._.bpm_confidence < 1
