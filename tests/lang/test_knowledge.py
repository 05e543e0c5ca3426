"""Speakers, hints and defined terms."""

import pytest
import spacy
from markup import chains
from spacy.tokens import Span

from spacy_bpm import BpmError, process, resolve


def dialogue(base, *turns):
    doc = base.make_doc(" ".join(text for _, text in turns))
    spans, start = [], 0
    for speaker, text in turns:
        spans.append(doc.char_span(start, start + len(text), label=speaker))
        start += len(text) + 1
    doc.spans["speakers"] = spans
    return doc


def by_speaker(doc):
    return {c.speaker: [m.text for m in c] for c in doc._.bpm_chains if c.speaker}


KEYS = [("Ana", "I found your keys."), ("Raj", "I owe you lunch.")]


@pytest.mark.parametrize("decoder", ["Consistent", "Greedy", "Beam"])
def test_i_and_you_follow_the_turns(base, resolver, decoder):
    doc = resolver(decoder={"@misc": f"spacy_bpm.{decoder}Decoder.v1"})(dialogue(base, *KEYS))
    assert by_speaker(doc) == {"Ana": ["I", "you"], "Raj": ["your", "I"]}
    assert doc._.bpm_chains[0].mentions[1]._.bpm_confidence == 1


def test_a_speaker_joins_their_name(base, nlp):
    turns = [("Ana Silva", "I wrote it."), ("Raj", "Ana is modest. She did more than I did.")]
    assert by_speaker(nlp(dialogue(base, *turns))) == {"Ana Silva": ["I", "Ana", "She"]}


def test_a_name_picks_the_addressee(base, nlp):
    turns = [("Ana", "I am ready."), ("Raj", "I am too."), ("Li", "Ana, did you pack?")]
    assert by_speaker(nlp(dialogue(base, *turns))) == {"Ana": ["I", "Ana", "you"]}


def test_a_quotation_in_a_turn_is_someone_elses(base, nlp):
    doc = nlp(dialogue(base, ("Ana", 'I met Tom. He said, "I am busy." So I left.')))
    assert chains(doc) == [["I", "I"], ["Tom", "He", "I"]]


def test_speakers_can_be_ignored_or_moved(base, resolver):
    assert by_speaker(resolver(speakers_key=None)(dialogue(base, *KEYS))) == {}
    doc = dialogue(base, *KEYS)
    doc.spans["turns"] = doc.spans.pop("speakers")
    assert set(by_speaker(resolver(speakers_key="turns")(doc))) == {"Ana", "Raj"}


def test_a_turn_needs_a_label(base, nlp):
    doc = base.make_doc("I left.")
    doc.spans["speakers"] = [Span(doc, 0, 3)]
    with pytest.raises(BpmError, match="no label"):
        nlp(doc)


def test_resolved_text_names_the_speaker(nlp):
    doc = process(nlp, "I'll send the file.", speakers=[(0, 19, "Ana")])
    assert resolve(doc, speakers=True).text == "Ana will send the file."


@pytest.mark.parametrize(("a", "b"), [("Thandiwe", "Kwame"), ("Mary", "John"), ("Acme", "Zorb")])
def test_swapping_hints_swaps_links(resolver, a, b):
    text = f"{a} met {b} at noon. She was early and he was late."
    assert chains(resolver(pronouns={"she": [a], "he": [b]})(text)) == [[a, "She"], [b, "he"]]
    assert chains(resolver(pronouns={"she": [b], "he": [a]})(text)) == [[a, "he"], [b, "She"]]


def test_a_hint_ignores_case_and_covers_the_surname(resolver):
    resolve = resolver(pronouns={"she": ["JAMES okoro"]})
    assert chains(resolve("Okoro met Peter. She waved. He did not.")) == [
        ["Okoro", "She"],
        ["Peter", "He"],
    ]


def test_it_and_they_hints(resolver):
    assert chains(resolver(pronouns={"it": ["Alexa"]})("Alexa woke Maria. It beeped at her.")) == [
        ["Alexa", "It"],
        ["Maria", "her"],
    ]
    assert chains(resolver(pronouns={"they": ["Sarah"]})("Sarah met Tom. They thanked him.")) == [
        ["Sarah", "They"],
        ["Tom", "him"],
    ]


def test_a_docs_hints_win_and_stay_its_own(base, resolver):
    resolve = resolver(pronouns={"he": ["Kwame"]})
    text = "Kwame arrived. She sat down."
    doc = base.make_doc(text)
    doc._.bpm_hints = {"pronouns": {"she": ["Kwame"]}}
    assert chains(resolve(doc)) == [["Kwame", "She"]]
    assert chains(resolve(text)) == []
    doc._.bpm_hints = {"pronoun": {}}
    with pytest.raises(BpmError, match="bpm_hints"):
        resolve(doc)


def test_aliases(resolver):
    resolve = resolver(aliases=[["Bank of Ireland", "the lender"]], margin=1000)
    doc = resolve("Bank of Ireland lent Acme a million. The lender's terms suited Ireland.")
    assert chains(doc) == [["Bank of Ireland", "The lender's"]]


@pytest.mark.parametrize("quotes", ['""', "“”"])
def test_defined_terms(nlp, quotes):
    left, right = quotes
    doc = nlp(
        f"Acme Ltd (the {left}Supplier{right}) sells valves to Borg Inc (the {left}Buyer{right}). "
        "The Buyer shall pay the Supplier monthly."
    )
    assert doc[-3]._.bpm_chain.name == "Acme Ltd"
    assert doc[-7]._.bpm_chain.name == "Borg Inc"


@pytest.mark.parametrize(
    "definition",
    [
        '("Acme" or the "Supplier")',
        "(the Supplier)",
        '(hereinafter referred to as the "Supplier")',
        ', hereinafter the "Supplier",',
    ],
)
def test_other_ways_to_define_a_term(nlp, definition):
    doc = nlp(f"Acme Ltd {definition} sells valves to Borg Inc. Borg shall pay the Supplier.")
    assert doc[-2]._.bpm_chain == doc[1]._.bpm_chain is not None
    assert doc[-2]._.bpm_confidence == 1


def test_a_country_in_brackets_defines_nothing(nlp):
    assert chains(nlp("We visited Delft (the Netherlands) in May.")) == []


def test_a_plural_term_names_the_coordination(nlp):
    doc = nlp('John Doe and Mary Roe (the "Tenants") rent the flat. The Tenants pay monthly.')
    assert doc[-4]._.bpm_chain.name == "John Doe and Mary Roe"


def test_a_term_follows_its_latest_definition(nlp):
    doc = nlp(
        'We hired Acme Ltd (the "Supplier"). We paid the Supplier. '
        'Later we hired Borg Inc (the "Supplier"). We sued the Supplier.'
    )
    assert [doc[i]._.bpm_chain.name for i in (14, -2)] == ["Acme Ltd", "Borg Inc"]


@pytest.mark.parametrize(
    ("pronouns", "text", "wanted"),
    [
        ({"it": ["Acme"]}, "I sent the invoice to Acme. It was overdue.", "the invoice"),
        ({"she": ["Thandiwe"]}, "Anna met Thandiwe. She smiled again.", "Anna"),
        ({"she": ["Thandiwe"]}, "Kwame met Thandiwe. She smiled again.", "Thandiwe"),
    ],
)
def test_a_hint_beats_a_guess_but_not_a_sure_rival(resolver, pronouns, text, wanted):
    assert resolver(pronouns=pronouns)(text)[-4]._.bpm_antecedent.text == wanted


def test_a_hint_leaves_another_persons_surname_alone(resolver):
    doc = resolver(pronouns={"she": ["Anna Berg"]})("Tom Berg left. Berg said he was tired.")
    assert chains(doc) == [["Tom Berg", "Berg", "he"]]


@pytest.mark.parametrize(
    ("names", "text", "wanted"),
    [
        (["Acme Ltd", "the Supplier"], "Acme Ltd hired a supplier in China.", []),
        (["C++", "Cpp"], "I like C++ and teach C daily, but Cpp is faster.", [["C++", "Cpp"]]),
        (["Robert Smith", "Bob"], "Smith arrived. Bob sat down.", [["Smith", "Bob"]]),
        (["WHO", "the agency"], "The WHO met. The agency agreed.", [["The WHO", "The agency"]]),
    ],
)
def test_what_an_alias_covers(resolver, names, text, wanted):
    assert chains(resolver(aliases=[names], margin=1000)(text)) == wanted


def test_an_alias_joins_a_speaker(base, resolver):
    turns = [("Ana", "I agree."), ("Raj", "Dr. Silva is right.")]
    doc = resolver(aliases=[["Ana", "Dr. Silva"]])(dialogue(base, *turns))
    assert by_speaker(doc) == {"Ana": ["I", "Dr. Silva"]}


def test_a_speakers_label_does_not_capture_others(base, nlp):
    turns = [("Tom", "I met Tom Hanks. I spoke to an agent."), ("Agent", "I see. I am sorry.")]
    assert by_speaker(nlp(dialogue(base, *turns))) == {"Tom": ["I", "I"], "Agent": ["I", "I"]}


def test_a_greeting_picks_the_addressee(base, nlp):
    turns = [("Ana", "I am here."), ("Raj", "Good."), ("Mia", "Hi Ana, are you well?")]
    assert by_speaker(nlp(dialogue(base, *turns))) == {"Ana": ["I", "Ana", "you"]}


@pytest.mark.parametrize("ending", ["", " (Both laugh for a while.)"])
def test_turns_survive_merging(base, nlp, ending):
    doc = base("I love New York City. I know you do." + ending)
    doc.spans["speakers"] = [Span(doc, 0, 6, "Ana"), Span(doc, 6, 11, "Raj")]
    doc = nlp.get_pipe("bpm_coref")(spacy.pipeline.merge_entities(doc))
    assert by_speaker(doc) == {"Ana": ["I", "you"]}
    assert resolve(doc, speakers=True).text.startswith("Ana loves New York City. Raj knows Ana")
