"""The `custom` workflow on another base pipeline. docs/training.md runs it on the default one."""

import subprocess
import sys

import pytest
import spacy
import srsly
from markup import chains, marked_doc
from project_copy import ROOT, copy_project
from spacy.tokens import DocBin

from scripts import corpora
from scripts.assemble import assemble
from scripts.train_custom import train_for_base
from spacy_bpm import BpmError
from spacy_bpm.formats import write_documents
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.weights import load_weights

COMPONENTS = ["tok2vec", "tagger", "parser", "attribute_ruler", "entity_ruler", "bpm_coref"]
MAX_MARGIN = ROOT / "configs" / "max_margin.cfg"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project in which `custom` has run, on a base with components of its own."""
    folder = tmp_path_factory.mktemp("custom")
    copy_project(folder)
    base = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "senter"])
    base.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": [{"LOWER": "the"}]}])
    base.to_disk(folder / "my base")
    sample = list(corpora.marked_texts(corpora.SAMPLE / "dev.txt"))
    write_documents(sample[:20], folder / "corpus" / "my-train.jsonl")
    write_documents(sample[20:], folder / "corpus" / "my-dev.jsonl")
    command = [sys.executable, "-m", "spacy", "project", "run", "custom", "."]
    variables = ["--vars.base", "my base", "--vars.config", "paper_2005"]
    done = subprocess.run(command + variables, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def test_the_base_parses_the_data(project, base):
    docs = read_docs(project / "corpus" / "custom" / "dev.spacy", base.vocab)
    assert {entity.label_ for doc in docs for entity in doc.ents} == {"MINE"}


def test_the_package_holds_the_base_and_the_component_as_trained(project):
    assert len(list(project.glob("packages/en_coref_sm-0.0.0/dist/*.whl"))) == 1
    folder = project / "packages" / "en_coref_sm-0.0.0" / "en_coref_sm" / "en_coref_sm-0.0.0"
    nlp = spacy.load(folder)
    assert nlp.pipe_names == COMPONENTS
    assert nlp.get_pipe_config("bpm_coref")["decoder"]["@misc"] == "spacy_bpm.GreedyDecoder.v1"
    trained = spacy.load(project / "training" / "custom" / "model-last")
    assert nlp.get_pipe("bpm_coref").to_bytes() == trained.get_pipe("bpm_coref").to_bytes()
    assert chains(nlp("Tom lost his hat.")) == [["Tom", "his"]]
    meta = srsly.read_json(folder / "meta.json")
    assert meta["license"] == "MIT" and not meta["author"]
    assert any(name.startswith("spacy-bpm") for name in meta["requirements"])


def test_nothing_of_an_earlier_base_is_left(project, tmp_path):
    trained = project / "training" / "custom" / "model-last"
    assemble(trained, tmp_path, str(project / "my base"))
    assert (tmp_path / "entity_ruler").exists()
    assemble(trained, tmp_path, "blank:en")
    assert not (tmp_path / "entity_ruler").exists()
    assert spacy.load(tmp_path).pipe_names == ["bpm_coref"]


def test_a_base_of_another_language_is_not_assembled(project, tmp_path):
    with pytest.raises(BpmError, match="trained for the language 'en', but blank:fr is for 'fr'"):
        assemble(project / "training" / "custom" / "model-last", tmp_path, "blank:fr")


def test_training_takes_the_language_of_the_base(tmp_path):
    with pytest.raises(BpmError, match=r"language 'fr'.*xx_context"):
        train_for_base(MAX_MARGIN, tmp_path, tmp_path / "out", "blank:fr")


def test_an_unknown_config_is_refused(tmp_path):
    with pytest.raises(BpmError, match=r"one of: .*max_margin"):
        train_for_base(MAX_MARGIN.with_name("margin.cfg"), tmp_path, tmp_path / "out")


@pytest.mark.parametrize(
    ("start", "expected"),
    [("shipped", "en_max_margin"), ("en_max_antecedent", "en_max_antecedent"), ("null", None)],
)
def test_where_training_starts(base, tmp_path, start, expected):
    docs = DocBin(docs=[marked_doc(base, "{Tom|1} lost {his|1} hat.")])
    for name in ("train.spacy", "dev.spacy"):
        docs.to_disk(tmp_path / name)
    train_for_base(MAX_MARGIN, tmp_path, tmp_path / "out", "blank:en", start)
    trained = load_weights(tmp_path / "out" / "model-last").params["W"]
    origin = load_weights(expected).params["W"] if expected else 0
    # One sentence moves only the few weights that it uses.
    assert (abs(trained - origin) > 1e-3).sum() < 2000
