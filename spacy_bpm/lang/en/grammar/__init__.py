"""The English grammar, which names chains and rewrites their pronouns."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Span, Token

from ....errors import BpmError
from ...grammars import Grammar, Pronoun
from ...naming import Naming
from ..naming import EnglishNaming
from . import heads, main_mention, short_phrase
from .rewriter import EnglishRewriter
from .word_classes import APOSTROPHES, PRONOUNS, TITLES, plain


class EnglishGrammar:
    """The `Grammar` protocol describes the methods."""

    can_replace = True
    naming: Naming = EnglishNaming()
    head_of = staticmethod(heads.head_of)
    name_in_apposition = staticmethod(heads.name_in_apposition)
    phrase_of = staticmethod(short_phrase.phrase_of)
    choose_main = staticmethod(main_mention.choose_main)
    rewriter = staticmethod(EnglishRewriter)

    def pronoun_of(self, token: Token) -> Pronoun | None:
        return PRONOUNS.get(plain(token))

    def bases_of(self, words: Iterable[str]) -> set[str]:
        bases = set()
        for word in words:
            pronoun = PRONOUNS.get(word.lower().translate(APOSTROPHES))
            if pronoun is None:
                raise BpmError(f"pronouns takes personal pronouns such as 'she', not {word!r}.")
            bases.add(pronoun.base)
        return bases

    def is_coordination(self, span: Span, head: Token) -> bool:
        return len(heads.conjuncts_of(span, head)) > 1

    def name_words(self, name: str) -> set[str]:
        return main_mention.name_words(name) - TITLES

    def list_text(self, names: Sequence[str]) -> str:
        return f"{', '.join(names[:-1])} and {names[-1]}"


GRAMMAR: Grammar = EnglishGrammar()
