"""A pretrained encoder with two small heads: one scores candidates, and one the edges of phrases.

In the shapes, a window has N pieces, M mentions, P pairs and E edges.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...encoder.sheets import LONGEST_WINDOW, N_COLUMN_VALUES, N_RELATION_VALUES

VECTOR_SIZE = 192  # of a mention
_PAIR_SIZE, _FACTOR_SIZE, _RELATION_SIZE, _EDGE_SIZE = 128, 96, 48, 64
_FLOOR = 0.002  # Attention well below this counts as none.
_DROPOUT = 0.1


class Reading(NamedTuple):
    """What the encoder makes of one window."""

    states: Tensor  # (N, width), after the last layer
    attention: Tensor  # (M * M, layers * heads), from each mention's head to each mention's name


class Scores(NamedTuple):
    """What the heads make of one window."""

    links: Tensor  # (P,): the log odds of each candidate against the null antecedent
    edges: Tensor  # (E,)
    vectors: Tensor  # (M, VECTOR_SIZE), by which later windows know these mentions


class Dense(nn.Module):
    """Pretrained linear layers that read one input. With a `rank`, only an adapter learns."""

    def __init__(self, rank: int, *layers: nn.Linear) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.cat([x.weight.detach() for x in layers]), not rank)
        self.bias = nn.Parameter(torch.cat([x.bias.detach() for x in layers]))
        self.adapter: nn.Sequential | None = None
        if rank:
            outputs, inputs = self.weight.shape
            down, up = nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, bias=False)
            nn.init.zeros_(up.weight)
            self.adapter = nn.Sequential(down, up)

    def forward(self, x: Tensor) -> Tensor:
        result = functional.linear(x, self.weight, self.bias)
        return result if self.adapter is None else result + self.adapter(x)

    def merge(self) -> None:
        """Fold the adapter into the weights, where it costs no time."""
        if self.adapter is not None:
            down, up = self.adapter.parameters()
            self.weight.data += (up @ down).detach()
            self.adapter = None


class Layer(nn.Module):
    """A layer of BERT or RoBERTa. Windows share its products, and each attends only to itself."""

    def __init__(self, layer: Any, n_heads: int, rank: int) -> None:
        super().__init__()
        heads, mixer = layer.attention.self, layer.attention.output
        self.project = Dense(rank, heads.query, heads.key, heads.value)
        self.mix = Dense(rank, mixer.dense)
        self.widen = Dense(rank, layer.intermediate.dense)
        self.narrow = Dense(rank, layer.output.dense)
        self.after_attention, self.after_network = mixer.LayerNorm, layer.output.LayerNorm
        self.n_heads, self.head_size = n_heads, mixer.dense.in_features // n_heads

    def forward(self, x: Tensor, lengths: Sequence[int]) -> tuple[Tensor, list[Tensor]]:
        mixed, attentions = [], []
        for own in _by_window(self.project(x)[0], lengths):
            by_head = own.view(-1, 3, self.n_heads, self.head_size).permute(1, 2, 0, 3)
            query, key, value = by_head.unbind()
            attention = ((query * self.head_size**-0.5) @ key.transpose(1, 2)).softmax(-1)
            attentions.append(attention)
            mixed.append((attention @ value).transpose(0, 1))
        joined = torch.cat(mixed).view(1, -1, self.n_heads * self.head_size)
        x = self.after_attention(self.mix(joined) + x)
        return self.after_network(self.narrow(functional.gelu(self.widen(x))) + x), attentions


class Encoder(nn.Module):
    """The first layers of a model from `transformers`. The word pieces' vectors never change."""

    def __init__(self, model: Any, n_layers: int, n_frozen: int, rank: int) -> None:
        super().__init__()
        given, n_heads = model.embeddings, model.config.num_attention_heads
        self.pieces, self.norm = given.word_embeddings, given.LayerNorm
        # RoBERTa counts places from beyond its padding.
        first = getattr(given, "padding_idx", -1) + 1
        places = given.position_embeddings.weight[first : first + LONGEST_WINDOW + 2]
        self.places = nn.Parameter((places + given.token_type_embeddings.weight[0]).detach())
        layers = model.encoder.layer[: n_layers or None]
        self.layers = nn.ModuleList(Layer(layer, n_heads, rank) for layer in layers)
        for part in (self.pieces, self.norm, self.places, self.layers[:n_frozen]):
            part.requires_grad_(False)
        self.width, self.n_heads = model.config.hidden_size, n_heads * len(layers)

    def forward(self, windows: Sequence[Mapping[str, Tensor]]) -> list[Reading]:
        lengths = [window["ids"].shape[0] for window in windows]
        x = torch.cat([self.pieces(w["ids"]) + self.places[: w["ids"].shape[0]] for w in windows])
        x = self.norm(x[None])
        names = [_name_pieces(window) for window in windows]
        between: list[list[Tensor]] = [[] for _ in windows]
        for layer in self.layers:
            x, attentions = layer(x, lengths)
            for own, attention, window, name in zip(
                between, attentions, windows, names, strict=True
            ):
                own.append(attention.index_select(1, window["places"][:, 0]) @ name)
        return [
            Reading(states, torch.cat(own).flatten(1).T.contiguous())
            for states, own in zip(_by_window(x[0], lengths), between, strict=True)
        ]


class Heads(nn.Module):
    """Scores pairs by both mentions' states, the attention between them, and their codes."""

    def __init__(self, encoder: Encoder, n_columns: int, n_relations: int, n_schemes: int) -> None:
        super().__init__()
        self.columns = _Codes(n_columns, N_COLUMN_VALUES, VECTOR_SIZE)
        self.relations = _Codes(2 * n_relations, N_RELATION_VALUES, _RELATION_SIZE)
        # Corpora disagree on what is linked, so the heads are told whose labels they must match.
        self.schemes = nn.Parameter(torch.zeros(n_schemes, VECTOR_SIZE))
        self.mention = nn.Linear(3 * encoder.width, VECTOR_SIZE)
        self.norm = nn.LayerNorm(VECTOR_SIZE)
        self.as_anaphor = nn.Linear(VECTOR_SIZE, _PAIR_SIZE + _FACTOR_SIZE)
        self.as_antecedent = nn.Linear(VECTOR_SIZE, _PAIR_SIZE + _FACTOR_SIZE)
        # Equal factors make their product a measure of likeness from the first step.
        self.as_antecedent.weight.data[_PAIR_SIZE:] = self.as_anaphor.weight.data[_PAIR_SIZE:]
        joint = 2 * encoder.n_heads + _FACTOR_SIZE + _RELATION_SIZE
        self.pair = nn.Linear(joint, _PAIR_SIZE)
        self.link, self.direct = nn.Linear(_PAIR_SIZE, 1), nn.Linear(joint, 1)
        self.null = nn.Sequential(nn.Linear(VECTOR_SIZE, 64), nn.GELU(), nn.Linear(64, 1))
        self.edge_words = nn.Linear(encoder.width, 3 * _EDGE_SIZE)
        self.edge = nn.Linear(_EDGE_SIZE, 2)
        self.drop = nn.Dropout(_DROPOUT)

    def forward(
        self, reading: Reading, window: Mapping[str, Tensor], earlier: Tensor, scheme: Tensor
    ) -> Scores:
        """`earlier` has the vectors of candidates before the window. `scheme` marks the labels'."""
        states = self.drop(reading.states)
        of_words = self.mention(functional.embedding(window["places"][:, :3], states).flatten(1))
        known = self.columns(window["columns"]) + (scheme[:, None] * self.schemes).sum(0)
        vectors = self.norm(functional.gelu(of_words + known))
        links = self._links(vectors, earlier, reading.attention, window)
        return Scores(links, self._edges(states, window["edges"]), vectors)

    def _links(
        self, vectors: Tensor, earlier: Tensor, attention: Tensor, window: Mapping[str, Tensor]
    ) -> Tensor:
        a, b = window["anaphor"], window["antecedent"]
        own = self.as_anaphor(vectors).index_select(0, a)
        candidates = self.as_antecedent(torch.cat([earlier, vectors]))
        other = candidates.index_select(0, b + earlier.shape[0])
        near, size = b.clamp(min=0), vectors.shape[0]
        both_ways = [attention.index_select(0, cell) for cell in (a * size + near, near * size + a)]
        strengths = (torch.cat(both_ways, 1) / _FLOOR + 1).log() * ((b >= 0) / 3)[:, None]
        factors = own[:, _PAIR_SIZE:] * other[:, _PAIR_SIZE:]
        joint = torch.cat([strengths, factors, self.relations(window["relations"])], 1)
        hidden = functional.gelu(own[:, :_PAIR_SIZE] + other[:, :_PAIR_SIZE] + self.pair(joint))
        scores = self.link(hidden) + self.direct(joint) - self.null(vectors).index_select(0, a)
        return scores[:, 0]

    def _edges(self, states: Tensor, edges: Tensor) -> Tensor:
        by_role = self.edge_words(states).view(-1, _EDGE_SIZE)
        hidden = functional.embedding(3 * edges + torch.arange(3, device=edges.device), by_role)
        scores = self.edge(functional.gelu(hidden.sum(1)))
        return torch.where(edges[:, 2] > edges[:, 1], scores[:, 1], scores[:, 0])


class _Codes(nn.Module):
    """Sums a learned vector for each code of a row. Each column has its own range of codes."""

    def __init__(self, n_columns: int, n_values: int, size: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(n_columns * n_values, size) * 0.02)
        self.n_values = n_values

    def forward(self, codes: Tensor) -> Tensor:
        rows = codes + self.n_values * torch.arange(codes.shape[1], device=codes.device)
        if torch.jit.is_tracing():  # ONNX has no bag, and would loop over the rows.
            return _CODE_GAIN * functional.embedding(rows, self.table).sum(1)
        return _CODE_GAIN * functional.embedding_bag(rows, self.table, mode="sum")


_CODE_GAIN = 3.0  # Adam moves each weight alike, and a code must carry as much as a whole layer.


def _by_window(x: Tensor, lengths: Sequence[int]) -> Sequence[Tensor]:
    """One window is left whole, so that an exported graph takes any length."""
    return [x] if len(lengths) == 1 else x.split(list(lengths))


def _name_pieces(window: Mapping[str, Tensor]) -> Tensor:
    """Return (N, M), which marks the pieces of each mention's head and of the name that it ends."""
    place = torch.arange(window["ids"].shape[0], device=window["ids"].device)[:, None]
    return ((place >= window["places"][:, 3]) & (place < window["places"][:, 4])).float()
