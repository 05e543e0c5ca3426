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
# Participles that make a perfect tense even with no object after them.
ACTIVE_PARTICIPLES = word_set(
    "been got gotten had become come gone arrived left fallen risen grown died happened lived "
    "worked stayed remained seemed appeared slept stood sat lain waited travelled traveled "
    "returned agreed decided tried wanted promised refused failed managed begun started learned "
    "learnt spoken talked run flown swum won escaped vanished disappeared resigned quit lied "
    "moved changed stopped forgotten eaten walked looked felt thought apologized apologised "
    "collapsed crashed sunk cost lasted ended expired emerged occurred struggled succeeded "
    "graduated fled laughed cried smiled complained replied responded recovered proved"
)
# Participles that stay passive although a noun or a clause follows: "he's called Tom".
PASSIVE_PARTICIPLES = word_set(
    "called named nicknamed considered supposed allowed expected meant bound believed tired "
    "worried pleased surprised convinced scared determined interested excited married used"
)
IRREGULAR_PARTICIPLES = word_set(
    "been got gotten had gone fallen risen grown slept stood sat begun spoken flown won done "
    "forgotten eaten felt thought seen taken given written known made said told found left lost "
    "brought bought caught taught kept met paid sent sold spent heard held broken chosen driven"
)
PERFECT_ADVERBS = word_set("just already never since yet recently finally")
OBJECTS = word_set("me you him it us them two three four five six seven eight nine ten")
SUBJECTS = word_set("nsubj nsubjpass csubj expl")


def clitic_after(pronoun: Token) -> Token | None:
    """Return the 's of "he's"."""
    if pronoun.whitespace_ or pronoun.i + 1 == len(pronoun.doc):
        return None
    following = pronoun.nbor()
    return following if plain(following) in CLITICS else None


def spell_out(clitic: Token) -> str:
    """Return the full verb for a contraction, as it agrees with the pronoun."""
    full = CLITICS[plain(clitic)]
    verb = _next_verb(clitic)
    if verb is None:
        return full
    word = plain(verb)
    if full == "is" and _is_perfect(clitic, verb):
        return "has"
    if full == "would" and word not in {"have", "'ve"}:
        is_past = _is_participle(verb) and not word.endswith("eed")
        if is_past or word in {"better", "best"} or word in DETERMINERS:
            return "had"
    return full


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


def _is_perfect(clitic: Token, verb: Token) -> bool:
    """Say whether 's is "has". Parsers call nearly every 's before a participle a passive."""
    word = plain(verb)
    if not _is_participle(verb) and word not in ACTIVE_PARTICIPLES:
        return False
    roles = {child.dep_ for child in rights_of(verb)}
    following = word_after(verb)
    after = "" if following is None else plain(following)
    has_object = after in DETERMINERS - {"that", "every", "each", "all", "most"}
    has_object = has_object or after in OBJECTS
    if word in {"been", "got", "had"}:
        return True
    if "agent" in roles or after == "by":
        return False
    if word in PASSIVE_PARTICIPLES:
        return has_object and word != "considered" and after not in {"a", "an"}
    if word in {"said", "thought", "known"} and after in {"to", "as", "for"}:
        return False
    if has_object or word in ACTIVE_PARTICIPLES or roles & {"dobj", "dative"}:
        return True
    if verb.tag_ == "JJ":
        return False
    adverbs = {plain(token) for token in clitic.doc[clitic.i + 1 : verb.i]}
    return bool(adverbs & PERFECT_ADVERBS) or "ccomp" in roles or clitic.dep_ == "aux"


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
        if _is_present(finite, is_surely_subject) or finite.tag_ in {"VBD", "MD", "VBZ"}:
            first = [finite] if _is_present(finite, is_surely_subject) else []
            return first + _coordinated_verbs(verb, finite)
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


def _coordinated_verbs(verb: Token, finite: Token) -> list[Token]:
    """Return the "sleep" of "they work and sleep", but not of "they can work and sleep"."""
    found = []
    pending = [(verb, finite)]
    while pending:
        verb, finite = pending.pop()
        shares_auxiliary = finite != verb and verb.tag_ in {"VB", "VBP"}
        for other in rights_of(verb):
            if other.dep_ != "conj" or any(child.dep_ in SUBJECTS for child in lefts_of(other)):
                continue
            own = _finite_part(other)
            is_contrast = any(plain(child) == "but" for child in rights_of(verb))
            if own == other and shares_auxiliary and not (is_contrast and other.tag_ == "VBP"):
                pending.append((other, finite))
                continue
            is_past = finite.tag_ == "VBD" and own == other
            if _is_present(own, is_surely_finite=not is_past):
                found.append(own)
            pending.append((other, own))
    return found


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
