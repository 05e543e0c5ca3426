"""Windows of any size cover a Doc, with any tokenizer that reports offsets."""

from types import SimpleNamespace

import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_bpm.encoder.windows import cut_into_windows, read_pieces, read_writing
from spacy_bpm.linker.tokens import read_tokens


class Letters:
    """A tokenizer with a piece for each character."""

    def encode(self, text, add_special_tokens):
        offsets = [(i, i + 1) for i in range(len(text))]
        return SimpleNamespace(ids=list(map(ord, text)), tokens=list(text), offsets=offsets)


VOCAB = spacy.blank("en").vocab
WORDS = st.sampled_from(["it", "Oban", "n't", ".", "\n\n", "😀" * 40, "龘" * 99, "a b"])


@given(
    st.lists(st.tuples(WORDS, st.booleans(), st.booleans(), st.integers(1, 90)), max_size=8),
    st.sampled_from([(320, 80), (128, 0), (16, 8)]),
)
def test_each_word_has_one_window_of_its_own(runs, sizes):
    rows = [run[:3] for run in runs for _ in range(run[3])]
    words, spaces, starts = ([row[k] for row in rows] for k in range(3))
    tokens = read_tokens([Doc(VOCAB, words, spaces, sent_starts=starts)])
    pieces = read_pieces(Letters(), read_writing(tokens, 0))
    windows = cut_into_windows(pieces, *sizes)
    owned = [word for window in windows for word in range(window.own, window.end)]
    assert owned == list(range((tokens.position >= 0).sum()))
    for window in windows:
        ids, place = pieces.of_window(window, 0, 2)
        assert window.start <= window.own and len(ids) <= sizes[0] + 2
        assert (place(pieces.first[window.start : window.end]) < len(ids)).all()
