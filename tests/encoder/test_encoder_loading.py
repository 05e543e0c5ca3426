"""Each way of failing to get the encoder names its cause and its cure."""

import multiprocessing
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub.constants
import pytest
import torch
import transformers
from markup import chains

from spacy_bpm import BpmError
from spacy_bpm.encoder import checkpoints
from spacy_bpm.encoder.attention import Encoder
from spacy_bpm.encoder.checkpoints import ROBERTA

pytestmark = pytest.mark.slow

TEXT = "Maria phoned Tom because she missed him."


@pytest.fixture
def folder(tmp_path):
    """A folder as `hf download` makes it."""
    for file in checkpoints._download(ROBERTA).iterdir():
        (tmp_path / file.name).symlink_to(file.resolve())
    return tmp_path


@pytest.fixture
def load():
    """Loads the encoder anew, whatever other tests have left in the cache."""
    return lambda: checkpoints.load_network.__wrapped__(ROBERTA, None, "cpu")


def test_without_the_extra(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(BpmError, match=r"needs torch.*context.*pip install"):
        load()


def test_without_a_network(load, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(BpmError, match=r"Cannot download .*/roberta-base.*`encoder`"):
        load()


def test_the_pinned_revision_is_fetched_and_no_other(monkeypatch):
    assert checkpoints._download(ROBERTA).name == ROBERTA.revision
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(BpmError, match=r"--revision 0{40}"):
        checkpoints._download(ROBERTA._replace(revision="0" * 40))


def test_threads_that_start_together_share_one_network(folder):
    encoder = Encoder(ROBERTA._replace(n_layers=1), str(folder))
    with ThreadPoolExecutor(4) as pool:
        networks = list(pool.map(lambda _: encoder.network, range(4)))
    assert len(set(networks)) == 1


def test_a_forked_child_keeps_its_threads_unless_it_runs_the_encoder():
    network, before = Encoder(ROBERTA).network, torch.get_num_threads()
    context = multiprocessing.get_context("fork")
    counts = context.SimpleQueue()

    def child():
        counts.put(torch.get_num_threads())
        network.states([0, 2], [0], 1)
        counts.put(torch.get_num_threads())

    torch.set_num_threads(2)
    process = context.Process(target=child, daemon=True)
    process.start()
    process.join(120)
    torch.set_num_threads(before)
    assert process.exitcode == 0 and [counts.get(), counts.get()] == [2, 1]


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
