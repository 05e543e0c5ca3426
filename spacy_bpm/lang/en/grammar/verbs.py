"""What happens to verbs when a noun phrase takes the place of their subject."""

from spacy.tokens import Token

from .word_classes import DETERMINERS, lefts_of, plain, rights_of, word_after, word_before, word_set

SINGULAR = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'s": "is", "'d": "would"}
# Typed without the apostrophe, which the tokenizer still splits off: "theyre".
CLITICS |= {clitic[1:]: full for clitic, full in CLITICS.items()}
MODALS = word_set("can ca could will wo would shall sha should may might must ought ai")
AUXILIARIES = MODALS | word_set("am are is was were have has had do does did") | CLITICS.keys()
ADVERBS = word_set(
    "not n't nt never always just already also still often ever even now then only once both all "
    "long since sometimes seldom soon too almost rather quite so very himself herself itself "
    "themselves themself myself yourself"
)
# After "he's", these are passive whatever follows them.
PASSIVES = word_set("called named nicknamed considered supposed allowed expected born based")
IRREGULAR_PARTICIPLES = word_set(
    "been got gotten had gone fallen risen grown slept stood sat begun spoken flown won done "
    "forgotten eaten felt thought seen taken given written known made said told found left lost "
    "brought bought caught taught kept met paid sent sold spent heard held broken chosen driven"
)
PERFECTS = word_set("been got had become come just already never since recently finally")
OBJECTS = word_set("me you him her it us them the a an my your his its our their")
SUBJECTS = word_set("nsubj nsubjpass csubj expl")


def clitic_after(pronoun: Token) -> Token | None:
    """Return the 's of "he's"."""
    if pronoun.whitespace_ or pronoun.i + 1 == len(pronoun.doc):
        return None
    following = pronoun.nbor()
    return following if plain(following) in CLITICS else None


def spell_out(clitic: Token) -> str | None:
    """Return the full verb for a contraction, or None if it may be either "is" or "has"."""
    full = CLITICS[plain(clitic)]
    verb = _next_verb(clitic)
    if verb is None:
        return full
    word = plain(verb)
    if full == "would" and word not in {"have", "'ve"}:
        is_past = _is_participle(verb) and not word.endswith("eed")
        return "had" if is_past or word in {"better", "best"} or word in DETERMINERS else full
    if full != "is" or word in PASSIVES or not (_is_participle(verb) or word in PERFECTS):
        return full
    after = plain(word_after(verb) or verb)
    if word in PERFECTS or after in OBJECTS or any(t.dep_ == "dobj" for t in rights_of(verb)):
        return "has"
    if after in {"by", "of"} or verb.tag_ == "JJ":
        return full
    return "has" if any(plain(t) in PERFECTS for t in clitic.doc[clitic.i : verb.i]) else None


def _next_verb(token: Token) -> Token | None:
    """Return the next word that is not an adverb."""
    following = word_after(token)
    while following is not None and _is_adverb(following):
        following = word_after(following)
    return following


def _is_adverb(token: Token) -> bool:
    word = plain(token)
    if word in {"better", "best"}:
        return False
    return word in ADVERBS or token.tag_ == "RB" or (not token.tag_ and word.endswith("ly"))


def _is_participle(token: Token) -> bool:
    word = plain(token)
    return token.tag_ in {"VBN", "VBD"} or word in IRREGULAR_PARTICIPLES or word.endswith("ed")


def singular_of(verb: str) -> str:
    """Return the form that agrees with "she", given the lower-case one for "they" or "I"."""
    if verb in SINGULAR:
        return SINGULAR[verb]
    if verb in AUXILIARIES or verb == "be":
        return verb
    if verb.endswith(("s", "x", "z", "ch", "sh")) or (verb[-1] == "o" and verb[-2:] != "oo"):
        return verb + "es"
    if verb[-1] == "y" and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + "s"


def agreeing_verbs(subject: Token, is_surely_subject: bool) -> list[Token] | None:
    """Return the verbs that agree with this pronoun, or None if they cannot be told."""
    is_parsed_subject = subject.dep_ in SUBJECTS
    following = _next_verb(subject)
    before = _auxiliary_before(subject)
    if subject.dep_ == "conj" and not is_surely_subject:
        return []
    if _is_coordinated(subject):
        return []
    if is_parsed_subject:
        verb = subject.head
        finite = _finite_part(verb)
        if finite.i < subject.i and before is None and plain(finite) in AUXILIARIES:
            finite = verb  # The auxiliary of another clause.
        if before is not None and plain(finite) not in AUXILIARIES and finite.tag_ != "VBP":
            finite = before
        if _has_second_verb(verb, finite):
            return None
        if _is_present(finite, is_surely_subject):
            return [finite]
        if finite.tag_ in {"VBD", "MD", "VBZ"}:
            return []
    if not is_surely_subject and subject.dep and subject.dep_ not in {"ROOT", "attr"}:
        return []
    if following is not None and plain(following) in AUXILIARIES:
        return [following]
    if before is not None:
        return [before]
    if following is None or following.text in ".?!" or _is_participle(following):
        return []
    if not following.tag_:
        return None
    return [following] if following.tag_ in {"VBP", "VB", "NN"} and is_surely_subject else []


def _is_coordinated(pronoun: Token) -> bool:
    """Say whether the verb agrees with a whole coordination, as in "Ana and I are late"."""
    after = word_after(pronoun)
    if after is not None and plain(after) == "and":
        return pronoun.dep_ in SUBJECTS or not pronoun.dep
    return pronoun.dep_ == "conj" and pronoun.head.dep_ in SUBJECTS


def _auxiliary_before(subject: Token) -> Token | None:
    """Return the "do" of "don't they"."""
    before = word_before(subject)
    if before is not None and plain(before) in {"n't", "nt", "not"}:
        before = word_before(before)
    return before if before is not None and plain(before) in AUXILIARIES else None


def _finite_part(verb: Token) -> Token:
    return next((child for child in lefts_of(verb) if child.dep_ in {"aux", "auxpass"}), verb)


def _is_present(verb: Token, is_surely_finite: bool) -> bool:
    word = plain(verb)
    if word in SINGULAR or word in CLITICS:
        return verb.tag_ != "VB" or is_surely_finite or verb.dep_ != "ccomp"
    if word in AUXILIARIES or not verb.is_alpha or word in IRREGULAR_PARTICIPLES:
        return False
    if word.endswith("ed") and not word.endswith("eed"):
        return False
    return verb.tag_ == "VBP" or (verb.tag_ == "VB" and (is_surely_finite or verb.dep_ == "ROOT"))


def _has_second_verb(verb: Token, finite: Token) -> bool:
    """Say whether another verb may agree too, as in "they work and sleep" but not "can sleep"."""
    tags = {"VBP"} if finite != verb or finite.tag_ == "VBD" else {"VBP", "VB"}
    return any(
        _finite_part(other).tag_ in tags and not any(t.dep_ in SUBJECTS for t in other.lefts)
        for other in verb.conjuncts
        if other.i > verb.i
    )


def is_question_tag(pronoun: Token) -> bool:
    """Say whether this is the "he" of "Marek is late, isn't he?"."""
    auxiliary = _auxiliary_before(pronoun)
    comma = None if auxiliary is None else word_before(auxiliary)
    if comma is None or comma.text not in {",", "—", "–", "--", "-", ";"}:
        return False
    after = word_after(pronoun)
    if after is not None and plain(after) == "not":
        after = word_after(after)
    return after is None or after.text[0] in "?.!,"
