"""`Chat`: each new message is resolved from the turns before it."""

import spacy_bpm
from spacy_bpm import Chat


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
    assert lengths == [46, 68] + [90] * 6
