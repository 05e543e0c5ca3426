"""Tell whether a text is in another language than the pipeline's, by spaCy's stop words."""

import importlib
import re
import unicodedata
from collections import Counter
from functools import cache

from spacy.language import Language

# The languages in Latin or Cyrillic letters that a text is compared with. One in other letters
# is known by its letters.
RIVALS = "ca cs da de en es fi fr hr hu id it nb nl pl pt ro ru sv tr uk"
WORD = re.compile(r"(?<![^\s\"'(¿¡«])[^\W\d_]+(?![^\s\"')».,;:!?])")
NAME = re.compile(r"\b[A-Z]\w*(?:(?: [a-z]{1,3}){0,2} [A-Z]\w*)+")
SAMPLE_CHARACTERS = 2_000
SAMPLES = 5
# With this share of the pipeline's own stop words, a text needs no further look.
PLAINLY_OWN = 0.4
# A rival needs this many distinct stop words of its own, and this share of the text's words.
LEAST_RIVAL_WORDS = 3
LEAST_RIVAL_SHARE = 0.15


def foreign_paragraphs(nlp: Language, text: str) -> list[tuple[int, int]]:
    """Return the bounds of the paragraphs of a tidy text that are in another language."""
    return [found.span() for found in re.finditer(".{30,}", text) if looks_foreign(nlp, found[0])]


def looks_foreign(nlp: Language, text: str) -> bool:
    """Return whether there are clear signs that most of `text` is in another language.

    A lack of stop words is no such sign, since notes, lists and technical text lack them too.
    """
    own = nlp.Defaults.stop_words
    step = max(len(text) // SAMPLES, SAMPLE_CHARACTERS)
    sample = " ".join(text[i : i + SAMPLE_CHARACTERS] for i in range(0, len(text), step))
    # Abbreviations, and names such as "Ana de la Cruz", look like some language's stop words.
    words = Counter(w.lower() for w in WORD.findall(NAME.sub("", sample)) if not w[1:].isupper())
    total = words.total()
    own_words = words.keys() & own
    if not own or sum(words[word] for word in own_words) >= PLAINLY_OWN * total > 0:
        return False
    if has_other_letters(sample, nlp.lang or ""):
        return True
    others = {word for word in words if len(word) > 1} - own_words
    if len(others) < LEAST_RIVAL_WORDS:
        return False
    for rival in map(stop_words_of, RIVALS.split()):
        against = sum(words[word] for word in others & rival)
        in_favour = sum(words[word] for word in own_words - rival)
        is_clear = against >= LEAST_RIVAL_SHARE * total and against > 2 * in_favour
        if is_clear and len(others & rival) >= LEAST_RIVAL_WORDS:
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
def stop_words_of(lang: str) -> set[str]:
    try:
        return importlib.import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS
    except ImportError:  # A language of the user's own.
        return set()
