"""Each way of failing to get the encoder names its cause and its cure."""

import os
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from markup import chains

from spacy_bpm import BpmError
from spacy_bpm.encoder import fetching
from spacy_bpm.encoder.checkpoints import ROBERTA

TEXT = "Maria phoned Tom because she missed him."
PROGRAM = """
import sys
for name in sys.argv[2:]:
    sys.modules[name] = None
import spacy
from spacy_bpm import BpmError
nlp = spacy.load("en_core_web_sm")
nlp.add_pipe("bpm_coref", config={"weights": sys.argv[1]})
try:
    print(nlp("Tom lost his hat.")._.bpm_resolved)
except BpmError as error:
    print(error)
"""


def in_new_process(weights, *missing, **environment):
    command = [sys.executable, "-c", PROGRAM, weights, *missing]
    return subprocess.check_output(command, text=True, env=os.environ | environment)


@pytest.fixture
def folder(tmp_path):
    """A folder as `hf download` makes it."""
    for file in fetching._download(ROBERTA).iterdir():
        (tmp_path / file.name).symlink_to(file.resolve())
    return tmp_path


def test_the_default_weights_need_no_torch():
    assert in_new_process("en_max_margin", "torch", "transformers") == "Tom lost Tom's hat.\n"


def test_without_the_extra():
    message = in_new_process("en_context", "torch", "transformers")
    assert "needs torch" in message and "context" in message and "pip install" in message


def test_without_a_network(tmp_path):
    message = in_new_process("en_context", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert "Cannot download the encoder FacebookAI/roberta-base" in message
    assert "`encoder`" in message


def test_a_folder_serves_as_well_as_the_hub(resolver, folder):
    doc = resolver(weights="en_context", encoder=str(folder), device="cpu")(TEXT)
    assert chains(doc) == [["Maria", "she"], ["Tom", "him"]]


def another_model(folder):
    (folder / "model.safetensors").unlink()
    (folder / "config.json").unlink()
    config = transformers.RobertaConfig(hidden_size=12, num_hidden_layers=1, intermediate_size=4)
    transformers.RobertaModel(config).save_pretrained(folder)


def cut_weights(folder):
    with (folder / "model.safetensors").open("rb") as file:
        start = file.read(100_000)
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(start)


def no_tokenizer(folder):
    for name in ("tokenizer.json", "vocab.json", "merges.txt"):
        (folder / name).unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "no encoder in"),
        (another_model, "holds another model"),
        (cut_weights, "Cannot read the encoder"),
        (no_tokenizer, "tokenizer|Cannot read the encoder"),
    ],
)
def test_a_wrong_folder(resolver, folder, spoil, message):
    spoil(folder)
    with pytest.raises(BpmError, match=f"({message}).*hf download FacebookAI/roberta-base"):
        resolver(weights="en_context", encoder=str(folder))(TEXT)


@pytest.mark.parametrize("device", ["abacus", f"cuda:{torch.cuda.device_count()}"])
def test_a_device_that_is_not_there(resolver, device):
    with pytest.raises(BpmError, match=f"cannot use the device '{device}'"):
        resolver(weights="en_context", device=device)(TEXT)
