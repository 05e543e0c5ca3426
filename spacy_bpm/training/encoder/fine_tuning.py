"""Fine-tune an encoder and its heads on labelled sheets, resuming from the last checkpoint."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from ...encoder.sheets import Call, calls_of
from ...errors import BpmError
from ...util.atomic import atomic_path
from .labelled_sheets import SCHEMES, LabelledSheet
from .network import VECTOR_SIZE, Encoder, Heads, Scores

_PIECES_A_STEP = 420
_OPEN_SHEETS = 6  # Windows are drawn from this many Docs at once, so that steps differ.
_WARM_UP = 0.03
_DECAY = 0.7  # The last share of the run, over which the learning rate falls to zero.
_SECONDS_A_CHECKPOINT = 180
_EDGE_WEIGHT = 0.7
# The last step fits its own genres too closely. So the result is the mean of the checkpoints from
# about this share of the run, and its encoder keeps only a share of what changed, as chosen on dev.
_AVERAGED_FROM, _CHANGE_KEPT = 0.25, 0.65
_LARGEST_SCORE = 30.0


@dataclass(frozen=True)
class Design:
    """What a network is made of. A checkpoint holds it, and fits no other."""

    base: str  # a BERT or RoBERTa model: its name on the model hub, or its folder
    n_layers: int  # the first ones are kept; 0 keeps all
    n_frozen: int  # how many of those do not learn
    rank: int  # of the adapters; with 0, the weights themselves learn
    n_columns: int
    n_relations: int


class Network(torch.nn.Module):
    """An encoder with its heads and its tokenizer."""

    def __init__(self, design: Design, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        model = AutoModel.from_pretrained(design.base, add_pooling_layer=False).float()
        self.design = design
        self.encoder = Encoder(model, design.n_layers, design.n_frozen, design.rank)
        self.heads = Heads(self.encoder, design.n_columns, design.n_relations, len(SCHEMES))
        self.tokenizer: Tokenizer = AutoTokenizer.from_pretrained(design.base).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True

    def learning(self) -> dict[str, Tensor]:
        """Return the parameters that training changes, by name."""
        return {name: p for name, p in self.named_parameters() if p.requires_grad}


class Corpus(NamedTuple):
    """Sheets that are learned from together, so many times. A fraction takes a share of them."""

    name: str
    sheets: Sequence[LabelledSheet]
    passes: float


def read_checkpoint(path: Path) -> Network:
    """Return the network that a run has given so far."""
    if not path.is_file():
        raise BpmError(f"There is no checkpoint at {path}. Fine-tune an encoder first.")
    saved = torch.load(path, map_location="cpu", weights_only=True)
    network = Network(Design(**saved["design"]))
    network.load_state_dict(saved["result"], strict=False)
    return network


def fine_tune(
    network: Network,
    corpora: Sequence[Corpus],
    checkpoint: Path,
    *,
    rate: float,
    device: str = "cpu",
    seed: int = 0,
) -> None:
    """Train `network`, or go on from `checkpoint` if that exists. The result is saved there.

    `rate` is the encoder's highest learning rate. The heads, which start from nothing, have theirs.
    """
    network.to(device).train()
    parts = [[p for p in part.parameters() if p.requires_grad] for part in network.children()]
    rates = (rate, 1.2e-3)
    optimizer = torch.optim.AdamW([{"params": p} for p in parts], betas=(0.9, 0.98), fused=True)
    start, average = 0.0, _Average(network)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["design"] != asdict(network.design):
            raise BpmError(f"{checkpoint} holds another network. Delete it, or name another file.")
        network.load_state_dict(saved["learned"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        start, average.result, average.count = saved["progress"], saved["result"], saved["count"]

    def save(progress: float) -> None:
        learned = {name: p.detach() for name, p in network.learning().items()}
        if progress > start:
            average.add(learned, afresh=progress < _AVERAGED_FROM)
        state = {"design": asdict(network.design), "learned": learned, "progress": progress}
        state |= {"result": average.result, "count": average.count}
        with atomic_path(checkpoint) as scratch:
            torch.save(state | {"optimizer": optimizer.state_dict()}, scratch)

    log, saved_at = _Log(), time.monotonic()
    for progress, step in _steps(corpora, network.tokenizer, start, seed):
        share = min(progress / _WARM_UP, 1, (1 - progress) / _DECAY)
        for group, highest in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = highest * share
        _learn(network, step, device, log)
        torch.nn.utils.clip_grad_norm_([p for part in parts for p in part], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved_at > _SECONDS_A_CHECKPOINT:
            save(progress)
            log.print(progress)
            log, saved_at = _Log(), time.monotonic()
    save(1.0)
    log.print(1.0)


class _Average:
    """The mean of a run's checkpoints, each with its encoder drawn back towards the run's start."""

    def __init__(self, network: Network) -> None:
        self.result = {name: p.detach().clone() for name, p in network.learning().items()}
        self.count = 0
        # Adapters start from nothing, and change little anyway.
        drawn_back = [] if network.design.rank else self.result
        self._start = {x: self.result[x] for x in drawn_back if x.startswith("encoder.")}

    def add(self, learned: dict[str, Tensor], *, afresh: bool) -> None:
        self.count = 1 if afresh else self.count + 1
        for name, now in learned.items():
            now = self._start.get(name, now).lerp(now, _CHANGE_KEPT)
            self.result[name] = self.result[name].lerp(now, 1 / self.count)


class _OpenSheet(NamedTuple):
    """A sheet that is being read, with the vectors that its mentions have got so far."""

    corpus: str
    labelled: LabelledSheet
    calls: Iterator[Call]
    vectors: Tensor


Step = list[tuple[_OpenSheet, Call]]


def _steps(
    corpora: Sequence[Corpus], tokenizer: Tokenizer, start: float, seed: int
) -> Iterator[tuple[float, Step]]:
    """Yield each step's windows after the share `start` of the run, with the share then reached."""
    rng = np.random.default_rng(seed)
    waiting = [visit for visit in _visits(corpora, rng) if visit[0] > start][::-1]
    opened: list[_OpenSheet] = []
    step: Step = []
    progress = start
    while waiting or opened:
        if waiting and len(opened) < _OPEN_SHEETS:
            progress, name, labelled, swapped = waiting.pop()
            sheet = labelled.swapped() if swapped else labelled.sheet
            vectors = torch.zeros(len(sheet.places), VECTOR_SIZE)
            opened.append(_OpenSheet(name, labelled, calls_of(sheet, tokenizer), vectors))
            continue
        free = [k for k, own in enumerate(opened) if all(own is not busy for busy, _ in step)]
        if free:
            chosen = free[rng.integers(len(free))]
            if call := next(opened[chosen].calls, None):
                step.append((opened[chosen], call))
            else:
                del opened[chosen]
        if not free or sum(len(call.inputs["ids"]) for _, call in step) >= _PIECES_A_STEP:
            yield progress, step
            step = []
    if step:
        yield progress, step


def _visits(
    corpora: Sequence[Corpus], rng: np.random.Generator
) -> list[tuple[float, str, LabelledSheet, bool]]:
    """Spread each corpus's passes evenly over the run. A sheet's genders swap at each visit."""
    visits = []
    for name, sheets, passes in corpora:
        first_swapped, count = rng.integers(2, size=len(sheets)), round(passes * len(sheets))
        rounds = [rng.permutation(len(sheets)) for _ in range(int(np.ceil(passes)))]
        for k, own in enumerate(np.concatenate(rounds)[:count]):
            swapped = bool((first_swapped[own] + k // len(sheets)) % 2)
            visits.append(((k + 0.5) / count, name, sheets[own], swapped))
    return sorted(visits, key=lambda visit: visit[0])


def _learn(network: Network, step: Step, device: str, log: "_Log") -> None:
    """Add the gradient of one step's loss."""
    windows = [
        {name: torch.from_numpy(array).to(device) for name, array in call.inputs.items()}
        for _, call in step
    ]
    total = torch.zeros((), device=device)
    for (own, call), window, reading in zip(step, windows, network.encoder(windows), strict=True):
        scheme = torch.eye(len(SCHEMES), device=device)[SCHEMES.index(own.labelled.scheme)]
        scores = network.heads(reading, window, own.vectors[call.earlier].to(device), scheme)
        own.vectors[call.seen][call.n_reread :] = scores.vectors[call.n_reread :].detach().cpu()
        loss, weight = _link_loss(scores, own.labelled, call)
        total = total + loss + _EDGE_WEIGHT * _edge_loss(scores, own.labelled, call)
        log.add(own.corpus, loss.item(), weight, len(call.inputs["ids"]))
    (total / _PIECES_A_STEP).backward()


def _link_loss(scores: Scores, labelled: LabelledSheet, call: Call) -> tuple[Tensor, float]:
    """Return the weighted negative log chance of a right candidate, and the sum of the weights."""
    weight = labelled.weight[call.seen].copy()
    weight[: call.n_reread] = 0
    is_new = labelled.is_new[call.seen] | (weight == 0)
    losses = _choice_losses(
        scores.links, call.inputs["anaphor"], labelled.correct[call.pairs], 1.0, is_new
    )
    return losses @ torch.from_numpy(weight).to(losses), float(weight.sum())


def _edge_loss(scores: Scores, labelled: LabelledSheet, call: Call) -> Tensor:
    choices, choice = np.unique(labelled.edges.choice[call.edges], return_inverse=True)
    with_prior = scores.edges + torch.from_numpy(labelled.edges.prior[call.edges]).to(scores.edges)
    correct, never = labelled.edges.correct[call.edges], np.zeros(len(choices), dtype=bool)
    return _choice_losses(with_prior, choice, correct, 0.0, never).sum()


def _choice_losses(
    scores: Tensor, owner: Any, correct: Any, null_odds: float, null_is_right: Any
) -> Tensor:
    """Return the loss of each softmax over one `owner`'s scores and a null with these odds."""
    odds = scores.clamp(-_LARGEST_SCORE, _LARGEST_SCORE).exp()
    owner = torch.from_numpy(owner).to(odds.device)
    correct, right = (torch.from_numpy(marks).to(odds) for marks in (correct, null_is_right))
    every = torch.full_like(right, null_odds).index_add(0, owner, odds)
    return every.log() - right.index_add(0, owner, odds * correct).log()


class _Log:
    """Sums the loss of each corpus's links since the last checkpoint."""

    def __init__(self) -> None:
        self._began, self._pieces = time.monotonic(), 0
        self._sums: dict[str, Any] = defaultdict(lambda: np.zeros(2))

    def add(self, corpus: str, loss: float, weight: float, n_pieces: int) -> None:
        self._sums[corpus] += loss, weight
        self._pieces += n_pieces

    def print(self, progress: float) -> None:
        speed = self._pieces / (time.monotonic() - self._began)
        losses = (f"{name} {a / max(b, 1):.3f}" for name, (a, b) in sorted(self._sums.items()))
        print(f"{progress:.1%} done, {speed:.0f} pieces a second:", ", ".join(losses), flush=True)
