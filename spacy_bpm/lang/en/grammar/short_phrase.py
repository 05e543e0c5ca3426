"""The short phrase that a mention gives its chain."""

import re
from collections.abc import Set
from itertools import pairwise

from spacy.tokens import Doc, Span, Token

from ...grammars import Kind, Part, Phrase
from .heads import BREAKS, POSSESSIVE_MARKS, conjuncts_of, head_of, name_in_apposition
from .proper_names import is_brand, is_proper_name, name_start, person_end
from .word_classes import (
    CONJUNCTIONS,
    DETERMINERS,
    NAMELESS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    TITLES,
    is_preposition,
    is_symbol,
    plain,
    word_set,
)

CLAUSES = word_set("relcl acl advcl appos ccomp parataxis")
NAME_SUFFIXES = word_set("inc ltd llc llp plc co corp jr sr")
PLURALS = word_set("people police cattle men women children folk clergy feet teeth mice geese")
NO_ONE_IN_PARTICULAR = word_set("no neither none not n't n’t which what whose whatever how")
POSSESSIVE_END = re.compile(r"(?<=\S)['’ʼ][sS]$|(?<=[sS])['’ʼ]$")
# After their object, "of" belongs to these verbs, though parsers often give it to the object.
VERBS_WITH_OF = ("accus", "acquit", "convict", "depriv", "inform", "notif", "remind", "suspect")
HESITATION = re.compile(r"\b(uh|um),? ")
# What the tokenizer leaves on a word: a list's dash, a footnote's mark, or half of a bracket.
STUCK_MARK = re.compile(r"^[-–](?=[A-Z])|(?<=[^\W\d]{3})[¹²³⁰⁴-⁹†‡]+$|(\[\w+\])*[\[(]\w+$")
LONGEST_PHRASE = 8  # In tokens. Past it, only an "of" phrase stays after the head.


def phrase_of(mention: Span, pronouns: Set[str] = frozenset()) -> Phrase:
    """Return the short phrase of a mention.

    `pronouns` are those of its chain, as in {"she"}. They outvote the tagger.
    """
    doc = mention.doc
    heads = conjuncts_of(mention, head_of(mention))
    starts = [mention.start] + [_conjunct_start(doc, *pair) for pair in pairwise(heads)]
    parts = []
    for i, conjunct in enumerate(heads):
        end = starts[i + 1] if i + 1 < len(heads) else mention.end
        joint = _joint(doc[heads[i - 1].i + 1 : starts[i]], i > 1) if i else ""
        parts.append(_part(joint, doc[starts[i] : end], conjunct, pronouns))
    text = "".join(part.joint + part_text(doc, part) for part in parts)
    kinds = [part.kind for part in parts]
    if len(parts) == 1:
        return Phrase(parts, text, kinds[0], _is_plural(doc, parts[0], pronouns))
    if plain(mention[0]) == "neither":
        kinds = [Kind.CLAUSE]
    elif max(kinds) >= Kind.DESCRIPTION:
        kinds = [max(kind, Kind.DESCRIPTION) for kind in kinds]
    is_plural = not pronouns & {"he", "she", "it"} and not parts[-1].joint.endswith(" or ")
    return Phrase(parts, text, min(kinds), is_plural)


def is_bare(doc: Doc, part: Part) -> bool:
    """Say whether a description has no article, owner or number, as "people" has none."""
    words = doc[part.start : part.head + 1]
    return part.kind == Kind.DESCRIPTION and not any(
        plain(t).partition(" ")[0] in DETERMINERS or t.like_num or t.tag_ == "POS" for t in words
    )


def without_tail(doc: Doc, phrase: Phrase) -> Phrase:
    """Cut a description before a preposition other than "of": "the police in Belgium"."""
    part = phrase.parts[-1]
    if part.kind != Kind.DESCRIPTION:
        return phrase
    for token in doc[part.head + 1 : part.end]:
        if is_preposition(token) and token.lower_ != "of" and not token.ent_type:
            end = token.i if doc[part.head + 1].lower_ == "of" else part.head + 1
            # Without its tail, "sailors from the ship" would mean sailors at large.
            joint = part.joint + ("the " if is_bare(doc, part) else "")
            return phrase._replace(parts=[*phrase.parts[:-1], part._replace(joint=joint, end=end)])
    return phrase


def is_misattached(preposition: Token, head: Token) -> bool:
    """Say whether a phrase after the head belongs to the verb, or is itself a clause."""
    following = preposition.doc[preposition.i + 1 : preposition.i + 2]
    if any(t.dep_ == "pcomp" and t.tag_ == "VBG" for t in following) and head.dep_ == "dobj":
        return True
    is_governed = head.dep_ == "dobj" and plain(head.head).startswith(VERBS_WITH_OF)
    return is_governed and preposition.lower_ == "of" and preposition.i == head.i + 1


def part_text(doc: Doc, part: Part) -> str:
    return tidy(doc[part.start : part.end].text, doc[part.end - 1])


def tidy(text: str, last: Token) -> str:
    """Return one line of text, without the marks that its first or last token has swallowed."""
    text = HESITATION.sub("", " ".join(text.split()))
    text = STUCK_MARK.sub("", text) or text
    return POSSESSIVE_END.sub("", text) if POSSESSIVE_END.search(last.text) else text


def _conjunct_start(doc: Doc, before: Token, conjunct: Token) -> int:
    start = conjunct.i
    # A comma or an "and" after this token is inside the conjunct.
    own = conjunct.left_edge.i if conjunct.dep else conjunct.i
    while start - 1 > before.i:
        token = doc[start - 1]
        if (plain(token) in CONJUNCTIONS or token.text == ",") and token.i <= own:
            break
        start -= 1
    return start


def _joint(between: Span, is_list: bool) -> str:
    words = [plain(token) for token in between if not token.is_space]
    if not words or words[-1] == ",":
        return ", "
    comma = "," if is_list and words[-2:-1] == [","] else ""
    return f"{comma} {words[-1] if words[-1] in CONJUNCTIONS else 'and'} "


def _part(joint: str, span: Span, head: Token, pronouns: Set[str]) -> Part:
    doc = span.doc
    span = _paragraph_around(head, span)
    start = span.start
    name = name_in_apposition(span, head)
    if name is not None:
        start, head = max(name.left_edge.i, head.i + 1), name
    is_name = is_proper_name(doc[start : span.end], head, pronouns)
    if is_name:
        start = name_start(doc[start : head.i + 1])
        span = doc[span.start : min(span.end, person_end(head) or span.end)]
    end = _phrase_end(doc[start : span.end], head, is_name)
    start, end = _trim(doc[start:end], head, keep_mark=is_name and is_brand(head, pronouns))
    return Part(joint, start, end, head.i, _kind(doc[start:end], head, is_name))


def _paragraph_around(head: Token, span: Span) -> Span:
    """Cut a mention at blank lines, since parsers join a heading to the words after it."""
    breaks = [token.i for token in span if token.text.count("\n") > 1]
    start = max((i + 1 for i in breaks if i < head.i), default=span.start)
    return span.doc[start : min((i for i in breaks if i > head.i), default=span.end)]


def _phrase_end(span: Span, head: Token, is_name: bool) -> int:
    doc = span.doc
    rest = doc[head.i + 1 : span.end]
    clauses = {token.left_edge.i for token in rest if token.dep_ in CLAUSES}
    end = span.end
    for token in rest:
        if is_name and token.ent_iob_ == "I" and token.text[0].isupper():
            continue
        following = doc[min(token.i + 1, span.end - 1)]
        if NAME_SUFFIXES & {token.lower_.rstrip("."), following.lower_.rstrip(".")}:
            continue
        if token.text == "," and token.nbor(-1).like_num and following.shape_ == "dddd":
            continue  # "July 9, 1951"
        is_dash = token.text == "-" and bool(token.whitespace_)
        is_number = token.like_num and token.i == head.i + 1  # "Room 12", "Apollo 11"
        starts_clause = token.i in clauses and not is_number
        if starts_clause and is_name and token.i == head.i + 1 and token.text[0].isupper():
            continue  # The parser took a surname for an apposition.
        is_relative = plain(token) in RELATIVES and not (
            token.dep_ == "det" and plain(token.nbor(-1)) in PREPOSITIONS
        )
        is_example = (token.lower_, following.lower_) == ("such", "as") or token.text == "including"
        is_verb = token.tag_ in {"VBZ", "VBP", "VBD", "MD"} and token.is_stop and token.is_lower
        if token.text in BREAKS or is_dash or starts_clause or is_relative or is_example or is_verb:
            end = token.i
            break
    for token in doc[head.i + 1 : end]:
        if is_preposition(token):
            if is_misattached(token, head):
                return token.i
            tail = doc[token.i + 1 : end]
            is_long = end - span.start > LONGEST_PHRASE
            if token.lower_ == "between" and end < span.end and "and" not in tail.text.split():
                return token.i
            if is_name:
                if any(word.is_lower and not word.is_stop for word in tail):
                    return token.i
            elif is_long and (token.lower_ != "of" or token.i > head.i + 1):
                return token.i
    return end


def _trim(span: Span, head: Token, keep_mark: bool) -> tuple[int, int]:
    doc, start, end = span.doc, span.start, span.end
    while start < head.i and (
        doc[start].is_space or doc[start].text in BREAKS or is_symbol(doc[start])
    ):
        start += 1
    while end - 1 > head.i:
        last = doc[end - 1]
        word = plain(last)
        if word == "'s" and keep_mark:
            break
        is_closing = last.is_quote and any(
            t.is_quote for t in doc[start:end][:-1] if t.tag_ != "POS"
        )
        if is_closing and last.tag_ != "POS":
            break
        is_dangling = last.is_lower and (word in PREPOSITIONS or word in CONJUNCTIONS)
        is_dangling = is_dangling and doc[end - 2].text != "-"
        is_kept = word == "%" or (word == ")" and "(" in doc[start:end].text)
        is_mark = word in POSSESSIVE_MARKS or (last.is_punct and not is_kept)
        if not (last.is_space or is_mark or is_dangling or is_symbol(last)):
            break
        end -= 1
    if start < head.i and doc[start].is_punct and not doc[end - 1].is_punct:
        is_unclosed = not any(t.is_quote or t.is_bracket for t in doc[start + 1 : end])
        start += is_unclosed and doc[start].text not in {"#", "@"}
    return start, end


def _kind(span: Span, head: Token, is_name: bool) -> Kind:
    words = re.findall(r"[\w'’]+", span.text.lower())
    if is_name and words:
        is_role = len(words) == 2 and words[0] in DETERMINERS
        return Kind.ROLE if is_role or set(words) <= TITLES else Kind.NAME
    word = plain(head)
    if not words or word in PRONOUNS or (word in NAMELESS and set(words) <= NAMELESS | {"else"}):
        return Kind.PRONOUN
    if words[0] in {"you", "we", "us"}:  # "you guys"
        return Kind.PRONOUN
    is_verb = head.tag_.startswith("VB") and head.tag_ != "VBG"
    is_noun = words[0] in DETERMINERS or not (is_verb or head.tag_ in {"UH", "MD", "WRB"})
    if not is_noun or words[0] in NO_ONE_IN_PARTICULAR:
        return Kind.CLAUSE
    return Kind.DESCRIPTION


def _is_plural(doc: Doc, part: Part, pronouns: Set[str]) -> bool:
    head = doc[part.head]
    word = plain(head).rpartition(" ")[2]
    if pronouns & {"he", "she"} and "they" not in pronouns:
        return False
    after = [plain(token) for token in doc[head.i + 1 : part.end]]
    if head.tag_ in {"NNS", "NNPS"} or word in PLURALS:
        return True
    # The entity recognizer may have taken two names for one.
    is_pair = " and " in doc[part.start : part.end].text and "of" not in after
    if is_pair and part.kind == Kind.NAME and "it" not in pronouns:
        return True
    if word in {"lot", "number", "couple", "majority", "rest", "half"} and after:
        return doc[part.end - 1].tag_ != "NN"
    if head.tag_ == "NN" or word in {"one", "each"}:
        return False
    if part.kind >= Kind.ROLE and doc[part.start].lower_.partition(" ")[0] != "the":
        is_person = head.ent_type_ == "PERSON" or word.endswith(("as", "os", "es"))
        if is_person or "they" not in pronouns or "it" in pronouns or part.end > part.start + 1:
            return False
    if head.tag_ in {"CD", "DT", "JJ", "JJS"}:  # "two of the men", "the poor"
        return "they" in pronouns
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))
