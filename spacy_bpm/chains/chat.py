"""Resolve each new message of a chat from the last few turns, however long the chat is."""

from collections import deque
from typing import Any

from spacy.language import Language

from ..documents.long_text import process
from .resolved_text import resolve


class Chat:
    """One conversation. It keeps `turns` messages, and of each the first `characters`.

    `options` go to `spacy_bpm.resolve`.
    """

    def __init__(
        self, nlp: Language, turns: int = 8, characters: int = 1000, **options: Any
    ) -> None:
        self.nlp, self.characters, self.options = nlp, characters, options
        self.history: deque[tuple[str, str]] = deque(maxlen=turns)

    def add(self, speaker: str, message: str) -> str:
        """Take the next message, from either side, and return it with names for its pronouns."""
        text, speakers = "", []
        for name, said in [*self.history, (speaker, message)]:
            speakers.append((len(text), len(text) + len(said), name))
            text += said + "\n\n"
        doc = process(self.nlp, text, speakers=speakers)
        # The original is kept, so that one wrong name cannot spread to later messages.
        self.history.append((speaker, message[: self.characters]))
        start = speakers[-1][0]
        for edit in reversed(resolve(doc, **self.options).edits):
            if edit.start >= start:
                message = message[: edit.start - start] + edit.new + message[edit.end - start :]
        return message
