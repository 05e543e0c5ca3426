"""What long lists of hints, and long chats, add to the time of one call."""

from typing import Any

import spacy
from spacy.language import Language

from spacy_bpm import Chat

from ..scoring import print_table
from .cost import seconds

_TEXT = "Helen Marsh founded Norvik Marine in Bergen. Marsh still runs it, and she is proud."
_SIZE = 5000
_CALLS = 20


def report_long_lists(base: Language) -> None:
    """Print the time of a call on a short text with unused hints, over that with none."""
    lists = {
        "aliases": [[f"Helen Name{i} Ltd", f"N{i}"] for i in range(_SIZE)],
        "apart": [[f"N{i}", f"Other{i} Marsh"] for i in range(_SIZE)],
        "pronouns": {"he": [f"Name{i} Marsh" for i in range(_SIZE)]},
    }
    plain, plain_pipe = _times(base, {}, None)
    rows = []
    for name, hints in [*((key, {key: lists[key]}) for key in lists), ("all three", lists)]:
        in_config, on_doc = _times(base, hints, None), _times(base, {}, hints)
        ratios = in_config[0] / plain, on_doc[0] / plain, in_config[1] / plain_pipe
        rows.append([name, *(f"{ratio:.2f}" for ratio in ratios)])
    header = ["Hint", "In the config", "On each Doc", "In the config, this pipe alone"]
    print_table(f"Time with {_SIZE:,} unused hints, over the time with none", header, rows)


def _times(base: Language, config: dict[str, Any], hints: Any) -> tuple[float, float]:
    """Return the time of the whole pipeline, and of the pipe alone."""
    pipe = spacy.blank("en", vocab=base.vocab).add_pipe("bpm_coref", config=config)

    def call() -> Any:
        doc = base.make_doc(_TEXT)
        if hints:
            doc._.bpm_hints = hints
        return pipe(base(doc))

    parsed = call()
    return (
        seconds(lambda: [call() for _ in range(_CALLS)], 7),
        seconds(lambda: [pipe(parsed) for _ in range(_CALLS)], 7),
    )


def report_chat(nlp: Language) -> None:
    """Print the time of a message early and late in a chat."""
    chat = Chat(nlp)
    turns = [("Customer", "How much does it cost?"), ("Agent", "The premium plan is on offer.")] * 5
    times = [seconds(lambda: [chat.add(*turn) for turn in turns], 1) for _ in range(30)]
    rows = [[f"{10 * i + 1} to {10 * i + 10}", f"{100 * times[i]:.0f}"] for i in (1, 29)]
    print_table("A message of a live chat", ["Messages", "Milliseconds each"], rows)
