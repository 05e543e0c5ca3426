"""What the model of speech sees: quotations, and the candidates for who says and hears them.

The columns and templates belong to `trained/speech.npz`. Fit it again when you change one.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

from ..lang.grammars import grammar_of
from ..lang.quote_edges import Quoted, paragraph_numbers
from ..ml.codes import Buckets
from ..util.arrays import Ints
from .index import index_of

Table = dict[str, Ints]

IS_SPEECH = """
    length case+length case+ending+before ending+after before+case before_word clause+case
    clause+length personal reported+clause reported+length reported+case+before closed+case
    ending+clause after+second case+ending+after before before+clause ending case reported
    before+after ending+length ending+case+clause
"""
WHO = """
    side+tagged side+role side+role+tagged side+role+kind side+role+rank side+role+says+distance
    side+role+stops+quotes side+role+says+stops+quotes+tagged side+role+breaks+tagged
    side+role+breaks+quotes+says side+role+turns+tagged side+turns+tags+tagged side+kind+stops
    side+turns+role+breaks side+turns+role+stops side+quotes+role+stops+before+tagged
    side+quotes+role+stops+other_ending+tagged side+quotes+role+case+stops is_tag+side is_tag+kind
    side+near+left+right side+near+role+ending+says side+near+role+before+says side+near+verb
    side+role+main+rank+tagged side+role+left+tags kind+word role+in_quote+tagged role+hailed
    role+own_turn+tagged role+last_turn+tagged+before role+next_turn+tagged+after
    role+second_last+tagged role+hailed_last+tagged role+talks+tagged side+role+chained
    side+turns+role+asks side+near+role+word_before side+tagged+length
    side+turns+tagged+first side+turns+tagged+after+stops side+turns+tagged+other_length
    side+turns+tagged+before+asks last_turn+tagged+first last_turn+tagged+gap
    side+role+stops+tags+gap role+near role+turns hailed_next+tagged category+says
    tag_ahead+tagged tag_ahead+tagged+gap tag_behind+tagged+gap tag_ahead+tag_behind+tagged
    next_turn+tagged+next_gap second_last+tagged+gap last_turn+second_last+next_turn+tagged
    side+turns+tagged+dialogue+breaks side+turns+dialogue last_turn+tagged+dialogue+before
    side+role+dialogue last_turn+answers+tagged next_turn+question+dialogue side+turns+role+answers
"""
HEARER = f"{WHO} speaks speaks+role last_turn+speaks+gap next_turn+speaks+next_gap"
NOBODY = -1

_ROLES = {
    dep: role
    for role, deps in {
        "subject": "nsubj nsubjpass nsubj:pass sb",
        "object": "dobj dative obj iobj oa da",
        "owner": "poss",
        "apposition": "appos app",
    }.items()
    for dep in deps.split()
}
_PUNCTUATION = {"。": ".", "！": "!", "？": "?", "，": ",", "：": ":", "…": "-", "—": "-", "–": "-"}
_STOPS = (".", "!", "?")
_NOUNS = ("NOUN", "PROPN")
_SIZE, _FEW = Buckets(0, 1, 2, 3, 5, 8, 14, 30, 80), Buckets(0, 1, 2, 3, 5)
_MENTIONS_BEFORE, _MENTIONS_AFTER, _QUOTATIONS_BEFORE, _QUOTATIONS_AFTER = 14, 7, 6, 3
_LONGEST_EXCHANGE = 6  # In turns without a tag.
_TAG_REACH = 25  # In tokens: how far "said Tom" may be from its quotation.


class Words:
    """A Doc's tokens by their kind. `classes` are English, so other languages pass none."""

    def __init__(self, doc: Doc, classes: Mapping[int, str]) -> None:
        self.doc, self.classes = doc, classes
        self.grammar = grammar_of(doc)
        self.paragraph = paragraph_numbers(doc)
        self.kinds = [self._kind(token) for token in doc]

    def _kind(self, token: Token) -> str:
        if token.is_space or token.text == "_":  # Plain-text books mark italics so.
            return ""
        if token.is_quote:
            return "mark"
        if token.is_punct:
            return "-" if token.text == "..." else _PUNCTUATION.get(token.text[0], token.text[0])
        is_verb = self.classes.get(token.lower) == "say" and token.pos_ not in _NOUNS
        return "say" if is_verb else token.pos_ or "X"

    def step(self, i: int, step: int) -> int:
        """Return the next token in this direction that is no space, which may be off the Doc."""
        i += step
        while 0 <= i < len(self.doc) and not self.kinds[i]:
            i += step
        return i

    def beside(self, i: int, step: int) -> str:
        """Return the kind of the next token in this direction, or "edge" at a paragraph's."""
        j = self.step(i, step)
        is_inside = min(i, j) >= 0 and max(i, j) < len(self.doc)
        return self.kinds[j] if is_inside and self.paragraph[i] == self.paragraph[j] else "edge"

    def word(self, i: int) -> int:
        """Return the word's hash, or 0 in a language whose words the model does not know."""
        if not (self.classes and 0 <= i < len(self.doc)):
            return 0
        return get_string_id(self.classes.get(self.doc[i].lower, "")) or self.doc[i].lower

    def category(self, i: int) -> str:
        """Return what a noun stands for, since a person is likelier to speak than a plan."""
        is_known = self.classes and self.kinds[i] == "NOUN"
        return self.grammar.naming.category_of(self.doc[i].lower_) if is_known else ""

    def describe(self, quoted: Quoted) -> dict[str, Any]:
        """Return the columns of one quotation."""
        span, last = self.doc[quoted.start : quoted.end], quoted.end - 1
        words = [token for token in span if any(map(str.isalnum, token.text))]
        content = [token for token in words if not token.is_stop]
        if not words or words[0].text.lstrip("\"“'‘")[:1].islower():
            case = "lower"
        else:
            capitals = sum(token.text[0].isupper() and token.text != "I" for token in words[1:])
            is_title = 2 * capitals >= len(words) and not any(t.is_lower for t in content)
            case = "title" if is_title else "capital"
        ending, after = self.beside(last, -1), self.beside(last, 1)
        if after in (",", ".") and ending not in (*_STOPS, ","):  # British punctuation.
            last = self.step(last, 1)
            ending, after = f"{after} outside", self.beside(last, 1)
        lead = self.kinds[max(quoted.start - _TAG_REACH, 0) : quoted.start]
        lead = lead[max((i for i, kind in enumerate(lead) if kind in _STOPS), default=0) :]
        pronouns = filter(None, map(self.grammar.pronoun_of, words))
        return {
            "length": int(_SIZE(np.array(len(words)))),
            "case": case,
            "first": self.word(words[0].i)
            if words and (words[0].is_stop or words[0].pos_ == "INTJ")
            else 0,
            "ending": "word" if ending.isalpha() else ending,
            "before": self.beside(quoted.start, -1),
            "before_word": self.word(self.step(quoted.start, -1)),
            "after": after,
            "second": self.beside(self.step(last, 1), 1),
            "clause": any(t.pos_ in ("VERB", "AUX") and "Fin" in str(t.morph) for t in words),
            "personal": any(pronoun.person < 3 for pronoun in pronouns),
            "reported": "say" in lead or "say" in self.kinds[last : last + 5],
            "closed": quoted.is_closed,
            "asks": "?" in self.kinds[quoted.start : quoted.end],
        }


class Candidate(NamedTuple):
    """A mention, by its phrase up to the head, or a quotation, which stands for its speaker."""

    start: int
    end: int
    role: str
    entity: int = NOBODY  # The same for the mentions of one chain.
    quotation: int = -1  # The one that it is, or is in.
    kind: str = ""
    verb: int = -1


def table_of(rows: Sequence[Mapping[str, Any]]) -> Table:
    """Return the rows' values as columns of numbers."""
    return {
        name: np.array([get_string_id(v) if isinstance(v, str) else v for v in values], np.uint64)
        for name, values in ((name, [row[name] for row in rows]) for name in rows[0])
    }


class Scene:
    """The speech of a Doc, and each quotation's pairs: first with nobody, then with candidates."""

    def __init__(self, words: Words, speech: list[Quoted], rows: list[dict[str, Any]]) -> None:
        self.words, self.doc, self.speech, self.rows = words, words.doc, speech, rows
        self.inside = np.full(len(self.doc) + 1, -1)
        for q, quoted in enumerate(speech):
            self.inside[quoted.start : quoted.end] = q
        is_stop = np.isin(words.kinds, _STOPS) & (self.inside[:-1] < 0)
        self.stops = np.concatenate([[0], is_stop.cumsum()])
        self.named: list[dict[int, int]] = [{} for _ in speech]  # Entities, and in what person.
        self.mentions = self._mentions()
        self.heads = np.array([mention.end - 1 for mention in self.mentions], dtype=np.intp)
        self.tags = [self._tag(q) for q in range(len(speech))]
        self.turn = self._turns()
        quotations = [Candidate(*s[:2], "quotation", NOBODY, q) for q, s in enumerate(speech)]
        self.candidates = [*self.mentions, *quotations, Candidate(0, 0, "nobody")]
        offered = [self._offered(q) for q in range(len(speech))]
        self.quotation = np.arange(len(speech)).repeat([len(own) for own in offered])
        self.candidate = np.concatenate(offered)
        self.pairs = np.split(
            np.arange(len(self.candidate)), np.cumsum(list(map(len, offered)))[:-1]
        )
        self._columns = self._fixed_columns()

    def _mentions(self) -> list[Candidate]:
        doc, words, index = self.doc, self.words, index_of(self.doc)
        sayers = self._sayers()
        is_near = np.zeros(len(doc), dtype=bool)
        for quoted in self.speech:
            is_near[max(quoted.start - _TAG_REACH, 0) : quoted.end + _TAG_REACH] = True
        mentions = []
        for token in doc:
            i, q = token.i, int(self.inside[token.i])
            pronoun = words.grammar.pronoun_of(token) if words.kinds[i] in ("PRON", "DET") else None
            if not (pronoun or self._is_head(token)) or (pronoun and token.dep_ == "det"):
                continue
            place = index.find(doc, i, i + 1)
            entity = place[0].chain.number if place else -2 - (token.lower if q >= 0 else i) % 2**30
            start = self._phrase_start(token)
            if q >= 0:
                self.named[q].setdefault(entity, pronoun.person if pronoun else 3)
                pauses = {words.beside(start, -1), words.beside(i, 1)}
                if pronoun or not (token.is_title and pauses <= {",", "mark", "-", *_STOPS}):
                    continue
                role, verb, self.named[q][entity] = "hailed", -1, 2
            else:
                role, verb = self._role(token, start)
            bases = place[0].pronouns(doc) if place else ()
            is_person = any(words.classes.get(get_string_id(base)) == "he" for base in bases)
            if pronoun:
                kind = f"pronoun {pronoun.person} {words.word(i)}"
            elif token.pos_ == "NOUN":
                kind = f"noun {is_person}"
            else:
                label = {"PER": "PERSON"}.get(token.ent_type_, token.ent_type_)
                kind = f"name {is_person} {label if label in ('PERSON', 'ORG', '') else 'other'}"
            may_speak = is_person or token.ent_type_ in ("PERSON", "PER") or i in sayers
            if may_speak or role == "hailed" or (is_near[i] and role != "other") or verb >= 0:
                mentions.append(Candidate(start, i + 1, role, entity, q, kind, sayers.get(i, verb)))
        return mentions

    def _is_head(self, token: Token) -> bool:
        """Say whether a noun or name ends here. Taggers miss the name of "said Noor"."""
        words, i = self.words, token.i
        if token.ent_type_ in ("DATE", "TIME"):
            return False
        if words.kinds[i] in ("PRON", "NUM", "DET", "ADJ") and token.is_stop:  # "said the other"
            is_last = words.beside(i, 1) in (",", ".", "ADP", "say")
            return is_last and "mark" in words.kinds[max(i - 3, 0) : i] and self.inside[i] < 0
        is_missed = token.is_title and (words.beside(i, -1) == "say" or words.beside(i, 1) == "say")
        if words.kinds[i] not in _NOUNS and not (is_missed and not token.is_stop):
            return False
        goes_on = words.beside(i, 1) == "PROPN" and self.doc[words.step(i, 1)].is_title
        is_modifier = token.dep_ == "compound" and words.beside(i, 1) not in ("say", ",", ".")
        return not (goes_on or is_modifier)

    def _phrase_start(self, head: Token) -> int:
        words, start = self.words, head.i
        while (i := words.step(start, -1)) >= 0 and words.beside(start, -1) not in ("edge", "say"):
            is_name = words.kinds[i] == "PROPN" and head.pos_ != "PRON"
            is_own = i >= head.left_edge.i and bool(head.dep) and words.beside(i, -1) != "mark"
            is_opening = i >= head.left_edge.i and words.kinds[i] in ("DET", "PRON", "NUM", "NOUN")
            is_edge = words.kinds[i] in ("mark", "AUX", ":", ";", *_STOPS) or (
                words.kinds[i] == "," and words.beside(i, -1) != "ADJ"
            )
            if is_edge or not (is_name or is_own or is_opening):
                break
            start = i
        while self.doc[start].is_punct and start < head.i:
            start = words.step(start, 1)
        return start

    def _role(self, head: Token, start: int) -> tuple[str, int]:
        """Return a mention's role, and its verb if it is a subject. Parsers fail on speech tags."""
        words, role = self.words, _ROLES.get(head.dep_, "other")
        if role == "owner":
            return role, -1
        verb = words.step(start, -1)
        if words.beside(start, -1) == "ADP" and words.word(verb) != get_string_id("to"):
            verb = words.step(verb, -1)  # "put in Tom"
        edge = words.step(verb, -1)
        edge = words.step(edge, -1) if words.beside(verb, -1) in (",", "-") else edge
        if edge >= 0 and self.inside[edge] >= 0 > self.inside[verb] and self.doc[verb].is_lower:
            is_verb = words.kinds[verb] in ("say", "VERB")
            if is_verb or (words.kinds[verb] in ("ADJ", "NOUN") and verb == words.step(start, -1)):
                return "inverted", verb
        following = words.beside(head.i, 1)
        if following == "say" and (role != "other" or words.beside(start, -1) in ("mark", ",")):
            return "subject", words.step(head.i, 1)
        if role == "subject":
            return role, head.head.i
        is_to = words.word(words.step(start, -1)) == get_string_id("to")
        governor = head.head.head if is_to else head.head
        if (is_to or role == "object") and words.kinds[governor.i] == "say":
            if is_to and governor.tag_ == "VBG" and governor.dep_ == "prep":
                return "subject", governor.i  # "according to Tom"
            return "told", -1
        if role == "other" and words.beside(start, -1) == "ADP" and head.pos_ != "NOUN":
            return "oblique", -1
        return "oblique" if is_to else role, -1

    def _sayers(self) -> dict[int, int]:
        """Return the verb of speech of each subject, also in "Tom turned, adding"."""
        sayers = {}
        for i, kind in enumerate(self.words.kinds):
            verb = self.doc[i] if kind == "say" and self.inside[i] < 0 else None
            while verb is not None and verb.dep:
                subjects = [t.i for t in verb.children if _ROLES.get(t.dep_) == "subject"]
                if subjects and self.inside[subjects[-1]] < 0:
                    sayers[subjects[-1]] = i
                is_shared = not subjects and verb.dep_ in (
                    "conj",
                    "advcl",
                    "xcomp",
                    "pcomp",
                    "prep",
                )
                verb = verb.head if is_shared and verb.head != verb else None
        return sayers

    def _says(self, mention: Candidate) -> bool:
        return mention.verb >= 0 and self.words.kinds[mention.verb] == "say"

    def _tag(self, q: int) -> int | None:
        """Return the subject in the quotation's own sentence, as a first guess at its speaker."""
        quoted, row, paragraph = self.speech[q], self.rows[q], self.words.paragraph
        low = self.speech[q - 1].end if q else 0
        high = self.speech[q + 1].start if q + 1 < len(self.speech) else len(self.doc)

        def subjects(start: int, end: int, edge: int) -> list[int]:
            return [
                m
                for m in range(*self.heads.searchsorted([start, end]))
                if self.mentions[m].verb >= 0 and self.stops[self.heads[m]] == self.stops[edge]
                if paragraph[self.heads[m]] == paragraph[edge]
            ]

        before = subjects(low, quoted.start, quoted.start)
        saying = [m for m in before if self._says(self.mentions[m])]
        for m in subjects(quoted.end, high, quoted.end - 1)[:1] if row["ending"] != "." else ():
            mention = self.mentions[m]
            runs_on = row["ending"][0] == "," or self.doc[min(mention.start, mention.verb)].is_lower
            if mention.start - quoted.end < 4 and (self._says(mention) or runs_on) and not saying:
                return m
        return (saying or before)[-1] if before else None

    def _turns(self) -> list[int]:
        """Return a number for each quotation, which those that seem to be one turn share."""
        turns = [0]
        paragraph = self.words.paragraph
        for q in range(1, len(self.speech)):
            end, start, tags = (
                self.speech[q - 1].end,
                self.speech[q].start,
                self.tags[q - 1 : q + 1],
            )
            is_one_tag = tags[0] is not None and self.stops[start] - self.stops[end] <= 1
            is_near = paragraph[end - 1] == paragraph[start] if paragraph[-1] else is_one_tag
            is_new = None not in tags and tags[0] != tags[1]
            goes_on = is_near and not is_new and self.rows[q]["before"] != "mark"
            turns.append(turns[-1] + (not goes_on))
        return turns

    def _offered(self, q: int) -> Ints:
        """Return nobody, and then the candidates, nearest first."""
        quoted, n = self.speech[q], len(self.mentions)
        first, last = self.heads.searchsorted([quoted.start, quoted.end])
        mentions = range(max(first - _MENTIONS_BEFORE, 0), min(last + _MENTIONS_AFTER, n))
        others = range(max(q - _QUOTATIONS_BEFORE, 0), q + _QUOTATIONS_AFTER + 1)
        near = [*mentions, *(n + k for k in others if k != q and k < len(self.speech))]

        def distance(c: int) -> int:
            return max(quoted.start - self.candidates[c].end, self.candidates[c].start - quoted.end)

        near.sort(key=lambda c: (c != self.tags[q], distance(c)))
        return np.array([len(self.candidates) - 1, *near])

    def columns(self, guesses: Sequence[int]) -> Table:
        """Return the columns of every pair, given each quotation's likely speaker or NOBODY."""
        q, turn = self.quotation, np.array(self.turn) + 2
        tagged, guessed = np.full((2, turn[-1] + 2), NOBODY)
        hailed = set()
        for own, tag, guess, named in zip(
            turn.tolist(), self.tags, guesses, self.named, strict=True
        ):
            if tag is not None:
                tagged[own] = self.mentions[tag].entity
            if guessed[own] == NOBODY:
                guessed[own] = guess
            hailed |= {(own, entity) for entity, person in named.items() if person == 2}
        guessed = np.where(guessed == NOBODY, tagged, guessed)
        entities = [*(mention.entity for mention in self.mentions), *guessed[turn], NOBODY]
        entity = np.array(entities)[self.candidate]
        pairs = list(zip(turn[q].tolist(), entity.tolist(), strict=True))

        def is_same(other: Ints) -> Ints:
            return np.where((other == NOBODY) | (entity == NOBODY), 0, 1 + (other == entity))

        def by_alternation(step: int) -> Ints:
            """Compare with the nearest tagged turn, and say whether that is an odd number away."""
            found = np.zeros(len(q), dtype=np.intp)
            for distance in range(_LONGEST_EXCHANGE, 0, -1):
                same = is_same(tagged.take(turn[q] + step * distance, mode="clip"))
                found = np.where(same, same + 2 * (distance % 2) + 4 * (distance > 2), found)
            return found

        return self._columns | {
            "tag_ahead": by_alternation(1),
            "tag_behind": by_alternation(-1),
            "hailed_next": np.array([(own + 1, e) in hailed for own, e in pairs]),
            "in_quote": np.array(
                [self.named[k].get(e, 0) for k, (_, e) in zip(q, pairs, strict=True)]
            ),
            "hailed": np.array([pair in hailed for pair in pairs]),
            "hailed_last": np.array([(own - 1, e) in hailed for own, e in pairs]),
            "talks": np.isin(entity, guessed) & (entity != NOBODY),
            "speaks": is_same(np.array(guesses)[q]),
            "own_turn": is_same(tagged[turn[q]]),
            "last_turn": is_same(guessed[turn[q] - 1]),
            "second_last": is_same(guessed[turn[q] - 2]),
            "next_turn": is_same(guessed[turn[q] + 1]),
        }

    def _fixed_columns(self) -> Table:
        words, q, c = self.words, self.quotation, self.candidate
        tagged = [
            "none"
            if tag is None
            else f"{self.heads[tag] > quoted.start} {self._says(self.mentions[tag])}"
            for quoted, tag in zip(self.speech, self.tags, strict=True)
        ]
        tag_of = {tag: k for k, tag in enumerate(self.tags) if tag is not None}
        # Whoever a tag addresses belongs to the tag's quotation too.
        tag_of |= {
            m: tag_of[m - 1]
            for m, mention in enumerate(self.mentions)
            if mention.role == "told" and m - 1 in tag_of
        }
        owner = [tag_of.get(m, own.quotation) for m, own in enumerate(self.candidates)]
        rows = [
            {
                "role": own.role,
                "kind": own.kind,
                "word": words.word(own.end - 1) if own.kind.startswith("noun") else 0,
                "category": words.category(own.end - 1) if own.kind else "",
                "says": self._says(own),
                "verb": self.doc[own.verb].lower if own.verb >= 0 and words.classes else 0,
                "main": own.verb >= 0 and self.doc[own.end - 1].head.dep_ == "ROOT",
                "left": words.beside(own.start, -1),
                "right": words.beside(own.end - 1, 1),
                "word_before": words.word(words.step(own.start, -1))
                * (own.role in ("oblique", "told")),
                "tags": tagged[k] if k >= 0 else "",
                "other_ending": self.rows[k]["ending"] if k >= 0 else "",
                "asks": k >= 0 and self.rows[k]["asks"],
                "other_length": self.rows[k]["length"] if k >= 0 else 0,
                "chained": own.entity > NOBODY,
            }
            for own, k in zip(self.candidates, owner, strict=True)
        ]
        is_someone = c != len(self.candidates) - 1
        columns = {name: values[c] for name, values in table_of(rows).items()}
        starts, ends = np.array([quoted[:2] for quoted in self.speech]).T
        start, end = np.array([own[:2] for own in self.candidates])[c].T
        is_after, is_before = start >= ends[q], end <= starts[q]
        low = np.where(is_before, end, np.minimum(ends[q], start))
        high = np.where(is_after, start, np.maximum(starts[q], low))
        quotes = np.maximum(starts.searchsorted(high) - starts.searchsorted(low), 0)
        stops = self.stops[high] - self.stops[low]
        breaks = words.paragraph[high] - words.paragraph[np.maximum(low - 1, 0)]
        subjects = self.heads[[mention.verb >= 0 for mention in self.mentions]]
        turn, k = np.array(self.turn), np.array(owner)[c]

        columns |= {
            "side": 1 + is_before + 2 * is_after,
            "distance": _SIZE(high - low),
            "quotes": _FEW(quotes),
            "stops": _FEW(stops),
            "near": (quotes == 0) & (stops == 0) & (breaks == 0),
            "breaks": (1 + _FEW(breaks)) * bool(words.paragraph[-1]),
            "rank": _FEW(subjects.searchsorted(high) - subjects.searchsorted(low)),
            "turns": np.where(k >= 0, 1 + np.minimum(abs(turn[k] - turn[q]), 5), 0),
            "is_tag": np.array([-1 if tag is None else tag for tag in self.tags])[q] == c,
        }
        columns = {name: values * is_someone for name, values in columns.items()}
        own_columns = table_of(
            [row | {"tagged": t} for row, t in zip(self.rows, tagged, strict=True)]
        )
        # What lies between two quotations: nothing, sentences of narration, or no change of turn.
        gaps = np.where(
            starts[1:] - ends[:-1] < 2, 1, 2 + _FEW(self.stops[starts[1:]] - self.stops[ends[:-1]])
        )
        gaps += 10 * np.diff(turn)
        asks = own_columns["asks"]
        own_columns |= {
            "gap": np.append(0, gaps),
            "next_gap": np.append(gaps, 0),
            "question": asks,
            "answers": np.append(0, asks[:-1]),
            # People in a story answer each other, and those in a news report do not.
            "dialogue": np.convolve(asks, np.ones(9))[4:-4] > 0,
        }
        return {name: values[q] for name, values in own_columns.items()} | columns
