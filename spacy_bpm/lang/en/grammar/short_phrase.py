"""The short phrase that a mention gives its chain, and whether it is sure to read rightly."""

import re
from collections.abc import Set
from itertools import pairwise

from spacy.tokens import Doc, Span, Token

from ...grammars import Kind, Part, Phrase
from .heads import POSSESSIVE_MARKS, conjuncts_of, head_of, is_modifier, name_in_apposition
from .proper_names import NAME_PARTICLES, is_brand, is_cut, is_proper_name, name_start
from .word_classes import (
    CONJUNCTIONS,
    DETERMINERS,
    NAMELESS,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    TITLES,
    is_hyphen,
    is_symbol,
    lefts_of,
    plain,
    word_set,
)

CLAUSES = word_set("relcl acl advcl appos ccomp parataxis")
NAME_SUFFIXES = word_set("inc ltd llc llp plc co corp jr sr")
PLURALS = word_set("people police cattle men women children folk clergy feet teeth mice geese")
OF_EITHER_NUMBER = word_set("sheep deer fish salmon trout moose bison aircraft offspring data")
AMOUNTS = word_set("dozens hundreds thousands millions billions lots plenty percent cent % half")
NO_ONE_IN_PARTICULAR = word_set("no neither none not n't n’t which what whose whatever how")
POSSESSIVE_END = re.compile(r"(?<=\S)['’ʼ][sS]$|(?<=[sS])['’ʼ]$")
PLURAL_END = re.compile(r"[^siu]s$")
# What the tokenizer leaves on a word: a list's dash, a footnote's mark, or half of a bracket.
STUCK_MARK = re.compile(r"^[-–](?=[A-Z])|(?<=[^\W\d]{3})[¹²³⁰⁴-⁹†‡]+$|(\[\w+\])*[\[(]\w+$")
HEADING_END = re.compile(r"\n\s*\n|[a-z]{4}\s*\n\s*[A-Z]")
# A phrase with one of these has run into other words, or lacks half of a pair of marks.
GARBLE = re.compile(r'[!?;…—]\w|\.\.|\([^)]*$|^[^(]*\)|“[^”]*$|^[^“]*”|^[^"]*"[^"]*$')
_VAGUE = "all|most|few|fewer|more|such|only|nearly|almost"
VAGUE = re.compile(rf"(.*(many|and) )?({_VAGUE}) (?!(an?|the|my|our|his|her) )")
LONGEST_PHRASE = 8  # In tokens. Past it, only an "of" phrase stays after the head.

# The shapes that a phrase may have before and after its head, in the letters of `_letter`.
_LETTERS = {"NN": "n", "PR": "n", "FW": "n", "AD": "n", "CD": "9", "$": "9", "JJ": "a", "RB": "r"}
_LETTERS |= {"VBN": "a", "VBD": "a", "VBG": "g", "": "n"}
_CLOSED_CLASSES = {"o": {"of"}, "p": PREPOSITIONS, "c": CONJUNCTIONS, "d": DETERMINERS, ",": {","}}
_CLOSED_CLASSES |= {"x": RELATIVES | word_set("( ) [ ] : ; - – — -- including")}
_OBJECT = "d*(?:[9arnN][9agrnN'&]*)?[9nN]"
_OBJECTS = f"{_OBJECT}(?:(?:,{_OBJECT})*,?c{_OBJECT})*"
MODIFIERS = re.compile("(?!ga|.*na)d*(?:(?:[9agnN]|(?<=d)r)[9agrnN'c&,]*)?")
TAIL = re.compile(f"[9N]*(?:[op]{_OBJECTS})*")
SHORT_TAIL = re.compile(f"[9N]*(?:o{_OBJECTS})?")
NAME_TAIL = re.compile("[9N]*(?:(?:[dopc&']+|,(?=[N,]+&))[9N]+(?![9Nnag]))*'?")
PERSON_TAIL = re.compile("[9N]*(?:[d&]+N+)*'?")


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
    text = "".join(part.joint + tidy(doc[part.start : part.end]) for part in parts)
    kinds = [part.kind for part in parts]
    # Parsers join a heading to the words after it. Only those words can be what is meant.
    is_sure = not HEADING_END.search(doc[parts[0].head : mention.end].text.rstrip())
    is_sure = is_sure and all(_is_well_formed(doc, part, pronouns) for part in parts)
    is_plural = _is_plural(doc, parts[-1], pronouns)
    if len(parts) > 1:
        if plain(mention[0]) == "neither":
            kinds = [Kind.CLAUSE]
        elif max(kinds) >= Kind.DESCRIPTION:
            kinds = [max(kind, Kind.DESCRIPTION) for kind in kinds]
        is_plural = is_plural or not parts[-1].joint.endswith(" or ")
        is_plural = is_plural and not pronouns & {"he", "she", "it"}
        is_sure = is_sure and parts[-1].joint != ", "
    elif "they" in pronouns and not is_plural:  # The parser may have hidden a conjunct.
        around = [*doc[max(mention.start - 1, 0) : parts[0].start], *doc[parts[0].end :][:1]]
        is_sure = is_sure and all(token.text != "and" for token in around)
    return Phrase(parts, text, min(kinds), is_plural, is_sure)


def is_bare(doc: Doc, part: Part) -> bool:
    """Say whether a description has no article, owner or number, as "people" has none."""
    # The "one" of "one-eyed" counts nothing.
    words = [t for t in doc[part.start : part.head + 1] if not is_hyphen(doc, t.i + 1)]
    return part.kind == Kind.DESCRIPTION and not any(
        plain(t).partition(" ")[0] in DETERMINERS or t.like_num or t.tag_ == "POS" for t in words
    )


def without_tail(doc: Doc, phrase: Phrase) -> Phrase:
    """Cut a description before a preposition other than "of": "the police in Belgium"."""
    part = phrase.parts[-1]
    end = _end_of(SHORT_TAIL, doc[part.head + 1 : part.end])
    if part.kind != Kind.DESCRIPTION or end == part.end:
        return phrase
    # Without its tail, "sailors from the ship" would mean sailors at large.
    joint = part.joint + ("the " if is_bare(doc, part) and not part.joint else "")
    return phrase._replace(parts=[*phrase.parts[:-1], part._replace(joint=joint, end=end)])


def tidy(span: Span, text: str | None = None) -> str:
    """Return a span, or `text` in its place, on one line and without swallowed marks."""
    text = re.sub(r"\b(uh|um),? ", "", " ".join((text or span.text).split()))
    text = STUCK_MARK.sub("", text) or text
    return POSSESSIVE_END.sub("", text) if POSSESSIVE_END.search(span[-1].text) else text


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
    if not words or words[-1] not in CONJUNCTIONS:
        return ", "
    return f"{',' if is_list and words[-2:-1] == [','] else ''} {words[-1]} "


def _part(joint: str, span: Span, head: Token, pronouns: Set[str]) -> Part:
    doc = span.doc
    breaks = [token.i for token in span if token.text.count("\n") > 1]
    start = max((i + 1 for i in breaks if i < head.i), default=span.start)
    end = min((i for i in breaks if i > head.i), default=span.end)
    if name := name_in_apposition(doc[start:end], head):
        start, head = max(name.left_edge.i, head.i + 1), name
    while end + 1 < len(doc) and doc[end].text == "&" and doc[end + 1].ent_iob_ == "I":
        end += 2  # The parser has left "Procter" of "Procter & Gamble".
    while head.i + 1 == end and is_hyphen(doc, end) and re.match("NNS?$", doc[end + 1].tag_):
        head, end = doc[end + 1], end + 2  # Or the "e" of "e-mail".
    is_name = is_proper_name(doc[start:end], head, pronouns)
    rest = doc[head.i + 1 : end]
    if is_name:
        start = name_start(doc[start : head.i + 1], pronouns)
        is_full = start < head.i and head.ent_type_ == "PERSON"  # "Ada Roy of Leeds"
        end = _end_of(PERSON_TAIL if is_full else NAME_TAIL, rest)
    else:
        clauses = [t.left_edge.i for t in rest if t.dep_ in CLAUSES and not t.like_num]
        end = _end_of(TAIL, doc[rest.start : min([end, *(i for i in clauses if i > head.i)])])
        if end - start > LONGEST_PHRASE:
            end = _end_of(SHORT_TAIL, doc[rest.start : end])
    start, end = _trim(doc[start:end], head, keep_mark=is_name and is_brand(head, pronouns))
    return Part(joint, start, end, head.i, _kind(doc[start:end], head, is_name))


def _letter(token: Token) -> str:
    """Return a letter for the token's class, or "" if it only wraps or continues a word.

    d is a determiner, o is "of", p another preposition, c a conjunction, & what joins the words
    of a name, N a word with a capital, n a noun, 9 a number, a an adjective, g a gerund,
    r an adverb and x anything else. A comma and a possessive mark stand for themselves.
    """
    doc, word = token.doc, plain(token)
    if word in POSSESSIVE_MARKS and token.tag_ not in {"``", "''"}:
        return "'"
    if token.is_space or token.is_quote or is_hyphen(doc, token.i) or is_hyphen(doc, token.i - 1):
        return ""
    if token.text != token.lower_ and not (token.is_sent_start and token.tag_[:2] != "NN"):
        return "N"
    following = doc[token.i + 1 : token.i + 2].text.lower().rstrip(".")
    is_in_name = word in {",", ":", "!"} and (token.ent_iob_ == "I" or following in NAME_SUFFIXES)
    if is_hyphen(doc, token.i + 1) or word == "%":
        return "N" if token.text != token.lower_ else "n"
    is_aside = word == "-" and following == "the"
    if (word in NAME_PARTICLES or word == "/" or is_in_name) and not is_aside:
        return "&"
    for letter, words in _CLOSED_CLASSES.items():
        if word in words:
            return letter
    return "9" if token.like_num else _LETTERS.get(token.tag_, _LETTERS.get(token.tag_[:2], "x"))


def _end_of(shape: re.Pattern[str], rest: Span) -> int:
    """Return where the words after a head stop having this shape."""
    words = [(letter, token.i) for token in rest if (letter := _letter(token))]
    match = shape.match("".join(letter for letter, _ in words))
    return words[match.end()][1] if match and match.end() < len(words) else rest.end


def _trim(span: Span, head: Token, keep_mark: bool) -> tuple[int, int]:
    doc, start, end = span.doc, span.start, span.end

    def is_loose(token: Token) -> bool:
        others = (t for t in doc[start:end] if t != token and t.tag_ != "POS")
        if token.tag_ != "POS" and token.is_quote and any(t.is_quote for t in others):
            return False
        if plain(token) in POSSESSIVE_MARKS:
            return not (keep_mark and plain(token) == "'s")
        return token.is_space or is_symbol(token) or (token.is_punct and token.text not in "%@")

    while end - 1 > head.i and is_loose(doc[end - 1]):
        end -= 1
    while start < head.i and is_loose(doc[start]):
        start += 1
    return start, end


def _is_well_formed(doc: Doc, part: Part, pronouns: Set[str]) -> bool:
    """Say whether the part has a shape that can be repeated, and is no piece of other words."""
    span, head = doc[part.start : part.end], doc[part.head]
    if is_hyphen(doc, part.start - 1) or is_hyphen(doc, part.end) or GARBLE.search(tidy(span)):
        return False
    if VAGUE.match(span.text.lower()) and (part.kind < Kind.ROLE or not span[0].ent_type):
        return False
    before = "".join(map(_letter, doc[part.start : part.head]))
    if part.kind >= Kind.ROLE:
        is_whole = "&" not in span.text if pronouns & {"he", "she"} else not is_cut(span)
        return "," not in before and is_whole
    if part.kind != Kind.DESCRIPTION:
        return True
    if head.like_num or plain(head) in AMOUNTS | NAMELESS or is_modifier(head):
        return False
    if is_bare(doc, part) and pronouns & {"he", "she"}:
        return False
    if head.ent_type_ in {"GPE", "PERSON"} and head.tag_ == "NNP" and before.startswith("da"):
        return False  # "A united Ireland" does not come back as "the united Ireland".
    # Taggers take many nouns for adjectives or verbs, but an article then shows what they are.
    is_noun = _letter(head) in "nN" or ("d" in before and head.dep_.startswith(("nsubj", "dobj")))
    return is_noun and bool(MODIFIERS.fullmatch(before))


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
    if head.tag_ in {"NNS", "NNPS"} or word in PLURALS:
        return True
    if word in {"lot", "number", "couple", "majority", "rest"} and part.end > head.i + 1:
        return doc[part.end - 1].tag_ != "NN"
    if pronouns & {"he", "she", "it"} or "they" not in pronouns:
        is_unknown = not head.tag_ if part.kind < Kind.ROLE else plain(doc[part.start]) == "the"
        return is_unknown and bool(PLURAL_END.search(word))
    # The chain has only "they", so its verbs stay as they are if anything speaks for a plural.
    verbs = [*lefts_of(head.head), head.head] if head.dep_.startswith("nsubj") else []
    if any(verb.tag_ == "VBP" or plain(verb) == "were" for verb in verbs):
        return True
    if part.kind >= Kind.ROLE and plain(doc[part.start]) != "the" and not head.is_lower:
        return head.ent_type_ == "NORP" or " and " in doc[part.start : part.end].text
    is_counted = plain(doc[part.start]) in {"these", "those", "both", "many", "several"}
    is_odd = word in OF_EITHER_NUMBER or head.ent_type_ == "NORP" or head.tag_.startswith("JJ")
    return is_bare(doc, part) or is_counted or is_odd or bool(PLURAL_END.search(word))
