"""Fit the model of speech: which quotations are speech, who says them, and to whom."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, diags, vstack
from spacy.strings import get_string_id

from spacy_bpm.chains.speech import (
    MODEL_FILE,
    Party,
    SpeechModel,
    choose_speakers,
    features,
    guesses_of,
    possible_speakers,
)
from spacy_bpm.chains.speech_features import Scene, Words, table_of
from spacy_bpm.lang.en.analysis.wordlists import SPEECH_VERBS
from spacy_bpm.lang.quote_edges import find_quoted, outermost
from spacy_bpm.ml.objectives import Gold, MaxAntecedent
from spacy_bpm.ml.templates import FeatureBlock, weight_rows
from spacy_bpm.util.arrays import Floats, Ints, run_starts
from spacy_bpm.util.atomic import atomic_path

from . import speech_labels
from .running import run
from .speech_labels import Labelled

N_WEIGHTS = 2**20
OBJECTIVE = MaxAntecedent(c=5.0)

_REGULAR_VERBS = (
    "acknowledge advise agree announce answer argue assert assure bark bellow boast caution "
    "chuckle claim comment complain concede conclude confess confide confirm continue counter "
    "declare demand describe drawl echo ejaculate emphasise emphasize enquire exclaim falter "
    "gasp groan growl grumble grunt hiss inquire insist interject interpose interrupt joke "
    "lament maintain moan mumble murmur muse mutter object observe persist plead proclaim "
    "promise protest reiterate rejoin remark remind repeat report respond resume retort roar "
    "scream shriek snarl sneer stammer stress suggest tweet urge venture vow wail warn wonder "
    "yell "
)
CLASSES = {
    "say": f"{SPEECH_VERBS} admits admitting writing thinks sobbed quipped testified according "
    + " ".join(
        f"{verb}s {verb.removesuffix('e')}ed {verb.removesuffix('e')}ing"
        for verb in _REGULAR_VERBS.split()
    ),
    "he": "he she him her his",
    "statement": "statement release filing announcement",
}
WORDS = {get_string_id(word): name for name, words in CLASSES.items() for word in words.split()}


class Lesson(NamedTuple):
    """The features and labels of some choices. Entity 0 is the right one."""

    inputs: csr_matrix
    choice: Ints
    entity: Ints


def fit_speech_model(data: Path, output: Path = MODEL_FILE) -> None:
    """Learn from LitBank's training part and the sample, and replace the package's model."""
    nlp = spacy.load("en_core_web_sm")
    # The weakest chains that the model will meet, so that it does not lean on them.
    nlp.add_pipe("bpm_coref", config={"weights": "en_max_margin"})
    labels = [
        *speech_labels.litbank(data, "train"),
        *speech_labels.litbank(data, "train", paragraphs=True),
        *speech_labels.sample(),
    ]
    save(fit_all(speech_labels.parsed(labels, nlp)), output)


def fit_all(texts: list[Labelled]) -> SpeechModel:
    """Learn from each text twice: as English, and without its words, for other languages."""
    return fit_questions([Text(text, classes) for text in texts for classes in (WORDS, {})])


def fit_questions(texts: list["Text"]) -> SpeechModel:
    """Fit the questions in turn, since each sees the answers to the one before."""
    model = SpeechModel(fit(lesson for text in texts for lesson in text.speech_lessons()), WORDS)
    scenes = [(text, text.scene) for text in texts if text.scene]
    drafts: list[list[Party | None]] = [[None] * len(scene.speech) for _, scene in scenes]
    for question in ("draft", "speaker", "hearer"):
        both = list(zip(scenes, drafts, strict=True))
        model.weights[:] += fit(text.lesson(question, draft) for (text, _), draft in both)
        if question != "hearer":
            drafts = [choose_speakers(scene, model, question, draft) for (_, scene), draft in both]
    return model


def save(model: SpeechModel, path: Path) -> None:
    words, classes = np.array(list(model.classes), np.uint64), list(model.classes.values())
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        weights = model.weights.round(2).astype(np.float16)
        np.savez_compressed(file, weights=weights, words=words, classes=classes)


class Text:
    """What one labelled text teaches."""

    def __init__(self, labelled: Labelled, classes: Mapping[int, str]) -> None:
        self.labelled, self.words = labelled, Words(labelled.doc, classes)
        found = outermost(find_quoted(labelled.doc))
        self.rows = [self.words.describe(quoted) for quoted in found]
        self.speakers = [labelled.speaker_within(quoted.start, quoted.end) for quoted in found]
        kept = [i for i, who in enumerate(self.speakers) if who]
        speech, rows = [found[i] for i in kept], [self.rows[i] for i in kept]
        self.scene = Scene(self.words, speech, rows) if kept else None

    def speech_lessons(self) -> Iterator[Lesson]:
        """Yield each quotation's choice between the null, which has no features, and speech."""
        # LitBank leaves out much that is thought or written, so only its phrases count against.
        is_complete = self.labelled.labels.is_complete
        known = [
            (row, who is not None)
            for row, who in zip(self.rows, self.speakers, strict=True)
            if who or is_complete or not (row["clause"] or row["ending"] in "?!")
        ]
        if known:
            rows, is_speech = zip(*known, strict=True)
            inputs = _matrix(features("speech", self.words, table_of(rows)))
            choice = np.arange(len(rows)).repeat(2)
            is_null = run_starts(choice)
            entity = is_null == np.array(is_speech)[choice]
            yield Lesson(diags(1.0 * ~is_null) @ inputs[choice], choice, entity.astype(int))

    def lesson(self, question: str, draft: list[Party | None]) -> Lesson:
        """Return the choices of speakers, or of the hearers of the quotations that say "you"."""
        scene = self.scene
        assert scene is not None
        speakers = [who for who in self.speakers if who]
        answers: list[str | None] = list(speakers)
        is_asked = possible_speakers(scene)
        if question == "hearer":
            answers = [self.labelled.hearer_within(s.start, s.end) for s in scene.speech]
            is_asked = np.array([who is not None for who in answers])[scene.quotation]
        choice, candidate = scene.quotation[is_asked], scene.candidate[is_asked]
        entities = [*map(self.labelled.entity.get, scene.heads), *speakers, None]
        numbers = {who: 1 + c for c, who in enumerate(entities) if who}
        entity = np.array([numbers.get(entities[c] or "", 1 + c) for c in candidate], int)
        entity[[entities[c] == answers[q] for q, c in zip(choice, candidate, strict=True)]] = 0
        entity[run_starts(choice) & ~np.isin(choice, choice[entity == 0])] = 0
        block = features(question, self.words, scene.columns(guesses_of(draft)))
        return Lesson(_matrix(block.select(is_asked)), choice, entity)


def _matrix(block: FeatureBlock) -> csr_matrix:
    rows = weight_rows(block.hashes, N_WEIGHTS).T
    starts = np.arange(0, rows.size + 1, rows.shape[1])
    return csr_matrix((np.ones(rows.size), rows.ravel(), starts), (len(rows), N_WEIGHTS))


def fit(taught: Iterable[Lesson]) -> Floats:
    """Return the weights that minimise the 2004 paper's objective."""
    matrices, choices, entities = zip(*taught, strict=True)
    inputs, entity = vstack(matrices).tocsr(), np.concatenate(entities)
    used = np.unique(inputs.indices)
    inputs = inputs[:, used]
    gold = Gold(np.concatenate([run_starts(c) for c in choices]).cumsum() - 1, entity, entity == 0)

    def objective(w: Floats) -> tuple[float, Floats]:
        loss, d_scores = OBJECTIVE(inputs @ w, gold)
        return loss + float(OBJECTIVE.c * w @ w) / 2, inputs.T @ d_scores + OBJECTIVE.c * w

    weights = np.zeros(N_WEIGHTS, dtype=np.float32)
    options = {"maxiter": 60}
    weights[used] = minimize(
        objective, np.zeros(len(used)), jac=True, method="L-BFGS-B", options=options
    ).x
    return weights


if __name__ == "__main__":
    run(fit_speech_model)
