"""Tell whether a mention is a name, and where the name in it begins and ends."""

import re
from collections.abc import Set

from spacy.tokens import Span, Token

from .word_classes import (
    DETERMINERS,
    NAMELESS,
    PREPOSITIONS,
    PRONOUNS,
    TITLES,
    has_own_capital,
    plain,
    word_set,
)

NAME_PARTICLES = word_set("van von de der den del della di da du la le bin ibn al el - & .")
# Contracts use these as names, without an article.
_PARTIES = word_set(
    "Buyer Seller Purchaser Vendor Supplier Customer Client Contractor Consultant Company Licensee "
    "Licensor Tenant Landlord Lessee Lessor Borrower Lender Employee Employer Plaintiff Defendant"
)
_GREETINGS = word_set("hey hi hello oh dear")
_REGIONS = ("north", "south", "east", "west", "central", "upper", "lower", "rural", "urban")


def is_proper_name(span: Span, head: Token, pronouns: Set[str]) -> bool:
    """Say whether a phrase is a name. The pronouns of its chain help where the tagger errs."""
    word = head.text.split()[-1] if head.text.strip() else head.text
    if plain(head) in PRONOUNS and head.text != "US":
        return False
    is_bare = span[0].lower_.partition(" ")[0] not in DETERMINERS
    if word.islower() or not any(letter.isupper() for letter in word):
        return head.tag_ == "NNP" and is_bare
    if plain(head) in NAMELESS and not head.tag_.startswith("NNP"):
        return False
    if span.text in _PARTIES:
        return True
    if span[0].like_num and head.tag_ == "NNPS" and head.ent_type_ == "NORP":
        return False  # "Six Americans"
    if word.isupper() and not is_bare and span.text.isupper():
        return False
    own_capital = has_own_capital(head)
    if own_capital is False and (not head.ent_type or pronouns == {"they"}):
        return False  # "Whales", or the "Man" of a headline.
    if head.tag_.startswith("NNP") or not head.tag_:
        return span[0].lower_ not in {"a", "an", "another", "some", "many", "every"}
    # Taggers miss rare names, but a bare capitalized word that is "he" or "she" is one.
    is_entity = head.ent_type_ in {"ORG", "PERSON", "GPE", "PRODUCT"}
    is_numbered = span.end > head.i + 1 and head.nbor().text[0].isdigit()  # "Perl 5"
    return is_bare and bool(pronouns & {"he", "she"} or is_entity or is_numbered or own_capital)


def is_brand(head: Token, pronouns: Set[str]) -> bool:
    """Say whether a final 's belongs to the name, as in "McDonald's raised its prices"."""
    is_owner = any(t.tag_[:2] in {"NN", "JJ", "CD"} for t in head.doc[head.i + 2 :][:1])
    is_argument = head.dep_ in {"nsubj", "nsubjpass", "dobj", "pobj"}
    return is_argument and pronouns == {"it"} and not is_owner


def name_start(span: Span, pronouns: Set[str]) -> int:
    """Skip the description in "the Lisbon cellist Duarte Pinho" or "harmless Seller"."""
    doc, head = span.doc, span[-1]
    titles = [t.i for t in span[1:-1] if t.text.rstrip(".") in {"Mr", "Mrs", "Ms", "Miss", "Dr"}]
    if titles and pronouns & {"he", "she"}:
        return titles[0]  # "Poor Mrs. Chang"
    if len(span) > 1 and plain(span[0]) in _GREETINGS and pronouns & {"he", "she", "you"}:
        return name_start(span[1:], pronouns)
    first = head.i
    while first > span.start and doc[first].ent_iob_ == "I":
        first -= 1
    is_person = head.ent_type_ == "PERSON" and (pronouns & {"he", "she"} or not pronouns)
    if is_person and span.start < first < head.i:
        before = doc[span.start : first]
        is_rank = len(before) == 1 and before[0].is_title and has_own_capital(before[0])
        if not is_rank and any(t.lower_.rstrip(".") not in TITLES | NAME_PARTICLES for t in before):
            is_joined = before[-1].text in NAME_PARTICLES
            return span.start if is_joined else first  # "Home Secretary Ada Roy"
    i = head.i
    while i > span.start and not (doc[i - 1].is_lower and doc[i - 1].text not in NAME_PARTICLES):
        i -= 1
    if i == span.start or head.is_lower or doc[i].text in NAME_PARTICLES:
        return span.start
    has_article = plain(span[0]) in DETERMINERS or span[0].like_num
    if doc[i - 1].tag_ == "NN":
        is_word = head.is_title and len(head) > 2  # Not "vitamin C".
        return i if has_article or is_word or head.ent_type_ in {"PERSON", "ORG"} else span.start
    if is_person and plain(span[0]) in {"my", "your", "our", "all"}:
        return i  # "your Elizabeth"
    is_stray = doc[i - 1].tag_[:2] in {"JJ", "RB", "VB", "UH"} and not doc[i - 1].ent_type
    is_region = doc[i - 1].text.startswith(_REGIONS)  # "northern Italy" is not Italy.
    return i if is_stray and not has_article and not is_region else span.start


def is_cut(name: Span) -> bool:
    """Say whether the words are a piece of a longer name, as "Two Doors" of "Two Doors Down"."""
    doc = name.doc
    if not name[-1].whitespace_ and doc[name.end :][:1].text in {'"', "”"}:
        return not doc[max(name.start - 1, 0)].is_quote
    if re.match(r"[–:] [A-Z]\w+ (?![’'])", doc[name.end : name.end + 3].text):
        return True  # A subtitle.
    if re.search(r"[A-Z][a-z]+–$", doc[max(name.start - 2, 0) : name.start].text_with_ws):
        return True  # "the Chile–Peru Treaty"
    for edge in {name.start, name.end} - {0, len(doc)}:
        left, right = doc[edge - 1], doc[edge]
        if plain(left) in {"the", "'s"} or left.is_space or left.is_quote or right.text == "I":
            continue
        is_capital = right.text[0].isupper() and not right.is_sent_start
        is_link = right.text in NAME_PARTICLES | PREPOSITIONS or right.text in ",:"
        if right.ent_iob_ == "I" and (is_capital or is_link):
            return True
        if is_capital and right.ent_iob_ != "B" and left.is_title and not left.is_stop:
            return True
    return False
