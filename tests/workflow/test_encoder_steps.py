"""A tiny run of the steps that make an encoder, and what they prepare for it."""

import shlex
from importlib import import_module

import pytest
import spacy
import typer
from markup import chains
from project_copy import ROOT, copy_project
from spacy.cli import app as spacy_app
from weasel.util import load_project_config

from scripts import corpora
from scripts.convert import save
from scripts.encoder.convert import model_labelled
from scripts.encoder.fine_tune import labelled_sheets
from scripts.encoder.prose import passages
from spacy_bpm import BpmError
from spacy_bpm.formats import to_docs
from spacy_bpm.training.corpus import read_docs
from spacy_bpm.weights import load_weights

TINY = {
    "vars.teacher": "--base intfloat/e5-small-v2 --layers 1 --frozen 0 --rank 2",
    "vars.teacher_lessons": "corpus/gold.spacy:gold:1",
    "vars.texts": "texts",
    "vars.student": "--start en_mini --rate 1e-5",
    "vars.lessons": "corpus/gold.spacy:gold:1 corpus/taught:model:1",
    "vars.held_out": "corpus/dev.spacy",
}


def run_step(name):
    """Run the command lines of one of project.yml's steps, in this process."""
    project = load_project_config(ROOT, overrides=TINY)
    (step,) = (command for command in project["commands"] if command["name"] == name)
    for line in step["script"]:
        module, *arguments = shlex.split(line)[2:]
        app = spacy_app
        if module != "spacy":
            app = typer.Typer()
            app.command()(getattr(import_module(module), module.rpartition(".")[2]))
        app(arguments, standalone_mode=False)


@pytest.mark.slow
def test_the_steps_adapt_the_shipped_encoder_and_resume(base, tmp_path, monkeypatch, capsys):
    copy_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    sample = list(corpora.marked_texts(corpora.SAMPLE / "dev.txt"))
    save(base, sample[:12], tmp_path / "corpus" / "gold.spacy")
    save(base, sample[12:24], tmp_path / "corpus" / "dev.spacy")
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "own.txt").write_text("\n\n".join(d.text for d in sample[24:30]))
    for step in load_project_config(ROOT)["workflows"]["distil"]:
        run_step(step)

    (taught,) = read_docs(tmp_path / "corpus" / "taught", base.vocab)
    assert taught.text.startswith(sample[24].text) and taught._.bpm_chains
    trained = tmp_path / "training" / "en_mini" / "model-last"
    encoder = load_weights(trained).encoder
    assert encoder.contents and encoder.checksum != load_weights("en_mini").encoder.checksum
    # The hashed features alone get this wrong, so the encoder has kept what it knew.
    doc = spacy.load(trained)(base("The miners left the tunnels because they were flooded."))
    assert chains(doc) == [["the tunnels", "they"]]

    capsys.readouterr()
    run_step("fine-tune")
    assert "100.0% done, 0 pieces" in capsys.readouterr().out


@pytest.mark.slow
def test_an_exported_encoder_comes_back_with_all_that_it_learned():
    import torch

    from spacy_bpm.training.encoder import export, fine_tuning

    network = fine_tuning.Network(fine_tuning.Design("intfloat/e5-small-v2", 1, 0, 0, 3, 2))
    for name, parameter in network.learning().items():
        if name != "heads.schemes":  # An export keeps only their mix.
            parameter.data += 0.1 * torch.randn_like(parameter)
    learned = {name: parameter.detach().clone() for name, parameter in network.learning().items()}
    restored = export.restore(export.export(network, {"gold": 1})).learning()
    lost = [name for name in learned if (restored[name] - learned[name]).abs().mean() > 0.01]
    assert lost == []


def test_a_swap_changes_every_persons_gender(base):
    texts = ["{Peter|1} fed {his|1} aunt.", "{Maria|1} saw {her|1} son, and he thanked {her|1}."]
    docs = to_docs([corpora._marked("text", text) for text in texts], base)
    ((_, second),) = labelled_sheets([list(docs)], ["model"])
    assert " ".join(second.swapped_words) == "Peter saw his daughter , and she thanked him ."


@pytest.mark.slow
def test_the_labels_fit_the_prose_and_no_other_text(data_dir):
    texts = dict(passages(data_dir))
    train, held_out = (list(model_labelled("prose", texts, use)) for use in ("train", "held-out"))
    assert len(train) > len(held_out) > 300
    assert not {d.text for d in train} & {d.text for d in held_out}
    texts[train[0].id] += "."
    with pytest.raises(BpmError, match="not the one that was labelled"):
        next(model_labelled("prose", texts, "train"))
