"""project.yml, and the targets that the shipped weights meet."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from markup import chains, marked_doc
from project_copy import copy_project
from spacy.strings import get_string_id

from scripts import corpora
from scripts.benchmark import accuracy
from scripts.boundary_model import choices_of, train_boundaries
from scripts.lexicon import _first_names, build_lexicon
from scripts.scoring import conll_f1, make_pipe, predict
from spacy_bpm import BpmError
from spacy_bpm.formats import to_docs
from spacy_bpm.lang.en.analysis.lexicon import CATEGORIES, NAME_GENDERS, look_up
from spacy_bpm.weights import load_weights

WORDNET = Path("/usr/share/wordnet")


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


PATHS = ("--paths.train", "corpus/demo/dev.spacy", "--paths.dev", "corpus/demo/dev.spacy")


def test_the_same_seed_gives_the_same_weights(demo):
    folder, _ = demo
    saved = []
    for name, seed in [("a", "1"), ("b", "1"), ("c", "2")]:
        options = ("--system.seed", seed, "--training.max_epochs", "2")
        python(folder, "spacy", "train", "configs/max_antecedent.cfg", "-o", name, *PATHS, *options)
        saved.append((folder / name / "model-last" / "bpm_coref" / "weights.npz").read_bytes())
    assert saved[0] == saved[1] != saved[2]


def test_line_search_then_calibration_then_beam(demo, base):
    folder, _ = demo
    python(
        folder,
        "spacy_bpm",
        "descend",
        "configs/paper_2005.cfg",
        "-o",
        "full",
        "--steps",
        "20",
        *PATHS,
    )
    python(folder, "spacy_bpm", "calibrate", "full", "corpus/demo/train.spacy")
    python(folder, "spacy", "assemble", "configs/beam.cfg", "beam", "--paths.weights", "full")
    doc = spacy.load(folder / "beam")(base("Tom lost his hat."))
    assert chains(doc) == [["Tom", "his"]]
    assert 0.5 < doc[2:3]._.bpm_confidence < 1


@pytest.fixture(scope="module")
def dev(base, data_dir):
    with pytest.warns(UserWarning, match="GUM_reddit"):
        return list(to_docs(corpora.gum(data_dir, "dev"), base))


@pytest.mark.parametrize(("weights", "floor"), [("en_max_margin", 61), ("en_max_antecedent", 56)])
def test_ontogum_dev(dev, weights, floor):
    pipe = make_pipe(weights=weights)
    assert conll_f1(pipe, dev) >= floor
    assert accuracy.confidence_error(predict(pipe, dev)) <= 0.05
    assert accuracy.finder_recall(pipe, dev)[0] >= 88


def test_gap_validation(nlp, data_dir):
    documents = list(corpora.gap(data_dir, "validation"))
    f1 = accuracy.gap_f1(documents, nlp.pipe(document.text for document in documents))
    assert f1["overall"] >= 66 and f1["feminine"] >= 0.95 * f1["masculine"]


def test_winobias(base, data_dir):
    pro, anti = (
        accuracy.winobias_accuracy(
            predict(make_pipe(), list(to_docs(corpora.winobias(data_dir, s), base)))
        )
        for s in ("pro", "anti")
    )
    assert min(pro, anti) >= 55 and abs(pro - anti) <= 5


def test_no_non_commercial_genre_is_trained_on(data_dir):
    genres = {corpora.genre_of(d.id) for d in corpora.gum(data_dir, "train", open_only=True)}
    listed = " ".join(sorted(genres))
    assert listed == "academic bio conversation court interview news speech textbook vlog voyage"


def test_lexicon(data_dir):
    if not WORDNET.exists():
        pytest.skip("WordNet is not installed")
    tables = build_lexicon(WORDNET, data_dir / "names" / "ukprocessed.csv", [])

    def entries(words):
        return look_up(tables, np.array([get_string_id(word) for word in words.split()], "uint64"))

    categories = [
        CATEGORIES.names[code] for code in entries("nurses cook mice committee qzx").category
    ]
    assert categories == ["person", "person", "animal", "group", "unknown"]
    genders = [NAME_GENDERS.names[code] for code in entries("maria peter table").name_gender]
    assert genders == ["female", "male", "no first name"]


@pytest.mark.parametrize("text", ["", "Name;count.male;count.female\nAda;0;9\n"])
def test_a_damaged_table_of_names_is_refused(tmp_path, text):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(BpmError, match="not the table of names"):
        list(_first_names(tmp_path / "names.csv"))


def test_boundaries_follow_the_data(base, tmp_path, resolver):
    text = "The owner of the shop smiled."
    weights = load_weights("en_max_margin")
    docs = [marked_doc(base, "{The owner|1} of the shop smiled.")] * 5
    boundaries, _ = train_boundaries([choices_of(doc) for doc in docs])
    weights.tables = {**weights.tables, "boundaries": boundaries}
    weights.save(tmp_path / "w.npz")
    assert chains(resolver(singletons=True)(text))[0] == ["The owner of the shop"]
    assert chains(resolver(singletons=True, weights=str(tmp_path / "w.npz"))(text))[0] == [
        "The owner"
    ]
