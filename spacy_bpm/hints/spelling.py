"""Reduce a name to the words by which two spellings of it are matched."""

import re
from dataclasses import dataclass

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+[+#]*")  # "C++" is not "C".


@dataclass(frozen=True)
class Spelling:
    """What one language may add to a name. All words are in lower case, without full stops."""

    articles: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    legal_forms: frozenset[str] = frozenset()
    possessive: re.Pattern[str] | None = None

    def key(self, text: str) -> Key:
        """Return a name's words, without case, punctuation, a possessive or a leading article."""
        text = text.casefold()
        words = tuple(_WORD.findall(self.possessive.sub("", text) if self.possessive else text))
        return words[1:] if len(words) > 1 and words[0] in self.articles else words

    def bare(self, key: Key) -> Key:
        """Return the key without the titles before it and the legal forms after it."""
        while len(key) > 1 and key[0] in self.titles:
            key = key[1:]
        while len(key) > 1 and key[-1] in self.legal_forms:
            key = key[:-1]
        return key


def ends(key: Key) -> Key:
    """Return the first and the last word, which tell full names apart."""
    return key[:1] + key[-1:]
