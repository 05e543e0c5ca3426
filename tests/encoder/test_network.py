"""Our pass through the encoder gives what the model's own code gives, on any processor."""

import numpy as np
import pytest
import torch
import transformers
from spacy.tokens import Doc

from spacy_bpm.encoder import checkpoints, network
from spacy_bpm.encoder.checkpoints import ROBERTA
from spacy_bpm.encoder.windows import cut_into_windows, read_pieces, read_writing
from spacy_bpm.linker.tokens import read_tokens

pytestmark = pytest.mark.slow

TEXT = "The ferry left Oban late, and its crew blamed the tide. They didn't convince anyone."


def shared_network():
    return checkpoints.load_network(ROBERTA, None, "cpu")


def test_attention_is_the_models_own(monkeypatch):
    folder = checkpoints._download(ROBERTA)
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    ids = np.array(tokenizer(TEXT).input_ids)
    with torch.no_grad():
        layers = model(torch.as_tensor(ids)[None], output_attentions=True).attentions
    expected = torch.cat(layers[: ROBERTA.n_layers], dim=1)[0].permute(1, 2, 0).numpy()
    places = np.arange(len(ids))
    arguments = ids, places, np.stack([places, places + 1], axis=1), np.array([[7, 2], [2, 7]])
    assert np.abs(shared_network().read(*arguments).attention - expected).mean() < 0.004

    monkeypatch.setattr(network, "_can", lambda device, instructions: False)
    plain = network.Network(model, tokenizer, ROBERTA.n_layers, torch.device("cpu"))
    reading = plain.read(*arguments)
    assert reading.attention == pytest.approx(expected, abs=1e-4)
    assert reading.between == pytest.approx(expected[[7, 2], [2, 7]], abs=1e-4)


def integer_forms():
    cpu = torch.device("cpu")
    return [network.VnniDense, *([network.Avx2Dense] if network._can(cpu, "avx2") else [])]


@pytest.mark.parametrize("form", integer_forms())
def test_an_integer_layer_is_close_to_the_float_one_and_reads_each_piece_alone(form):
    torch.manual_seed(0)
    exact, x = network.Dense(torch.nn.Linear(64, 32)), torch.randn(40, 64)
    x[:, 5] *= 50
    rounded = form(exact, x)
    assert (rounded(x) - exact(x)).abs().mean() < 0.02 * exact(x).abs().mean()
    assert torch.equal(rounded(x)[:20], rounded(torch.cat([x[:20], 100 * x[20:]]))[:20])


@pytest.mark.parametrize("form", integer_forms())
def test_an_integer_layer_does_not_overflow_on_its_largest_values(form):
    layer, x = torch.nn.Linear(64, 32), torch.ones(40, 64)
    torch.nn.init.ones_(layer.weight)
    torch.nn.init.zeros_(layer.bias)
    x[20:] = -1
    assert form(network.Dense(layer), x)(x).numpy() == pytest.approx(64 * x[:, :32].numpy())


def test_words_are_tokenized_as_they_are_written(base):
    tokenizer, doc = shared_network().tokenizer, base(TEXT)
    pieces = read_pieces(tokenizer, read_writing(read_tokens([base("Hi."), doc]), 1))
    assert pieces.ids.tolist() == tokenizer.encode(TEXT, add_special_tokens=False).ids
    firsts = [tokenizer.decode([int(i)]) for i in pieces.ids[pieces.first]]
    assert firsts[:3] == ["The", " ferry", " left"] and firsts[7] == " its"


@pytest.mark.parametrize("word", ["😀" * 40, "龘" * 99, "a b", "n't"])
def test_every_word_has_a_piece_within_its_window(base, word):
    tokens = read_tokens([Doc(base.vocab, [word, "it", "\n\n"] * 90)])
    pieces = read_pieces(shared_network().tokenizer, read_writing(tokens, 0))
    assert len(pieces.first) == (tokens.position >= 0).sum()
    for window in cut_into_windows(pieces, ROBERTA.window, ROBERTA.context):
        ids, place = pieces.of_window(window, 0, 2)
        assert place(pieces.first[window.start : window.end]).max() < len(ids) <= ROBERTA.window + 2
