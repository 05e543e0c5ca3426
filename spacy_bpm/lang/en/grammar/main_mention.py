"""Which mention names a chain best."""

import re
from collections import Counter
from collections.abc import Iterable, Set

from spacy.tokens import Span

from ...grammar_types import Kind, Phrase
from .short_phrase import POSSESSIVE_END, phrase_of
from .word_classes import PREPOSITIONS, TITLES, word_set

RAREST_NAME = 20  # A fuller name that comes late must be used at least once in this many.
_PARTICLES = word_set("of for and the on de la le du da di del van von der den al el bin ibn")


def choose_main(mentions: Iterable[Span], pronouns: Set[str]) -> tuple[int, Phrase]:
    """The place and phrase of the mention that names a chain best."""
    texts: dict[str, tuple[int, Phrase]] = {}
    counts: Counter[str] = Counter()
    for i, mention in enumerate(mentions):
        text = mention.text
        if text not in texts:
            texts[text] = (i, phrase_of(mention, pronouns))
        counts[texts[text][1].text] += 1
    best = max(phrase.kind for _, phrase in texts.values())
    # A possessive comes last, so that "Ivo" is taken before "Ivo's".
    ordered = sorted(texts, key=lambda text: bool(POSSESSIVE_END.search(text)))
    if best < Kind.NAME:
        first = next(phrase for _, phrase in texts.values() if phrase.kind == best)
        return next(texts[text] for text in ordered if texts[text][1].text == first.text)
    names = [texts[text] for text in ordered if texts[text][1].kind == best]
    # The commonest name decides who this is, so that one wrong link cannot rename a chain.
    place, usual = max(names, key=lambda name: (counts[name[1].text], -name[0]))
    fuller = [
        (i, name)
        for i, name in names
        if _spells_out(name.text, usual.text)
        and (i <= place or counts[name.text] * RAREST_NAME >= counts[usual.text])
    ]
    return max(fuller, key=lambda name: _fullness(name[1].text))


def name_words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.lower())) - {"the"}


def _fullness(name: str) -> tuple[int, int, bool]:
    words = name_words(name)
    return len(words - TITLES), len(words), not name.isupper()


def _spells_out(full: str, short: str) -> bool:
    """Whether `full` is `short` or a longer form of it."""
    full_words, short_words = name_words(full), name_words(short)
    titles = full_words & TITLES, short_words & TITLES
    if all(titles) and titles[0] != titles[1]:
        return False
    if len(short_words) > 1 and (full_words - short_words) & PREPOSITIONS:
        return False  # "Ada Roy of Leeds" describes; it does not spell out.
    added = [
        word for word in full.split() if word.islower() and not name_words(word) <= short_words
    ]
    if set(added) - _PARTICLES:
        return False  # So does "rich old Mr. Dunn".
    initials = "".join(word[0] for word in full.split() if word[0].isupper() and word != "The")
    letters = re.sub(r"^[Tt]he |\.", "", short)
    return short_words - TITLES <= full_words or (len(letters) > 1 and initials.startswith(letters))
