"""Resolve each new message of a chat from the last few turns, however long the chat is."""

from bisect import bisect_left
from collections import deque
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Span

from ..documents.long_text import coref_position, process
from ..errors import BpmError
from .follow_ups import FollowUps, Message
from .index import index_of
from .referents import MakeReferents, Referents
from .resolved_text import resolve_with


class Chat:
    """One conversation. It keeps `turns` messages, and of each the first `characters`.

    `options` are those of `spacy_bpm.resolve`.
    """

    def __init__(
        self, nlp: Language, turns: int = 8, characters: int = 1000, **options: Any
    ) -> None:
        self.nlp, self.characters, self.options = nlp, characters, options
        self.history: deque[tuple[str, str]] = deque(maxlen=turns)

    def add(self, speaker: str, message: str) -> str:
        """Take the next message, from either side, and return it with names for its pronouns."""
        _check(speaker, message)
        if not message.strip():
            return message
        newest, referents = self.read(speaker, message)
        edits = resolve_with(referents, newest, **self.options).edits
        start = len(newest.doc.text) - len(message)
        # The original is kept, so that one wrong name cannot spread to later messages.
        self.remember(speaker, message)
        for edit in reversed(edits):
            message = message[: edit.start - start] + edit.new + message[edit.end - start :]
        return message

    def remember(self, speaker: str, message: str) -> None:
        """Take a message that needs no names, such as your own answer. No pipe runs."""
        _check(speaker, message)
        if message.strip():
            self.history.append((speaker, message[: self.characters]))

    def read(self, speaker: str, message: str) -> tuple[Span, MakeReferents]:
        """Run the pipeline on the history and a message. Return its words, and what names them."""
        text, turns = "", []
        for name, said in [*self.history, (speaker, message)]:
            text += "\n\n" * bool(text)
            turns.append((len(text), len(text) + len(said), name))
            text += said
        doc = process(self.nlp, text, speakers=turns)
        starts = [token.idx for token in doc]
        rests = [doc[bisect_left(starts, start) :] for start, _, _ in turns]
        if doc.lang_ != "en":
            return rests[-1], Referents
        view = index_of(doc).view
        messages = [
            Message((view.inner(rest) if view else rest).start, name == speaker)
            for rest, (_, _, name) in zip(rests, turns, strict=True)
        ]
        pipe: Any = self.nlp.pipeline[coref_position(self.nlp)][1]
        return rests[-1], partial(FollowUps, resolver=pipe.resolver, messages=messages)


def _check(speaker: object, message: object) -> None:
    if not (isinstance(speaker, str) and isinstance(message, str)):
        raise BpmError("A Chat takes two strings: who speaks, and the message.")
