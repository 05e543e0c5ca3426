"""`Chat`: each new message is resolved from the turns before it."""

import pytest

import spacy_bpm
from spacy_bpm import Chat
from spacy_bpm.errors import BpmError


def test_the_newest_message_is_resolved_from_earlier_turns(default_nlp):
    chat = Chat(default_nlp)
    assert chat.add("Customer", "Do you sell the premium plan?") == "Do you sell the premium plan?"
    assert chat.add("Agent", "") == ""
    assert chat.add("Agent", "Yes, we do.") == "Yes, we do."
    assert (
        chat.add("Customer", " How much does it cost?") == " How much does the premium plan cost?"
    )


def test_a_long_chat_reads_no_more_than_a_short_one(nlp, monkeypatch):
    lengths, process = [], spacy_bpm.process

    def measured(nlp, text, **options):
        lengths.append(len(text))
        return process(nlp, text, **options)

    monkeypatch.setattr("spacy_bpm.chains.chat.process", measured)
    chat = Chat(nlp, turns=2, characters=20)
    for speaker in ["Ana", "Raj"] * 4:
        chat.add(speaker, "The tent is new. It is light and it is warm.")
    assert lengths == [44, 66] + [88] * 6


def last_of(nlp, *messages, **options):
    """Hold a chat in which > marks the other side, and return its last message."""
    chat = Chat(nlp, **options)
    *earlier, last = [("Agent", m[2:]) if m.startswith("> ") else ("User", m) for m in messages]
    for turn in earlier:
        chat.remember(*turn)
    return chat.add(*last)


TOPICS = ["What is malaria?", "How is it treated?", "Tell me about cholera."]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([*TOPICS, "What are its symptoms?"], "What are cholera's symptoms?"),
        (
            ["What is malaria?", "Is it common in Kenya?", "How is it treated?"],
            "How is malaria treated?",
        ),
        (
            ["What are llamas?", "Do they spit?", "What about camels?", "Where do they live?"],
            "Where do camels live?",
        ),
        (["How do wind farms work?", "Are they loud?"], "Are wind farms loud?"),
        (["What is a dynamo?", "How does that work?"], "How does the dynamo work?"),
        (["What is judo?", "Tell me more about that."], "Tell me more about judo."),
        (
            ["Who was Ada Lovelace?", "What is algebra?", "When did she die?"],
            "When did Ada Lovelace die?",
        ),
        (
            ["What  is “cholera”?\nI  wonder.", "Tell me  about tetanus.", "Is  it rare?\n"],
            "Is  tetanus rare?\n",
        ),
    ],
)
def test_a_follow_up_gets_the_current_topic(default_nlp, messages, expected):
    assert last_of(default_nlp, *messages) == expected


@pytest.mark.parametrize(
    "message",
    [
        "That's awful.",
        "Is that disease rare?",
        "I read that doctors disagree.",
        "How much does it cost to see a doctor?",
        "When did she die?",
        "Why does a camel need its hump?",
    ],
)
def test_what_does_not_stand_for_the_topic_stays(default_nlp, message):
    assert last_of(default_nlp, *TOPICS, message) == message


def test_a_noun_that_is_taken_for_a_verb_is_not_cut_off(default_nlp):
    asked = last_of(default_nlp, "Do you sell the day pass?", "> We do.", "Is it cheap?")
    assert asked in {"Is it cheap?", "Is the day pass cheap?"}


def test_the_options_of_resolve_hold_for_a_follow_up(default_nlp):
    messages = [*TOPICS, "Is it rare?"]
    assert last_of(default_nlp, *messages, style="bracket") == "Is it [cholera] rare?"
    assert last_of(default_nlp, *messages, pronouns=["she"]) == "Is it rare?"
    assert last_of(default_nlp, *messages, min_confidence=1) == "Is it rare?"


def test_a_first_message_has_no_topic(nlp):
    assert Chat(nlp).add("User", "Is that it?") == "Is that it?"


def test_a_message_must_be_a_string(nlp):
    with pytest.raises(BpmError, match="two strings"):
        Chat(nlp).add("User", None)
