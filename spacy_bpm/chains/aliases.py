"""The names that a chain uses, and the entity type that goes with them."""

from collections import Counter
from collections.abc import Iterator

from spacy.tokens import Doc

from ..lang.grammar_types import Kind, Phrase
from ..lang.grammars import grammar_of
from .index import Entry


def aliases_of(doc: Doc, entry: Entry) -> list[str]:
    """Return the distinct names in a chain, in order of first use. Case makes no difference."""
    if entry.aliases is None:
        main = entry.main(doc)[1].text
        name_words = grammar_of(doc).name_words
        names: dict[str, str] = {}
        for phrase in _phrases(doc, entry):
            if phrase.kind >= Kind.ROLE and name_words(phrase.text):
                key = phrase.text.casefold()
                names.setdefault(key, main if key == main.casefold() else phrase.text)
        entry.aliases = list(names.values())
    return list(entry.aliases)


def label_of(doc: Doc, entry: Entry) -> str | None:
    """Return the commonest entity type of a chain's name, or else of its other names."""
    if entry.label is None:
        main = entry.main(doc)[1]
        of_main: Counter[str] = Counter()
        of_others: Counter[str] = Counter()
        for phrase in _phrases(doc, entry) if len(main.parts) == 1 else ():
            if label := doc[phrase.parts[0].head].ent_type_:
                if phrase.text == main.text:
                    of_main[label] += 1
                elif phrase.kind >= Kind.ROLE and len(phrase.parts) == 1:
                    of_others[label] += 1
        votes = of_main or of_others
        label = max(votes, key=lambda label: (votes[label], of_others[label]), default="")
        entry.label = grammar_of(doc).entity_type(label, entry.pronouns(doc).keys())
    return entry.label or None


def _phrases(doc: Doc, entry: Entry) -> Iterator[Phrase]:
    grammar, pronouns = grammar_of(doc), entry.pronouns(doc).keys()
    for mention in entry.spans(doc):
        if len(mention) > 1 or grammar.pronoun_of(mention[0]) is None or mention[0].ent_type:
            yield grammar.phrase_of(mention, pronouns)
    # The name may stand beside the main mention, as in "Ada is a nurse".
    place, main = entry.main(doc)
    if main.text != grammar.phrase_of(entry.span(doc, place), pronouns).text:
        yield main
