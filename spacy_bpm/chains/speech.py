"""Which quotations are speech, who says them and to whom. Each is a best match with a null."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..lang.grammars import Kind, Phrase, grammar_of
from ..lang.quote_edges import Quoted, find_quoted, outermost
from ..ml.linear import linear_scores
from ..ml.objectives import entity_log_probabilities
from ..ml.templates import FeatureBlock, Templates
from ..util.arrays import Floats, Ints
from ..weights import SHIPPED_FOLDER
from .chain import label_of
from .index import Place, index_of
from .speech_features import HEARER, IS_SPEECH, NOBODY, WHO, Scene, Table, Words, table_of

MODEL_FILE = SHIPPED_FOLDER / "speech.npz"
# The least probabilities at which they are given. About nine in ten ties are then right.
SPEAKER_THRESHOLD, HEARER_THRESHOLD = 0.67, 0.7


class Party(NamedTuple):
    """The likeliest speaker or hearer: the tokens of a mention up to its head, and how likely."""

    start: int
    end: int
    entity: int
    confidence: float

    def place(self, doc: Doc) -> Place | None:
        return index_of(doc).find(doc, self.end - 1, self.end)

    def phrase(self, doc: Doc) -> Phrase:
        """Return the mention's short phrase. Outside the chains, the parse gives its bounds."""
        if place := self.place(doc):
            entry, i = place
            return grammar_of(doc).phrase_of(entry.span(doc, i), entry.pronouns(doc).keys())
        head = doc[self.end - 1]
        rest = doc[self.end : head.right_edge.i + 1] if head.dep else ()
        end = self.end + len(list(takewhile(lambda token: not token.is_quote, rest)))
        phrase = grammar_of(doc).phrase_of(doc[self.start : end], frozenset())
        if phrase.parts[0].head >= head.i:
            return phrase
        return grammar_of(doc).phrase_of(doc[head.i : self.end], frozenset())

    def mention(self, doc: Doc) -> Span:
        parts = self.phrase(doc).parts
        return doc[min(parts[0].start, self.start) : max(parts[-1].end, self.end)]


class Speech(NamedTuple):
    quoted: Quoted
    speaker: Party | None
    hearer: Party | None


class SpeechModel(NamedTuple):
    """Hashed weights, and the classes of some English words by the words' hashes."""

    weights: Floats
    classes: Mapping[int, str]

    def classes_for(self, doc: Doc) -> Mapping[int, str]:
        return self.classes if doc.lang_ in ("en", "") else {}

    def scores(self, question: str, words: Words, columns: Table) -> Floats:
        return linear_scores(self.weights, [features(question, words, columns)])


@cache
def shipped_model() -> SpeechModel:
    with np.load(MODEL_FILE) as file:
        classes = dict(zip(file["words"].tolist(), file["classes"].tolist(), strict=True))
        return SpeechModel(file["weights"].astype(np.float32), classes)


@cache
def _templates(question: str, knows_words: bool) -> Templates:
    return Templates(
        f"{question} {knows_words}", {"speech": IS_SPEECH, "hearer": HEARER}.get(question, WHO)
    )


def features(question: str, words: Words, columns: Table) -> FeatureBlock:
    """Return the features for "speech", "speaker" or "hearer". Other languages have their own."""
    templates = _templates(question, bool(words.classes))
    hashes = templates.hashes(templates.table(columns))
    return FeatureBlock(templates, np.arange(hashes.shape[1]), hashes)


def read_speech(doc: Doc, model: SpeechModel | None = None) -> list[Speech]:
    """Return the direct speech of a Doc, in text order."""
    found = outermost(find_quoted(doc))
    if not found:
        return []
    model = model or shipped_model()
    words = Words(doc, model.classes_for(doc))
    rows = [words.describe(quoted) for quoted in found]
    kept = (model.scores("speech", words, table_of(rows)) > 0).nonzero()[0]
    if not len(kept):
        return []
    return attribute(Scene(words, [found[i] for i in kept], [rows[i] for i in kept]), model)


def speech_at(doc: Doc, i: int) -> Speech | None:
    """Return the speech that holds token `i`, if there is one."""
    speech = index_of(doc).derive(doc, read_speech)
    place = bisect_right(speech, i, key=lambda own: own.quoted.start) - 1
    return speech[place] if place >= 0 and i < speech[place].quoted.end else None


def is_organisation(doc: Doc, party: Party) -> bool:
    """Say whether a firm or the like speaks. The label ORG alone is too often a person's."""
    naming, place, head = grammar_of(doc).naming, party.place(doc), doc[party.end - 1]
    texts = [span.text for span in place[0].spans(doc)] if place else [head.text]
    if pronoun := naming.pronoun_of(texts):
        return pronoun == "it"
    phrase = place[0].main(doc)[1] if place else party.phrase(doc)
    noun = doc[phrase.parts[0].head]
    if phrase.kind < Kind.NAME:
        return naming.entity_type("", phrase.text, [], [noun.lower_]) == "ORG"
    name, label = naming.read(phrase.text), label_of(doc, place[0]) if place else noun.ent_type_
    if name.usual_gender or name.is_titled or label == "PERSON":
        return False
    classes, near = shipped_model().classes_for(doc), doc[max(party.start - 5, 0) : party.end + 8]
    if name.label == "ORG" or any(classes.get(token.lower) == "statement" for token in near):
        return True
    # Stories have "said Hare" and "Hare said", but news has only "Acme said".
    is_confirmed = name.is_acronym or len(name.words) > 1 or len(texts) > 1
    return label == "ORG" and is_confirmed and head.head.i > head.i


def attribute(scene: Scene, model: SpeechModel) -> list[Speech]:
    """Choose every speaker, then again in the light of the turns around, and then the hearers."""
    speakers: list[Party | None] = [None] * len(scene.speech)
    for question in ("draft", "speaker"):
        speakers = choose_speakers(scene, model, question, speakers)
    scores = model.scores("hearer", scene.words, scene.columns(guesses_of(speakers)))
    parties = [*_mentioned(scene), *speakers, None]
    speech = []
    for quoted, own, speaker in zip(scene.speech, scene.pairs, speakers, strict=True):
        offered = [parties[c] for c in scene.candidate[own]]
        others = [None if p and speaker and p.entity == speaker.entity else p for p in offered]
        speech.append(Speech(quoted, speaker, _best_match(scores[own], others)))
    return speech


def choose_speakers(
    scene: Scene, model: SpeechModel, question: str, draft: list[Party | None]
) -> list[Party | None]:
    """Choose from first to last, since a quotation may take the speaker of an earlier one."""
    scores = model.scores(question, scene.words, scene.columns(guesses_of(draft)))
    may_speak, first = possible_speakers(scene), len(scene.mentions)
    parties = _mentioned(scene) + [None] * (len(scene.speech) + 1)
    for q, own in enumerate(scene.pairs, first):
        own = own[may_speak[own]]
        parties[q] = _best_match(scores[own], [parties[c] for c in scene.candidate[own]])
    return parties[first:-1]


def _mentioned(scene: Scene) -> list[Party | None]:
    return [Party(mention.start, mention.end, mention.entity, 1.0) for mention in scene.mentions]


def guesses_of(speakers: list[Party | None]) -> list[int]:
    return [party.entity if party and party.confidence > 0.4 else NOBODY for party in speakers]


def possible_speakers(scene: Scene) -> Ints:
    """Mark the pairs whose candidate is no later quotation, and is not inside the quotation."""
    within = np.array([candidate.quotation for candidate in scene.candidates])[scene.candidate]
    is_mention = scene.candidate < len(scene.mentions)
    return np.where(is_mention, within != scene.quotation, within < scene.quotation)


def _best_match(scores: Floats, offered: list[Party | None]) -> Party | None:
    """Return the likeliest party. One that is taken from another quotation brings its doubt."""
    numbers: dict[int, int] = {}
    entities = [numbers.setdefault(p.entity if p else NOBODY, len(numbers)) for p in offered]
    best, log_probability = entity_log_probabilities(
        scores, np.zeros(len(scores), dtype=np.intp), np.array(entities)
    )
    chances = np.exp(scores - scores[best[0]] + log_probability[0])
    chances *= [party.confidence if party else 0 for party in offered]
    party = offered[chances.argmax()]
    return party and party._replace(confidence=min(float(chances.max()), 1.0))
