"""Quoted speech: where it is, who speaks it and to whom."""

from dataclasses import dataclass

import numpy as np

from ....util.arrays import Ints, first_match, latest, upcoming
from .syntax import Clauses, EnglishTokens
from .wordlists import CLOSING_QUOTES, DOUBLE_QUOTES, OPENING_QUOTES, SPEECH_VERBS, WORDS

_LONGEST_QUOTE = 300
_REACH_OF_SPEECH_VERB = 14


@dataclass
class Quotes:
    """Each array has an entry for each word, and 0 stands for none."""

    opening: Ints  # the row of the mark that opens the quotation that the word is in
    speaker: Ints  # the row of the speaker's head
    addressee: Ints


def read_quotes(tokens: EnglishTokens, clauses: Clauses) -> Quotes:
    """Find the quotations, and their speakers and addressees from nearby verbs of speech."""
    rows = np.arange(len(tokens))
    opening, closing = _find_quotations(tokens)
    if not opening.any():
        return Quotes(opening, opening, opening)
    outside = opening == 0
    # The subject of "said Noor" is often parsed as its object.
    subject = np.where(clauses.subject > 0, clauses.subject, clauses.object)
    subject = np.where(outside[subject], subject, clauses.object)
    reports = tokens.word_in(SPEECH_VERBS) & outside & (subject > 0) & outside[subject]
    reports &= ~tokens.tag_in("NN NNS")

    first = (opening == rows).nonzero()[0][1:]
    last = closing[first]
    before, after = latest(reports)[first], upcoming(reports)[last]
    full_stops = (tokens.tag_in(".") & outside).cumsum()
    marks = (opening == rows).cumsum()

    def same_breath(left: Ints, right: Ints, full_stops_allowed: int) -> Ints:
        return (
            (right - left <= _REACH_OF_SPEECH_VERB)
            & (full_stops[right] - full_stops[left] <= full_stops_allowed)
            & (tokens.paragraph[left] == tokens.paragraph[right])
            & (marks[right - 1] == marks[left])
        )

    runs_on = tokens.word[last - 1] != WORDS["."]
    trailing = reports[after] & runs_on & same_breath(last, after, 0)
    leading = reports[before] & same_breath(before, first, 0)
    # '"Go," she said. "I will stay."' continues, unless the second has its own speaker.
    continued = reports[before] & same_breath(before, first, 1)
    verb = np.zeros(len(tokens), dtype=np.intp)
    verb[first] = first_match(len(first), (leading, before), (trailing, after), (continued, before))
    verb = verb[opening]
    to = tokens.child(tokens.word == WORDS["to"])[verb]
    listener = np.where(to > 0, tokens.child(tokens.dep_in("pobj"))[to], clauses.object[verb])
    return Quotes(
        opening, subject[verb], listener * (listener != subject[verb]) * outside[listener]
    )


def _find_quotations(tokens: EnglishTokens) -> tuple[Ints, Ints]:
    """Return the mark that opens each word's quotation, and the one that closes each such mark."""
    opening, closing = np.zeros((2, len(tokens)), dtype=np.intp)
    marks = tokens.word_in(f"{OPENING_QUOTES} {CLOSING_QUOTES} \" ' ’").nonzero()[0]
    if not len(marks):
        return opening, closing
    word = tokens.word[marks]
    spaced_before, spaced_after = tokens.space_after[marks - 1], tokens.space_after[marks]
    opens = first_match(
        len(marks),
        (WORDS.among(word, OPENING_QUOTES), 1),
        (WORDS.among(word, f"{CLOSING_QUOTES} ’"), 0),
        (spaced_before != spaced_after, spaced_before),
        default=tokens.tag_in("``")[marks],
    )
    double = WORDS.among(word, DOUBLE_QUOTES)
    after_punctuation = tokens.tag_in(", . :")[marks - 1]
    apostrophe = ~double & (opens == 0) & ~after_punctuation & tokens.tag_in("POS")[marks]
    limits = np.minimum(
        tokens.paragraph.searchsorted(tokens.paragraph[marks], side="right") - 1,
        marks + _LONGEST_QUOTE,
    )
    start, limit, start_is_double = 0, 0, False
    listed = np.stack([marks, opens, double, limits], axis=1)[~apostrophe].tolist()
    for row, is_opening, is_double, own_limit in [*listed, (len(tokens), 0, True, 0)]:
        if start and (row > limit or is_double == start_is_double or is_double):
            closed = row <= limit and not is_opening and is_double == start_is_double
            # A double mark may be left open to the end of its paragraph; a single one may not.
            if closed or start_is_double:
                end = row if closed else min(row - 1, limit)
                opening[start : end + 1], closing[start] = start, end
            start = 0
        if not start and is_opening:
            start, limit, start_is_double = row, own_limit, is_double
    return opening, closing
