"""Turn rows with CoNLL-U's ten columns into a text with tokens and trees."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from .document import Document, Offsets, Word, from_words, is_number
from .report import error_at
from .trees import depths

COLUMNS = 10
NODE_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
GAP_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_GAP_ESCAPE = re.compile(r"\\[stnr]|\\u[0-9a-fA-F]{4}")


class Row(NamedTuple):
    """A word, a multi-word token ("3-4") or an empty node ("8.1"), with its line's number."""

    line: int
    columns: list[str]
    speaker: str | None = None

    @property
    def is_word(self) -> bool:
        return self.columns[0].isdecimal()

    @property
    def is_range(self) -> bool:
        return "-" in self.columns[0]

    @property
    def misc(self) -> dict[str, str]:
        return dict(item.partition("=")[::2] for item in self.columns[COLUMNS - 1].split("|"))


@dataclass
class _Tokens:
    """The tokens as they are written, and for each word the index of its token."""

    forms: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=lambda: [""])
    speakers: list[str | None] = field(default_factory=list)
    of_word: list[int] = field(default_factory=list)

    def add(self, surface: Row, words: list[Row]) -> None:
        misc = surface.misc
        if "SpacesBefore" in misc:
            self.gaps[-1] = _unescape(misc["SpacesBefore"])
        pieces = _cut(surface.columns[1], words)
        sharing = len(words) - len(pieces)  # The words that were not cut off share the first piece.
        self.of_word += [len(self.forms) + max(i - sharing, 0) for i in range(len(words))]
        self.forms += pieces
        self.speakers += [words[0].speaker] * len(pieces)
        default = "" if misc.get("SpaceAfter") == "No" else " "
        self.gaps += [""] * (len(pieces) - 1) + [_unescape(misc.get("SpacesAfter", default))]


def read_rows(source: str, id: str, rows: list[Row]) -> Document:
    """Return a Document without chains, whose `syntax` has one Word for each word in `rows`."""
    tokens = _Tokens()
    groups = _surface_tokens(source, rows)
    for surface, words in groups:
        tokens.add(surface, words)
    if groups and "SpacesAfter" not in groups[-1][0].misc:
        tokens.gaps[-1] = ""
    words = [row for row in rows if row.is_word]
    firsts = [i for i, word in enumerate(words) if i == 0 or int(word.columns[0]) == 1]
    document = from_words(
        id,
        tokens.forms,
        [],
        gaps=tokens.gaps,
        speakers=tokens.speakers,
        sentence_starts=[tokens.of_word[i] for i in firsts],
    )
    offsets = document.tokens or []
    document.syntax = _syntax(words, [offsets[token] for token in tokens.of_word], firsts)
    return document


def _surface_tokens(source: str, rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Pair each token's row with the rows of its words. Most tokens are their own one word."""
    groups: list[tuple[Row, list[Row]]] = []
    awaited = range(0)
    for row in rows:
        if row.is_range:
            if awaited:
                break
            first, last = map(int, row.columns[0].split("-"))
            awaited = range(first, max(first, last) + 1)
            groups.append((row, []))
        elif row.is_word and awaited:
            if int(row.columns[0]) != awaited[0]:
                break
            groups[-1][1].append(row)
            awaited = awaited[1:]
        elif row.is_word:
            groups.append((row, [row]))
    if awaited:
        row = groups[-1][0]
        raise error_at(
            source,
            row.line,
            f"the token {row.columns[0]} lacks its word {awaited[0]}. Add a line for each word.",
        )
    return groups


def _cut(surface: str, words: list[Row]) -> list[str]:
    """Cut a token into its words if they spell it, as "do" and "n't" do. "del" stays whole.

    A verb may change before its pronouns ("vámonos" is "vamos nos"), which are cut off even so.
    """
    if len(words) == 1:
        return [surface]
    is_verb = words[0].columns[3] in ("VERB", "AUX")
    is_spelled = _spells("".join(word.columns[1] for word in words), surface)
    pieces: list[str] = []
    for word in reversed(words[1:]):
        form = word.columns[1]
        rest, piece = surface[: -len(form)], surface[-len(form) :]
        is_clitic = is_verb and word.columns[3] == "PRON" and _spells(form, piece)
        if not (rest and (is_spelled or is_clitic)):
            break
        surface, pieces = rest, [piece, *pieces]
    return [surface, *pieces]


def _spells(form: str, text: str) -> bool:
    return len(form) == len(text) and _letters(form) == _letters(text)


def _letters(text: str) -> str:
    # Spanish adds an accent to a verb that takes clitics: "quitárselas" is "quitar se las".
    decomposed = unicodedata.normalize("NFD", text.casefold())
    return "".join(c for c in decomposed if not unicodedata.combining(c))


def _syntax(words: list[Row], offsets: list[Offsets], firsts: list[int]) -> list[Word]:
    syntax = []
    for first, stop in zip(firsts, [*firsts[1:], len(words)], strict=False):
        sentence = [word.columns for word in words[first:stop]]
        numbers = [int(row[6]) if is_number(row[6]) else 0 for row in sentence]
        heads = [number - 1 if number else None for number in numbers]
        is_tree = depths(heads) is not None
        for row, bounds, head in zip(sentence, offsets[first:stop], heads, strict=True):
            lemma, upos, xpos, feats, _, deprel = ("" if c == "_" else c for c in row[2:8])
            word = Word(*bounds, row[1], lemma, upos, xpos, feats)
            if is_tree:
                word = word._replace(head=None if head is None else first + head, deprel=deprel)
            syntax.append(word)
    return syntax


def _unescape(gap: str) -> str:
    plain = {escape: character for character, escape in GAP_ESCAPES.items()}
    text = _GAP_ESCAPE.sub(lambda match: plain.get(match[0]) or chr(int(match[0][2:], 16)), gap)
    return text if text.isspace() or not text else " "
