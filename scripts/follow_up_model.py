"""Fit the model by which `Chat` follows a topic, on the chats of corpus/follow_ups.txt."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.language import Language

from spacy_bpm import Chat
from spacy_bpm.chains.follow_ups import MODEL_FILE, FollowUps, Option, is_bare, likeliest
from spacy_bpm.chains.index import index_of
from spacy_bpm.lang.grammars import Referent

from .benchmark.follow_ups import content_words
from .corpora import SAMPLE
from .running import run
from .scoring import print_table

_CHATS = SAMPLE.with_name("follow_ups.txt")
_LABEL = re.compile(r"\{(\w+)=?([^}]*)\}")
_FOLDS, _LEAST_USES, _PENALTY, _STEPS = 5, 3, 0.5, 300


class Case(NamedTuple):
    """A pronoun's options, and the words of each right name. It has none if it should stay."""

    chat: int
    options: list[Option]
    names: list[set[str]]

    def is_right(self, referent: Referent | None) -> bool:
        return set(content_words(referent.text)) in self.names if referent else not self.names

    def right_options(self) -> list[bool]:
        """Where no option has the right words, it is right to leave the pronoun."""
        right = [self.is_right(option.referent) for option in self.options]
        return right if any(right) else [option.referent is None for option in self.options]


def cases(nlp: Language) -> Iterator[Case]:
    _comment, *chats = _CHATS.read_text("utf-8").strip().split("\n\n")
    for number, lines in enumerate(chats):
        chat = Chat(nlp)
        for line in lines.splitlines():
            speaker, marked = "Agent" if line[0] == ">" else "User", line.removeprefix("> ")
            message = _LABEL.sub(r"\1", marked)
            if message != marked:
                newest, make = chat.read(speaker, message)
                referents = make(newest.doc, index_of(newest.doc), None, False)
                assert isinstance(referents, FollowUps)
                tokens = {token.idx - newest.start_char: token for token in newest}
                for label in _LABEL.finditer(marked):
                    token = tokens[len(_LABEL.sub(r"\1", marked[: label.start()]))]
                    names = [set(content_words(name)) for name in label[2].split("|") if name]
                    if token.lower_ != "that" or is_bare(token):
                        yield Case(number, referents.options(token), names)
            chat.remember(speaker, message)


def fit(lessons: Sequence[Case]) -> dict[str, float]:
    """Maximise the probability of the right options together, with an L2 penalty, by AdaGrad."""
    uses = Counter(
        name for case in lessons for name in {n for o in case.options for n in o.features}
    )
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    column = {name: i for i, name in enumerate(names)}
    options = [option for case in lessons for option in case.options]
    table = np.zeros((len(options), len(names)), np.float32)
    for row, option in zip(table, options, strict=True):
        for name in option.features.keys() & column.keys():
            row[column[name]] = option.features[name]
    owner = np.repeat(np.arange(len(lessons)), [len(case.options) for case in lessons])
    right = np.concatenate([case.right_options() for case in lessons])
    weights, squares = np.zeros(len(names), np.float32), np.full(len(names), 1e-6)
    for _ in range(_STEPS):
        powers = np.exp((table @ weights).astype(float))
        believed, wanted = (p / np.bincount(owner, p)[owner] for p in (powers, powers * right))
        gradient = (believed - wanted).astype(np.float32) @ table + _PENALTY * weights
        squares += gradient**2
        weights -= 0.5 * gradient / np.sqrt(squares)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def cross_validate(lessons: Sequence[Case]) -> None:
    """Print precision and recall over the pronouns of chats that were held out in turn."""
    guesses = []
    for fold in range(_FOLDS):
        weights = fit([case for case in lessons if case.chat % _FOLDS != fold])
        held = (case for case in lessons if case.chat % _FOLDS == fold)
        guesses += [(case, likeliest(case.options, weights)) for case in held]
    needed, rows = sum(bool(case.names) for case in lessons), []
    for least in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        made = [c.is_right(r) for c, r in guesses if r and (r.confidence or 0.0) >= least]
        rows.append([least, *(f"{100 * sum(made) / total:.0f}" for total in (len(made), needed))])
    print_table(f"{len(lessons)} pronouns", ["Threshold", "Precision", "Recall"], rows)


def train(output: Path = MODEL_FILE, base: str = "en_core_web_sm") -> None:
    """Print the model's cross-validation, and write its weights to --output."""
    nlp = spacy.load(base)
    nlp.add_pipe("bpm_coref")
    lessons = list(cases(nlp))
    cross_validate(lessons)
    output.write_text(json.dumps(fit(lessons), indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    run(train)
