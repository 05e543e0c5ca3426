"""The pretrained encoders that weights can be trained on."""

from typing import NamedTuple


class Checkpoint(NamedTuple):
    """A model on the Hugging Face hub with RoBERTa's architecture, and how much of it is read."""

    name: str
    n_layers: int
    # The mean size of the first layer's query weights, which tells it from a fine-tuned copy.
    fingerprint: float
    n_pieces: int  # in its vocabulary
    n_heads: int = 12
    width: int = 768


ROBERTA = Checkpoint("FacebookAI/roberta-base", 11, 0.078781, 50265)
XLM_ROBERTA = Checkpoint("FacebookAI/xlm-roberta-base", 10, 0.092304, 250002)
