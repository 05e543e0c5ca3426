"""Tell whether a text is in another language than the pipeline's, by spaCy's stop words."""

import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.util import import_file

from .prose_view import FOREIGN_KEY, MARKUP_KEY, note_markup

# The languages in Latin or Cyrillic letters that a text is compared with. One in other letters
# is known by its letters.
RIVALS = "ca cs da de en es fi fr hr hu id it nb nl pl pt ro ru sv tr uk"
WORD = re.compile(r"(?<![^\s\"'(¿¡«“‘„])[^\W\d_]+(?![^\s\"')»”’.,;:!?])")
NAME = re.compile(r"\b[A-Z]\w*(?:(?: [a-z]{1,3}){0,2} [A-Z]\w*)+|(?<=[a-z,] )[A-Z]\w*")
SAMPLE_CHARACTERS = 2_000
SAMPLES = 5
# A text needs no further look if this share of its tokens are stop words of its language alone.
PLAINLY_OWN = 0.12
# A rival needs this many distinct stop words, and this share of the text's words.
LEAST_RIVAL_WORDS = 3
LEAST_RIVAL_SHARE = 0.15


def mark_foreign(doc: Doc, lang: str) -> None:
    """Note on the Doc which stretches are not in `lang`, so that no name is put into them."""
    if spans := foreign_spans(doc, lang):
        doc.spans[FOREIGN_KEY] = spans
        if MARKUP_KEY not in doc.spans:
            note_markup(doc)


def foreign_spans(doc: Doc, lang: str) -> list[Span]:
    """Return the whole Doc if it is in another language, or else the paragraphs that are."""
    words, is_space = doc.to_array(["LOWER", "IS_SPACE"]).T
    is_own = list(map(telling_words(lang).__contains__, words.tolist()))

    def is_foreign(start: int, end: int) -> bool:
        is_unclear = sum(is_own[start:end]) < PLAINLY_OWN * (end - start)
        return is_unclear and looks_foreign(doc[start:end].text, lang)

    if is_foreign(0, len(doc)):
        return [doc[:]]
    breaks = [i for i in is_space.nonzero()[0].tolist() if doc[i].text.count("\n") > 1]
    edges = [-1, *breaks, len(doc)] if breaks else []
    return [doc[gap + 1 : end] for gap, end in pairwise(edges) if is_foreign(gap + 1, end)]


def looks_foreign(text: str, lang: str) -> bool:
    """Return whether there are clear signs that most of `text` is in another language.

    A lack of stop words is no such sign, since notes, lists and technical text lack them too.
    """
    own = stop_words_of(lang)
    step = max(len(text) // SAMPLES, SAMPLE_CHARACTERS)
    sample = " ".join(text[i : i + SAMPLE_CHARACTERS] for i in range(0, len(text), step))
    if not own or has_other_letters(sample, lang):
        return bool(own)
    # Abbreviations, and names such as "Ana de la Cruz", look like some language's stop words.
    words = Counter(w.lower() for w in WORD.findall(NAME.sub("", sample)) if not w[1:].isupper())
    own_words, telling = words.keys() & own, {word for word in words if len(word) > 1}
    for rival in map(stop_words_of, RIVALS.split()):
        if len(others := (telling & rival) - own) < LEAST_RIVAL_WORDS - 1:
            continue
        against = sum(words[word] for word in others)
        in_favour = sum(words[word] for word in own_words - rival)
        # Where nothing speaks against the rival, a word of both counts: "har bodd her".
        is_enough = len(others if in_favour else telling & rival) >= LEAST_RIVAL_WORDS
        if is_enough and against >= LEAST_RIVAL_SHARE * words.total() and against > 2 * in_favour:
            return True
    return False


def has_other_letters(text: str, lang: str) -> bool:
    """Return whether most letters are of a script that the language does not write in."""
    own = scripts_of(lang)
    if text.isascii() and "LATIN" in own:
        return False
    letters = Counter(filter(str.isalpha, text))
    others = sum(count for letter, count in letters.items() if script_of(letter) not in own)
    return bool(own) and others > 0.75 * letters.total() and others >= 8


def script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def scripts_of(lang: str) -> set[str]:
    """Return the scripts of a language's stop words."""
    scripts = {script_of(letter) for letter in set("".join(stop_words_of(lang)))}
    return scripts | {"CJK", "KATAKANA"} if "HIRAGANA" in scripts else scripts


@cache
def telling_words(lang: str) -> set[int]:
    """Return the hashes of the language's stop words that no rival has."""
    rivals = (stop_words_of(rival) for rival in RIVALS.split() if rival != lang)
    return set(map(get_string_id, stop_words_of(lang).difference(*rivals)))


@cache
def stop_words_of(lang: str) -> set[str]:
    """Return spaCy's list, which a language of the user's own lacks."""
    # Importing it by name would also compile the language's tokenizer, which takes seconds.
    path = Path(spacy.__file__).parent / "lang" / lang / "stop_words.py"
    return set(import_file("stop_words", path).STOP_WORDS) if path.is_file() else set()
