"""A grammar for any language. It reads parts of speech, morphology, entities and the tree."""

from collections.abc import Iterable, Sequence, Set

from ...grammars import Grammar
from . import heads, main_mention, short_phrase, word_classes
from .rewriter import BracketRewriter


class AnyLanguageGrammar:
    """The `Grammar` protocol describes the methods."""

    can_replace = False
    pronoun_of = staticmethod(word_classes.pronoun_of)
    head_of = staticmethod(heads.head_of)
    is_coordination = staticmethod(heads.is_coordination)
    name_in_apposition = staticmethod(heads.name_in_apposition)
    phrase_of = staticmethod(short_phrase.phrase_of)
    choose_main = staticmethod(main_mention.choose_main)
    name_words = staticmethod(main_mention.name_words)
    rewriter = staticmethod(BracketRewriter)

    def bases_of(self, words: Iterable[str]) -> set[str]:
        return set(map(word_classes.base_of, words))

    def entity_type(self, label: str, pronouns: Set[str]) -> str:
        return label

    def list_text(self, names: Sequence[str]) -> str:
        return " + ".join(names)


GRAMMAR: Grammar = AnyLanguageGrammar()
