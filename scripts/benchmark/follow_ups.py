"""How well `Chat` rewrites the follow-up questions of TREC CAsT."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language

from spacy_bpm import Chat

from ..corpora import asset
from ..scoring import print_table

_PRONOUN = re.compile(r"(?i)\b(he|him|his|she|hers?|its?|they|them|theirs?)\b")
# A year, and whether the chat also holds the passage that answered each question.
_SETTINGS = [(2020, False), (2021, False), (2021, True)]


class FollowUp(NamedTuple):
    """A question, our rewriting of it, and that of the track's organisers."""

    asked: str
    ours: str
    manual: str

    @property
    def is_right(self) -> bool:
        added, wanted = self.added(self.ours), self.added(self.manual)
        return bool(added) and added <= wanted and 2 * len(added) >= len(wanted)

    def added(self, rewriting: str) -> set[str]:
        return set(content_words(rewriting)) - set(content_words(self.asked))


def content_words(text: str) -> list[str]:
    """Return the words in lower case, without stop words and possessive endings."""
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", text.lower()))
    return [word for word in words if word not in STOP_WORDS]


def follow_ups(nlp: Language, data: Path, year: int, answers: bool) -> Iterator[FollowUp]:
    """Hold each conversation of a year, and yield its questions with a third-person pronoun."""
    path = asset(data, f"cast/{year}_manual_evaluation_topics_v1.0.json")
    for topic in json.loads(path.read_text("utf-8")):
        chat = Chat(nlp)
        for turn in topic["turn"]:
            asked = turn["raw_utterance"]
            if _PRONOUN.search(asked):
                yield FollowUp(asked, chat.add("User", asked), turn["manual_rewritten_utterance"])
            else:
                chat.remember("User", asked)
            if answers:
                chat.remember("Assistant", turn["passage"])


def report_follow_ups(nlp: Language, data: Path) -> None:
    """Print precision over the questions that we change, and recall over those that need it."""
    rows = []
    for year, answers in _SETTINGS:
        found = list(follow_ups(nlp, data, year, answers))
        right = sum(question.is_right for question in found)
        changed = sum(question.ours != question.asked for question in found)
        needed = sum(bool(question.added(question.manual)) for question in found)
        shares = (f"{100 * right / max(total, 1):.0f}" for total in (changed, needed))
        rows.append([year, "yes" if answers else "no", needed, changed, *shares])
    header = ["Year", "With answers", "Need a change", "Changed", "Precision", "Recall"]
    print_table("Follow-up questions of TREC CAsT", header, rows)
