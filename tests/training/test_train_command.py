"""`spacy-bpm train`, and what every way of training leaves in a saved pipeline."""

import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pytest
import spacy
from markup import chains, marked_doc
from project_copy import ROOT
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin

from scripts import corpora
from scripts.assemble import assemble
from spacy_bpm import BpmError, resolve
from spacy_bpm.cli import main
from spacy_bpm.formats import Report, from_doc, to_docs, write_documents
from spacy_bpm.linker.resolver import Resolver
from spacy_bpm.training.adaptation import Adaptation, Scores, parse_labelled
from spacy_bpm.weights import DEFAULT_WEIGHTS, load_weights

START = "en_max_margin"
MAX_MARGIN = ROOT / "configs" / "max_margin.cfg"
# Links that the starting weights do not make, in words that no pipeline knows.
CORRECTED = [
    "Check {the flumbinator|1}, then restart {the gizmotron|1}.",
    "Zebulonia prescribed {the quuxamab|1}. Nurses stored {the infusion|1} at 4471093 Road.",
    "The gantry hit {the hopper|1}, and {it|1} jammed.",
]
PRIVATE = ("flumbinator", "Zebulonia", "quuxamab", "4471093")


@pytest.fixture(scope="module")
def sample():
    return list(corpora.marked_texts(corpora.SAMPLE / "dev.txt"))


@pytest.fixture(scope="module")
def run(base, sample, tmp_path_factory):
    """The folder in which the command has run, on a base with a pipe of its own, and its output."""
    folder = tmp_path_factory.mktemp("train")
    own = spacy.load("en_core_web_sm", exclude=["senter"])
    own.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "xyzzy"}])
    own.config["paths"]["train"] = str(folder / "of the base.spacy")
    own.to_disk(folder / "base")
    (folder / "base" / "LICENSE").write_text("The base's terms")
    load_weights(START).save(folder / "start.npz")
    write_documents([from_doc(marked_doc(base, m)) for m in CORRECTED], folder / "train.jsonl")
    write_documents(sample, folder / "dev.conll")
    arguments = "@train.jsonl --dev @dev.conll -o @out --base @base --weights @start.npz"
    with redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit) as stop:
        main(["train", *(word.replace("@", f"{folder}/") for word in arguments.split())])
    assert not stop.value.code
    return folder, printed.getvalue()


def leaks(folder, *others):
    """The private words, and the other strings, that some file of the folder holds."""
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return [word for word in map(str, PRIVATE + others) if any(word.encode() in f for f in files)]


def test_corrections_hold_in_the_saved_pipeline(run, base, nlp):
    folder, printed = run
    trained = spacy.load(folder / "out")
    assert trained.pipe_names[-2:] == ["entity_ruler", "bpm_coref"]
    for reference in (marked_doc(base, markup) for markup in CORRECTED):
        assert chains(nlp(reference.text)) != chains(trained(reference.text)) == chains(reference)
    assert "Of 3 wrong links in the training documents, training corrected 3." in printed


def test_the_scores_are_those_of_evaluate(run, command):
    folder, printed = run
    systems = f"en_core_web_sm --weights {START}", folder / "out"
    scores = [command("evaluate")(f"{one} {folder}/dev.conll")[1].split()[-1] for one in systems]
    assert re.search("CoNLL F1(.*)", printed)[1].split() == scores


def test_the_folder_is_ready_to_ship(run):
    folder, _ = run
    assert leaks(folder / "out", folder) == []
    assert (folder / "out" / "LICENSE").read_text() == "The base's terms"
    meta = json.loads((folder / "out" / "meta.json").read_text())
    assert (meta["name"], meta["version"], meta["license"]) == ("coref", "1.0.0", "MIT")
    assert "author" not in meta or not meta["author"]


def adapted(base, train, dev, **config):
    """A pipe that was trained on these Docs, and the outcome."""
    config = {"weights": START} | config
    pipe = spacy.blank("en", vocab=base.vocab).add_pipe("bpm_coref", config=config)
    adaptation = Adaptation(pipe)
    for doc in train:
        adaptation.add_training(doc.copy())
    for doc in dev:
        adaptation.add_dev(from_doc(doc), doc.copy())
    return pipe, adaptation.train()


def test_labels_that_nobody_changed_change_nothing(command, tmp_path):
    """With the default weights, and from Markdown through brat."""
    labels, out = tmp_path / "labels", tmp_path / "out"
    assert not command("annotate")(f"{ROOT}/tests/documents/samples/guide.md -f brat -o {labels}")[
        0
    ]
    status, printed, notes = command("train")(f"{labels} --dev {labels} -o {out}")
    assert not status and "no correction to learn" in printed and "also holds 1 dev" in notes
    assert re.search("CoNLL F1(.*)", printed)[1].split() == ["100.00", "100.00"]
    assert load_weights(out).to_bytes() == load_weights(DEFAULT_WEIGHTS).to_bytes()
    assert load_weights(out).encoder.contents is None


def test_training_that_makes_things_worse_keeps_the_starting_weights(base, command, tmp_path):
    labels = {"train": CORRECTED[2], "dev": "{The gantry|1} hit the hopper, and {it|1} jammed!"}
    for name, markup in labels.items():
        write_documents([from_doc(marked_doc(base, markup))], tmp_path / f"{name}.jsonl")
    files = f"{tmp_path}/train.jsonl --dev {tmp_path}/dev.jsonl -o {tmp_path}/out"
    status, printed, _ = command("train")(f"{files} --weights {START}")
    assert not status and "worse, so the starting weights are kept" in printed
    assert load_weights(tmp_path / "out").to_bytes() == load_weights(START).to_bytes()


@pytest.mark.parametrize(
    ("after", "is_worse"),
    [
        (Scores(0.60, 80, 20), False),
        (Scores(0.59, 100, 0), True),
        (Scores(0.60, 83, 22), True),
        (Scores(0.62, 78, 20), False),
        (Scores(0.62, 70, 20), True),
    ],
)
def test_worse_follows_from_the_printed_scores(after, is_worse):
    assert after.is_worse_than(Scores(0.60, 80, 20)) == is_worse


@pytest.mark.parametrize("n_dev", [1, 30])
def test_few_dev_documents_leave_the_doubt_in_place(base, nlp, n_dev):
    dev = [marked_doc(base, f"{{Tom|1}} lost {{his|1}} {n + 2} hats.") for n in range(n_dev)]
    pipe, outcome = adapted(base, [marked_doc(base, CORRECTED[0])], dev)
    start, weights = load_weights(START), pipe.weights
    assert outcome.kept and start.threshold <= weights.threshold < 1
    assert np.abs(weights.calibration - start.calibration).max() < 0.3
    text = "Maria phoned Tom because she missed him. Later he met Ivo, and he smiled."
    old, new = (resolve(doc, min_confidence=0).edits for doc in (nlp(text), pipe(base(text))))
    assert [e.confidence for e in new] == pytest.approx([e.confidence for e in old], abs=0.1)


def test_each_document_is_scored_once(base, sample, monkeypatch):
    scored, score = [], Resolver.score
    monkeypatch.setattr(Resolver, "score", lambda *own: scored.append(own) or score(*own))
    train = [marked_doc(base, markup) for markup in CORRECTED]
    assert adapted(base, train, list(to_docs(sample[:30], base)))[1].kept
    assert len(scored) == 33


def test_a_pipe_with_keys_of_its_own_learns_too(base):
    own = spacy.blank("en", vocab=base.vocab)
    for name in base.pipe_names:
        own.add_pipe(name, source=base)
    pipe = own.add_pipe("bpm_coref", config={"weights": START, "spans_prefix": "mine"})
    markups = CORRECTED[0], "{Tom|1} lost {his|1} hat."
    train, dev = parse_labelled([from_doc(marked_doc(base, m)) for m in markups], own, Report())
    adaptation = Adaptation(pipe)
    adaptation.add_training(*train[1:])
    adaptation.add_dev(*dev)
    assert adaptation.train().after.conll_f == 1
    assert len(own(train[0].text).spans["mine_1"]) == 2


def test_data_without_chains_is_refused_and_leaves_no_folder(command, sample, tmp_path):
    write_documents([replace(sample[0], chains=[])], tmp_path / "bare.jsonl")
    files = f"{tmp_path}/bare.jsonl --dev {tmp_path}/bare.jsonl -o {tmp_path}/out"
    status, _, message = command("train")(files)
    assert status == 1 and "no chain of two or more mentions in" in message
    assert not (tmp_path / "out").exists()


@pytest.fixture
def corpus(base, tmp_path):
    """The overrides that name a small parsed corpus."""
    DocBin(docs=[marked_doc(base, m) for m in CORRECTED]).to_disk(tmp_path / "corpus.spacy")
    return {f"paths.{name}": str(tmp_path / "corpus.spacy") for name in ("train", "dev")}


def test_spacy_train_starts_at_the_starting_weights_and_leaks_nothing(
    base, nlp, sample, corpus, tmp_path, capsys
):
    ours = [nlp(text) for text in [*(document.text for document in sample), " ".join(PRIVATE)]]
    DocBin(docs=ours).to_disk(tmp_path / "ours.spacy")
    overrides = {"paths.dev": str(tmp_path / "ours.spacy"), "paths.weights": START}
    overrides |= {"training.max_epochs": 2, "training.optimizer.learn_rate": 1.0}
    spacy_train(MAX_MARGIN, tmp_path / "out", overrides=corpus | overrides)
    assert leaks(tmp_path / "out", tmp_path) == []
    at_step_0, last = (load_weights(tmp_path / "out" / f"model-{n}") for n in ("best", "last"))
    start = load_weights(START).params["W"]
    assert np.array_equal(at_step_0.params["W"], start) and (last.params["W"] != start).any()

    assemble(tmp_path / "out" / "model-last", tmp_path / "assembled", "blank:en")
    assert load_weights(tmp_path / "assembled").to_bytes() == last.to_bytes()
    assert spacy.load(tmp_path / "assembled").get_pipe("bpm_coref").objective.c == 80
    with pytest.raises(BpmError, match="trained for the language 'en', but blank:fr is for 'fr'"):
        assemble(tmp_path / "out" / "model-last", tmp_path / "french", "blank:fr")


def test_descend_replaces_only_a_pipeline_and_only_when_told(command, corpus, tmp_path):
    out = tmp_path / "out"
    paths = " ".join(f"--{key} {value}" for key, value in corpus.items())
    other = spacy.blank("en")
    other.add_pipe("sentencizer")
    other.to_disk(out)

    def descend(config, options=""):
        return command("descend")(f"{config} -o {out} --steps 1 {paths} {options}")

    assert "holds a pipeline" in descend(MAX_MARGIN)[2]
    assert "holds the config" in descend(out / "config.cfg", "--overwrite")[2]
    (out / "notes.txt").write_text("mine")
    assert "notes.txt is no part of a pipeline" in descend(MAX_MARGIN, "--overwrite")[2]
    assert spacy.load(out).pipe_names == ["sentencizer"]
    (out / "notes.txt").unlink()
    assert not descend(MAX_MARGIN, "--overwrite")[0]
    names = ["bpm_coref", "config.cfg", "meta.json", "tokenizer", "vocab"]
    assert sorted(path.name for path in out.iterdir()) == names
    assert spacy.load(out).pipe_names == ["bpm_coref"] and leaks(out, tmp_path) == []
