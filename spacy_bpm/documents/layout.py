"""The way from a user's document to the text that the pipeline reads, and back."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..hints.turns import Turn
from ..spans.members import read_plurals, write_plurals
from ..spans.store import StoredChain, last_run, read_own_chains, write_chains
from ..util.arrays import Bools, Ints
from ..util.text import counted
from .pieces import LONGEST_WORD
from .prose import Reading, overlaps
from .prose_view import note_markup
from .speaker_turns import as_spelled_in, turns_of_voices
from .tidy import PARAGRAPH_BREAK, TidyText
from .transfer import SharedTokens, copy_token_annotations, spread_over, stored_chain

STAND_IN = re.compile(r"X\d+")


class Layout:
    """`text` is the tidy prose of `original`, and `turns` says who speaks where in it.

    `speakers` are turns in characters of `original`. They replace those that the reader found.
    """

    def __init__(self, original: str, reading: Reading, speakers: Sequence[Turn]) -> None:
        self.original = original
        self.reading, self.layers = reading, reading.layers
        self.tidy = TidyText(self.layers[-1].text if self.layers else original)
        self.text = self.tidy.text
        if speakers:
            bounds = np.array([turn[:2] for turn in speakers], dtype=np.int64)
            for layer in self.layers:
                bounds = layer.positions(bounds)
            turns = [
                Turn(a, b, turn.speaker)
                for (a, b), turn in zip(bounds.tolist(), speakers, strict=True)
            ]
            self.turns = [turn for turn in map(self._tidy_turn, turns) if turn.start < turn.end]
        elif self.layers:
            voices = self.layers[-1].voices
            edges = [*(voice.start for voice in voices), self.layers[-1].length]
            said = [self._tidy_turn(Turn(start, end, ""))[:2] for start, end in pairwise(edges)]
            self.turns = as_spelled_in(self.text, turns_of_voices(voices, said))
        else:
            self.turns = []

    @property
    def warning(self) -> str | None:
        """What the reader was unsure of, and so left alone."""
        doubts = list(dict.fromkeys(doubt for layer in self.layers for doubt in layer.doubts))
        if len(doubts) < 2:
            return next(iter(doubts), None)
        return (
            f"{doubts[0]} The reader is also unsure of {counted(len(doubts) - 1, 'other place')}."
        )

    def _tidy_turn(self, turn: Turn) -> Turn:
        """Move a turn into the tidy text, without the whitespace at its ends."""
        start, end, name = turn
        said = self.tidy.original[start:end]
        if not said.strip():
            return Turn(0, 0, name)
        first, last = self.tidy.to_tidy([end - len(said.lstrip()), start + len(said.rstrip()) - 1])
        return Turn(int(first), int(last) + 1, name)

    def sentence_starts(self) -> Ints:
        """Return where in `text` a sentence must begin. Turns and headings lack full stops."""
        starts = [start for start, _, _ in self.turns]
        if self.layers:
            starts += [gap.end() for gap in re.finditer(PARAGRAPH_BREAK, self.text)]
        return np.unique(np.array(starts, dtype=np.int64))

    def restore(self, parsed: Doc) -> Doc:
        """Return a Doc of the original with the annotations of `parsed`, the Doc of `text`."""
        if not self.layers:
            return self.tidy.restore(parsed)
        offsets, lengths, is_space, has_space = (
            parsed.to_array(["IDX", "LENGTH", "IS_SPACE", "SPACY"]).astype(np.int64).T
        )
        starts, ends, is_locked, is_code = self._locate(parsed, is_space == 1)
        drop_code_mentions(parsed, is_code)
        # A repeated word gets a token too, so that it can be rewritten.
        repeated, echo_starts = self._echoes(starts, ends, is_space == 1)
        echo_ends = echo_starts + (ends - starts)[repeated]
        cuts = np.union1d(echo_starts, echo_ends).tolist()
        doc, shared = spread_over(parsed, self.original, starts, ends, cuts)
        token_at = doc.to_array("IDX").astype(np.int64).searchsorted
        escapes = {0: self.reading.escapes}
        for start, end, others in self.reading.other_escapes:
            escapes |= {int(token_at(start)): others, int(token_at(end)): self.reading.escapes}

        prose, old, new = self.tidy.with_own_quotes, shared.old, shared.new
        words = {}
        columns = np.stack([new, offsets[old], lengths[old], starts[old], ends[old], is_code[old]])
        for i, offset, length, start, end, has_code in columns.T.tolist():
            word = prose[offset : offset + length]
            if has_code:
                word = STAND_IN.sub(self._code_of, word)
            if word != self.original[start:end]:
                words[i] = word
        note_markup(
            doc,
            hidden=np.delete(np.arange(len(doc)), new).tolist(),
            words=words,
            other_space=new[doc.to_array("SPACY")[new] != has_space[old]].tolist(),
            locked=new[is_locked[old]].tolist(),
            escapes=escapes,
            echoes=zip(
                token_at(starts[repeated]).tolist(), token_at(echo_starts).tolist(), strict=True
            ),
        )
        return doc

    def take_parse(self, restored: Doc, bare: Doc) -> bool:
        """Undo `restore`: give `bare`, the tokens of `text`, the parse that `restored` has.

        Return False, and change nothing, if `restored` has other tokens.
        """
        is_space = bare.to_array("IS_SPACE") == 1
        starts, ends = (
            self._locate(bare, is_space)[:2] if self.layers else self.tidy.token_bounds(bare)
        )
        places = {(token.idx, token.idx + len(token)): token.i for token in restored}
        own = np.flatnonzero(starts < ends)
        found = [places.get(bounds) for bounds in zip(starts[own], ends[own], strict=True)]
        if not found or None in found:
            return False
        copy_token_annotations(restored, bare, SharedTokens(np.array(found), own, len(restored)))
        return True

    def _echoes(self, starts: Ints, ends: Ints, is_space: Bools) -> tuple[Ints, Ints]:
        """Return the tokens that the original repeats, and where each repeat starts."""
        pairs = [
            (i, starts[i] + again - start)
            for start, end, again in self.layers[0].echoes
            for i in range(*starts.searchsorted([start, end]))
            if ends[i] <= end and not is_space[i]
        ]
        repeated, echo_starts = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return repeated, echo_starts

    def _code_of(self, stand_in: re.Match[str]) -> str:
        codes = (layer.code_words.get(stand_in[0], "").strip() for layer in self.layers)
        return next(filter(None, codes), stand_in[0])[:LONGEST_WORD]

    def _locate(self, parsed: Doc, is_space: Bools) -> tuple[Ints, Ints, Bools, Bools]:
        """Return each token's bounds in the original, whether it is locked, and whether code."""
        starts, ends = self.tidy.token_bounds(parsed)
        is_locked, is_code = is_space.copy(), np.zeros(len(parsed), dtype=bool)
        for layer in reversed(self.layers):
            starts, ends, holds_markup = layer.source_bounds(starts, ends)
            is_locked |= holds_markup | overlaps(starts, ends, layer.locked)
            is_code |= overlaps(starts, ends, layer.code) & ~is_space
        # A paragraph break stands for the markup between its neighbours, or for the start of it.
        ends = np.maximum.accumulate(np.where(is_space, 0, ends))
        previous_ends = np.append(0, ends)[:-1]
        longest = 1 if self.layers[0].echoes else LONGEST_WORD  # It must not swallow a repeat.
        gap_ends = np.minimum(np.append(starts[1:], 0)[: len(ends)], ends + longest)
        ends = np.where(is_space & ~np.roll(is_space, -1), np.maximum(gap_ends, ends), ends)
        starts = np.where(is_space, previous_ends, np.maximum(starts, previous_ends))
        return starts, ends, is_locked, is_code


def drop_code_mentions(doc: Doc, is_code: Bools) -> None:
    """Remove the mentions headed by a token that `is_code` marks, and entities that hold one."""
    if not is_code.any():
        return

    def is_prose(start: int, end: int) -> bool:
        return not (is_code[start:end].any() and is_code[doc[start:end].root.i])

    if doc.has_annotation("ENT_IOB"):
        doc.set_ents([e for e in doc.ents if not is_code[e.start : e.end].any()])
    for i in is_code.nonzero()[0].tolist():
        if doc[i].pos_ == "PROPN":  # The tagger saw a name in the code's place.
            doc[i].pos_ = "X"
    run = last_run(doc)
    plurals = read_plurals(doc, run.prefix)
    chains = []
    for chain in read_own_chains(doc, run.prefix):
        kept = [i for i, b in enumerate(zip(chain.starts, chain.ends, strict=True)) if is_prose(*b)]
        if len(kept) > 1 or len(kept) == len(chain.starts):
            chains.append(with_mentions(stored_chain(chain), kept))
    chains.sort(key=lambda chain: (chain.starts[0], -chain.ends[0]))
    write_plurals(doc, [p for p in plurals if all(is_prose(*m) for m in p.members)], run.prefix)
    write_chains(doc, chains, *run)


def with_mentions(chain: StoredChain, kept: list[int]) -> StoredChain:
    """Return the chain with only the mentions `kept`. A link to another mention is lost."""
    chain = StoredChain(*([f[i] for i in kept] if isinstance(f, list) else f for f in chain))  # type: ignore[arg-type]
    places = {old: new for new, old in enumerate(kept)}
    return chain._replace(antecedents=[places.get(old, -1) for old in chain.antecedents or []])
