"""What "it", "they", "he", "she" or a bare "that" stands for in the newest message of a chat.

In prose a pronoun means something close by. In a chat it means the topic, which may lie several
turns back and changes without notice. So a small log-linear model weighs the pipe's own scores
against the shape of the conversation. `scripts/follow_up_model.py` fits it, on English chats.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..lang.grammars import Kind, Part, Phrase, Pronoun, Referent
from ..linker.resolver import Resolver, Scored
from ..ml.candidates import NULL
from ..weights import SHIPPED_FOLDER
from .index import Index, Place
from .referents import Outer, Referents

MODEL_FILE = SHIPPED_FOLDER / "follow_ups.json"
THRESHOLD = 0.7  # Chosen by cross-validation on the training chats.
# In tokens. Further into a message, a pronoun is one of prose, and is left to the chains.
_OPENING = 60
_LONGEST_RUN = 5
# One asks about these, but what is talked about is the thing that has them.
_ASPECTS = re.compile(
    "advantage|alternative|argument|benefit|cause|characteristic|con|cost|difference|disadvantage|"
    "drawback|effect|example|fact|feature|function|goal|history|idea|impact|importance|"
    "information|kind|meaning|name|option|origin|overview|price|pro|problem|purpose|question|"
    "reason|result|risk|role|rule|side|sign|sort|symptom|thing|time|treatment|type|use|way"
)

Features = dict[str, float]


class Message(NamedTuple):
    """Where a message starts among the tokens, and whether it is by the newest one's speaker."""

    start: int
    is_own: bool


class Option(NamedTuple):
    """One thing that a pronoun may stand for. Without a referent, the pronoun stays."""

    referent: Referent | None
    features: Features


class FollowUps(Referents):
    """Names the pronouns at the opening of the last message by the conversation's topic."""

    def __init__(
        self,
        doc: Doc,
        index: Index,
        min_confidence: float | None,
        speakers: bool,
        *,
        resolver: Resolver,
        messages: Sequence[Message],
    ) -> None:
        super().__init__(doc, index, min_confidence, speakers)
        self.resolver, self.messages = resolver, messages

    def of_pronoun(
        self, token: Token, pronoun: Pronoun, place: Place | None, site: Token, outer: Outer = ()
    ) -> Referent | None:
        linked = super().of_pronoun(token, pronoun, place, site, outer)
        if outer or pronoun.person < 3 or not self._is_in_opening(token):
            return linked
        start, sentence = self.messages[-1].start, token.sent.start
        is_told = place and any(
            start <= mention.start < sentence and not self.grammar.pronoun_of(mention.root)
            for mention in place[0].spans(self.doc)
        )
        if linked and (is_told or self._plural_at(token)):
            return linked
        return self._likeliest(token, linked)

    def of_demonstrative(self, token: Token) -> Referent | None:
        return self._likeliest(token) if self._is_in_opening(token) and is_bare(token) else None

    def _is_in_opening(self, token: Token) -> bool:
        return 0 <= token.i - self.messages[-1].start < _OPENING

    def _likeliest(self, token: Token, linked: Referent | None = None) -> Referent | None:
        """Return the topic if it is sure, or the chain's name if the topic bears that out."""
        best, words = likeliest(self.options(token), _weights()), self.grammar.name_words
        if best and linked and words(best.text.lower()) <= words(linked.text.lower()):
            return linked
        return best if best and self._passes(best.confidence, THRESHOLD) else None

    @cached_property
    def _scored(self) -> Scored | None:
        return self.resolver.score([self.doc])

    @cached_property
    def _mentions(self) -> list[tuple[Span, Token]]:
        """The pipe's mentions, singletons included, each with its head."""
        if self._scored is None:
            return []
        position, found = self._scored.profile.tokens.position, self._scored.mentions
        rows = np.stack([found.start, found.end - 1, found.head], axis=1)
        return [(self.doc[a : b + 1], self.doc[h]) for a, b, h in position[rows].tolist()]

    @cached_property
    def _pronouns(self) -> list[set[str]]:
        """For each message, the bases of its pronouns of the third person."""
        bases: list[set[str]] = [set() for _ in self.messages]
        for token in self.doc:
            pronoun = self.grammar.pronoun_of(token)
            if is_bare(token) or (pronoun and pronoun.person == 3):
                bases[self._number(token)].add(pronoun.base if pronoun else "it")
        return bases

    @cached_property
    def _nouns(self) -> dict[str, set[int]]:
        """For each noun, the numbers of the messages that have it."""
        numbers = defaultdict(set)
        for token in self.doc:
            numbers[_stem(token)].add(self._number(token))
        return numbers

    @cached_property
    def _openers(self) -> list[int]:
        """The speaker's earlier messages that may change the topic: with a phrase, no pronoun."""
        named = {self._number(self.doc[phrase.parts[0].head]) for *_, phrase in self._candidates}
        return [
            number
            for number, message in enumerate(self.messages[:-1])
            if message.is_own and number in named and not self._pronouns[number]
        ]

    def _number(self, token: Token) -> int:
        return max(bisect_right(self.messages, token.i, key=lambda message: message.start) - 1, 0)

    def options(self, token: Token) -> list[Option]:
        """Return all that a pronoun may stand for. The first option is nothing at all."""
        pronoun, place = self.grammar.pronoun_of(token), self.slot(token)[1]
        base = pronoun.base if pronoun else "it"
        group = "that" if pronoun is None else base if base in {"it", "they"} else "person"
        shares, fits = self._opinion(token)
        chain = {self.grammar.head_of(m).i for m in place[0].spans(self.doc)} if place else set()
        sureness = (place[0].name_confidence(self.doc, place[1]) or 0.0) if place else 0.0
        nothing = _of_pronoun(token) | {"share": shares.get(NULL, 0.0), "chained": bool(chain)}
        options = [Option(None, _crossed(nothing, "nothing", f"nothing {group}"))]
        for i, shape, phrase in () if _awaits_infinitive(token) else self._candidates:
            head = self.doc[phrase.parts[0].head]
            if phrase.parts[-1].end > token.i or not _can_be(group, phrase, head, i in fits):
                continue
            own = self.index.find(self.doc, head.i, head.i + 1) if i is not None else None
            referent = self._named(phrase, own if shape == "whole" else None, base, token)
            if referent is None:
                continue
            is_here, share = head.sent == token.sent, 0.0 if i is None else shares.get(i, 0.0)
            features = self._of_place(head, base, is_here) | _of_phrase(self.doc, phrase, shape)
            features |= {
                "share": share,
                "log share": np.log(share + 0.01) / 3,
                "in chain": head.i in chain,
                "sure chain": sureness * (head.i in chain),
                "unfit": i not in fits,
                "disagrees": phrase.is_plural != (base == "they"),
                "other pronoun": bool(own and own[0].pronouns(self.doc).keys() - {base}),
            }
            # A sentence that names the thing itself is understood as it is.
            options.append(Option(None if is_here else referent, _crossed(features, "", group)))
        return options

    @cached_property
    def _candidates(self) -> list[tuple[int | None, str, Phrase]]:
        """Each phrase that may be a topic, after its mention's number and how it was cut.

        Parsers often misread a short question, so a mention is cut in several ways, and a
        question's runs of words compete too.
        """
        found: dict[tuple[int, int], tuple[int | None, str, Phrase]] = {}
        for i, (mention, head) in enumerate(self._mentions):
            if self._is_remembered(head) and not self.grammar.pronoun_of(head):
                for shape, phrase in self._cuts(mention):
                    if phrase.is_sure and phrase.kind >= Kind.DESCRIPTION:
                        bounds = phrase.parts[0].start, phrase.parts[-1].end
                        found.setdefault(bounds, (i, shape, phrase))
        for sentence in self.doc.sents:
            if "?" in sentence.text and self._is_remembered(sentence[0]):
                for phrase in _runs(sentence):
                    bounds = phrase.parts[0].start, phrase.parts[0].end
                    found.setdefault(bounds, (None, "run", phrase))
        return [
            candidate
            for (start, end), candidate in found.items()
            if not ((start, end + 1) in found and _stops_short(self.doc[start:end]))
        ]

    def _opinion(self, token: Token) -> tuple[dict[int, float], set[int | None]]:
        """Return the pipe's probability for each antecedent, and the mentions that could be one."""
        own = [i for i, (mention, _) in enumerate(self._mentions) if list(mention) == [token]]
        if self._scored is None or not own:
            return {}, {None, *range(len(self._mentions))}
        pairs, nature = self._scored.pairs, self._scored.constraints.nature
        rows = pairs.anaphor == own[0]
        shares = _softmax(self._scored.scores[rows].tolist())
        fits: list[Any] = np.flatnonzero(nature & nature[own[0]]).tolist()
        if nature[own[0]]:  # The "it" of "it rains" has no nature.
            fits.append(None)
        return dict(zip(pairs.antecedent[rows].tolist(), shares, strict=True)), set(fits)

    def _is_remembered(self, head: Token) -> bool:
        """Of the other side's older messages, only names and the first sentence stay in mind."""
        number = self._number(head)
        start, is_own = self.messages[number]
        is_recent = number >= len(self.messages) - 3
        return is_own or is_recent or head.pos_ == "PROPN" or head.sent.start <= start

    def _of_place(self, head: Token, base: str, is_here: bool) -> Features:
        """Return what the course of the conversation says of a mention."""
        number, last = self._number(head), len(self.messages) - 1
        message, used_in = self.messages[number], self._nouns[_stem(head)]
        if number == last:
            return {"this sentence" if is_here else "this message": 1}
        side = "own" if message.is_own else "other"
        changes = sum(number < opener and opener not in used_in for opener in self._openers)
        since = set().union(*self._pronouns[number + 1 : last])
        return {
            f"{side} age {min(last - number, 4)}": 1,
            f"{side} changes {min(changes, 2)}": 1,
            f"{side} beside the pronoun": base in self._pronouns[number],
            f"{side} opener": number in self._openers,
            f"{side} {head.dep_}": 1,
            f"{side} first sentence": head.sent.start <= message.start,
            f"{side} taken up": base in since and not changes,
            f"{side} current, {len(self._pronouns[number]) > 0}": not changes,
            "log changes": np.log1p(changes),
            "repeated": np.log(len(used_in - {last})),
            "in first message": 0 in used_in,
            "in this message": last in used_in,
        }

    def _cuts(self, mention: Span) -> Iterator[tuple[str, Phrase]]:
        phrase_of, start = self.grammar.phrase_of, mention.start
        whole = phrase_of(mention, frozenset())
        last = whole.parts[-1]
        has_tail = last.end > last.head + 1 and self.doc[last.head + 1].pos_ == "ADP"
        yield "with tail" if has_tail else "whole", whole
        if has_tail and start <= last.head:
            yield "without tail", phrase_of(self.doc[start : last.head + 1], frozenset())
        if last.end - 1 > start and _lacks_verb(self.doc[last.end - 1]):
            yield "without verb", phrase_of(self.doc[start : last.end - 1], frozenset())

    def _named(
        self, phrase: Phrase, place: Place | None, base: str, site: Token
    ) -> Referent | None:
        """Word a phrase, or give the fuller name of the chain at `place` where that is sure."""
        if place and (named := self.of_chain(place, site)):
            words = self.grammar.name_words
            is_name = phrase.kind < Kind.NAME and place[0].main(self.doc)[1].kind == Kind.NAME
            if is_name or words(phrase.text.lower()) < words(named.text.lower()):
                return named
        fitted = self._fitted(phrase, {base}, site)
        named = fitted and self._worded(fitted, None, None, site, (None,))
        return named._replace(pronouns={base}) if named else None


def likeliest(options: Sequence[Option], weights: Mapping[str, float]) -> Referent | None:
    """Return the likeliest referent with its probability, which options of one wording share."""
    scores = [
        sum(weights.get(name, 0.0) * value for name, value in option.features.items())
        for option in options
    ]
    wordings = defaultdict(list)
    for (referent, _), share in zip(options, _softmax(scores), strict=True):
        if referent:
            wordings[referent.text.lower().removeprefix("the ")].append((share, referent))
    if not wordings:
        return None
    best = max(wordings.values(), key=lambda own: sum(share for share, _ in own))
    referent = max(best, key=lambda pair: pair[0])[1]
    return referent._replace(confidence=min(sum(share for share, _ in best), 1.0))


def is_bare(token: Token) -> bool:
    """Say whether this is a "that" which stands for a noun, as in "How much is that?"."""
    if token.lower_ != "that" or token.i + 1 == len(token.doc):
        return False
    following = token.nbor()
    if not (token.whitespace_ or following.is_punct):
        return False  # "That's" is nearly always a comment on what was said.
    if token.tag_ == "DT" and token.dep_ in {"nsubj", "nsubjpass", "dobj", "pobj", "attr"}:
        return True
    is_asked = token.i > 0 and token.nbor(-1).lemma_ in {"be", "do", "will", "would", "can"}
    if not is_asked or "?" not in token.sent.text:
        return False
    is_predicate = following.pos_ == "ADJ" and following.dep_ != "amod"
    return is_predicate or following.tag_ == "VB" or _lacks_verb(following)


def _lacks_verb(word: Token) -> bool:
    """Say whether a noun must be its question's verb, as "work" is in "How do tides work?"."""
    sentence = word.sent
    helpers = [t for t in sentence if t.i < word.i and (t.lemma_ == "do" or t.tag_ == "MD")]
    has_verb = helpers and any(t.tag_ == "VB" for t in sentence if t.i > helpers[0].i)
    is_last = word.i + 1 == len(word.doc) or word.nbor().pos_ not in {"NOUN", "PROPN"}
    is_plain = word.tag_ in {"NN", "VBP"} and word.is_lower
    return bool(helpers) and not has_verb and is_last and is_plain and "?" in sentence.text


def _runs(question: Span) -> Iterator[Phrase]:
    """Yield the beginnings of each run of words that no function word interrupts."""
    doc = question.doc
    for is_content, words in groupby(question, _is_content):
        run = list(words)
        if not is_content or (run[0].i and doc[run[0].i - 1].tag_ in {"POS", "PRP$", "PRP", "TO"}):
            continue
        start = run[0].i - (run[0].i > 0 and doc[run[0].i - 1].lower_ in {"a", "an", "the"})
        for head in run[:_LONGEST_RUN] if start > question.start else ():
            if head.is_punct or doc[head.i + 1 : head.i + 2].text == "-":
                continue
            kind = Kind.DESCRIPTION if head.is_lower else Kind.NAME
            is_plural = head.tag_ in {"NNS", "NNPS", "VBZ"} and head.lower_.endswith("s")
            part = Part("", start, head.i + 1, head.i, kind)
            yield Phrase([part], doc[start : head.i + 1].text, kind, is_plural)


def _stops_short(phrase: Span) -> bool:
    """Say whether this is the "the day" of "Do you sell the day pass?", which has its verb."""
    doc = phrase.doc
    if not phrase.start or doc[phrase.end + 1 : phrase.end + 2].text != "?":
        return False
    verb, last = doc[phrase.start - 1], doc[phrase.end]
    takes_clause = verb.lemma_ in {"do", "be", "make", "let", "help", "see", "hear", "think"}
    return verb.pos_ == "VERB" and not takes_clause and last.tag_ in {"NN", "NNS", "VB", "VBP"}


def _is_content(token: Token) -> bool:
    if token.text == "-":
        return not token.whitespace_
    is_open = token.pos_ in {"NOUN", "PROPN", "ADJ", "VERB", "ADV", "X", "INTJ"}
    return is_open and not (token.is_stop and token.pos_ != "NOUN")


def _can_be(group: str, phrase: Phrase, head: Token, fits: bool) -> bool:
    """Rule out what no weight should outvote, such as a country for "he"."""
    if group == "person":
        return fits and not phrase.is_plural and head.ent_type_ not in {"GPE", "LOC", "NORP"}
    return group != "that" or not phrase.is_plural


def _awaits_infinitive(token: Token) -> bool:
    """Say whether this is the "it" of "What does it cost to park?" or "How hard is it to park?"."""
    rest = token.doc[token.i + 1 : token.sent.end]
    is_effort = any(t.lemma_ in {"cost", "take"} for t in rest[:1])
    is_judged = token.i > 0 and token.nbor(-1).lemma_ == "be" and rest[:1].text == "to"
    return token.lower_ == "it" and (is_effort or is_judged) and any(t.tag_ == "TO" for t in rest)


def _of_pronoun(token: Token) -> Features:
    """Return the signs that a pronoun stands for nothing, or for a whole statement."""
    verb, rest = token.head, token.doc[token.i + 1 : token.sent.end]
    return {
        "": 1,
        token.dep_: 1,
        f"verb {verb.lemma_.lower()}": 1,
        f"{token.dep_} before an infinitive": any(t.tag_ == "TO" for t in rest[:4]),
        f"{token.dep_} before a clause": any(t.dep_ == "mark" for t in rest[:3]),
        "asked": "?" in rest.text,
        "asked why": token.sent[0].lower_ == "why",
    }


def _of_phrase(doc: Doc, phrase: Phrase, shape: str) -> Features:
    """Return what a phrase's own words say of its being a topic."""
    part = phrase.parts[0]
    head, first = doc[part.head], doc[part.start]
    end = phrase.parts[-1].end
    last, following = doc[end - 1], doc[min(end, len(doc) - 1)]
    before = doc[max(part.start - 1, 0)]
    has_verb = any(t.tag_ == "VB" for t in doc[head.sent.start : part.start])
    is_aspect = bool(_ASPECTS.fullmatch(head.lemma_.lower()))
    source = "run" if shape == "run" else "mention"
    owner = head.head.head if head.dep_ == "pobj" else None
    return {
        shape: 1,
        phrase.kind.name: 1,
        f"type {head.ent_type_}": 1,
        f"article {first.lower_ if first.pos_ in {'DET', 'PRON'} else ''}": 1,
        f"after {head.head.lower_}": owner is not None,
        "listed": len(phrase.parts) > 1,
        "conjunct": len(phrase.parts) == 1 and bool(head.conjuncts),
        "aspect": is_aspect,
        f"{shape}, {is_aspect}": 1,
        f"{source} ends in {last.pos_}": 1,
        f"{source} begins with {first.pos_}": 1,
        f"{source} before {following.pos_}": 1,
        f"{source} after {before.lemma_.lower() if before.is_stop else before.pos_}": 1,
        f"{source} is cut": following.pos_ in {"NOUN", "PROPN"} and not _lacks_verb(following),
        "stops short": has_verb and _is_content(following) and following.pos_ != "ADV",
        "ends the question": has_verb and following.is_punct,
        "is defined": before.lemma_ == "be" and following.is_punct and before.sent[0].tag_ == "WP",
        "ends in a participle": len(phrase.text.split()) > 1 and last.lower_.endswith("ing"),
        "has an aspect": bool(owner and _ASPECTS.fullmatch(owner.lemma_.lower())),
        "is a verb": _lacks_verb(last),
        "asked for": head.left_edge.tag_.startswith("W"),
    }


def _crossed(features: Features, *prefixes: str) -> Features:
    """Give each feature a weight under each prefix: one for all pronouns, and one for a kind."""
    return {
        f"{prefix}: {name}": float(value)
        for name, value in features.items()
        for prefix in prefixes
        if value
    }


def _stem(token: Token) -> str:
    return token.lower_.removesuffix("s")


def _softmax(scores: Sequence[float]) -> list[float]:
    powers = np.exp(np.subtract(scores, max(scores, default=0.0)))
    return list(map(float, powers / powers.sum()))


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(MODEL_FILE.read_text("utf-8")))
