from difflib import SequenceMatcher
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from markup import marked_doc, read_cases
from spacy.tokens import Span

import spacy_bpm
from spacy_bpm import BpmError, resolve
from spacy_bpm.spans.store import StoredChain, write_chains

CASES = read_cases(Path(__file__).parent.parent / "cases" / "rewriting.tsv")


def unescape(text):
    return text.replace("\\n", "\n").replace("\\r", "\r")


def assert_edits_rebuild(source, resolved, offset=0):
    rebuilt, position = "", 0
    for edit in resolved.edits:
        assert source[edit.start - offset : edit.end - offset] == edit.old != edit.new
        assert resolved.text[edit.new_start : edit.new_end] == edit.new
        assert edit.start - offset >= position
        rebuilt += source[position : edit.start - offset] + edit.new
        position = edit.end - offset
    assert rebuilt + source[position:] == resolved.text


@pytest.mark.parametrize(("kind", "markup", "expected"), CASES)
def test_rewriting(base, kind, markup, expected):
    doc = marked_doc(base, unescape(markup))
    assert doc._.bpm_resolved == (doc.text if expected == "=" else unescape(expected))
    assert_edits_rebuild(doc.text, resolve(doc))


@pytest.mark.parametrize("keep", [None, ("tok2vec", "tagger", "parser"), ()])
def test_shared_cases_hold_with_any_part_of_the_pipeline(base, cases_dir, keep):
    disable = [name for name in base.pipe_names if keep is not None and name not in keep]
    rows = read_cases(cases_dir / "resolved.tsv")
    docs = [marked_doc(lambda text: base(text, disable=disable), row[1]) for row in rows]
    assert [doc._.bpm_resolved for doc in docs] == [row[2] for row in rows]


@pytest.mark.parametrize("pipeline", ["nlp", "default_nlp"])
def test_shared_wordings_are_right_or_the_pronoun_stays(request, cases_dir, pipeline):
    for kind, text, expected in read_cases(cases_dir / "wording.tsv"):
        resolved = request.getfixturevalue(pipeline)(text)._.bpm_resolved
        made, wanted = changes(text, resolved), changes(text, text if expected == "=" else expected)
        assert made <= wanted, (kind, resolved)


def changes(text, resolved):
    old, new = text.split(), resolved.split()
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return {(i, j, *new[k:m]) for step, i, j, k, m in steps if step != "equal"}


def test_without_tags_a_they_stays_unless_its_verb_is_known():
    doc = marked_doc(spacy.blank("en"), "{Sam|1} rang. {They|1} run. {They|1} are fit.")
    assert doc._.bpm_resolved == "Sam rang. They run. Sam is fit."


def test_unparsed_tokens_that_the_tokenizer_split_again_do_not_crash():
    # The tokenizer redoes "he's" because of "Inc.", and leaves its edges unset.
    doc = marked_doc(spacy.blank("en"), "{Al|1} is at Acme Inc. and {he|1}'s missed it, don't :)")
    assert doc._.bpm_resolved == "Al is at Acme Inc. and Al has missed it, don't :)"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("I met {a sailor|1}. {He|1} was lost.", "I met a sailor. The sailor was lost."),
        ("{The baker|1} said {she|1} was ill.", "The baker said the baker was ill."),
        ("{The twins|1} said {they|1} are ill.", "The twins said the twins are ill."),
    ],
)
def test_merged_noun_chunks(base, markup, expected):
    merge = spacy.pipeline.functions.merge_noun_chunks
    assert marked_doc(lambda text: merge(base(text)), markup)._.bpm_resolved == expected


def test_edits_have_offsets_in_both_texts(base):
    doc = marked_doc(base, "{Marek|1} rang. {He|1}'s late.")
    resolved = resolve(doc)
    assert str(resolved) == resolved.text == "Marek rang. Marek is late."
    assert resolved.edits == [(12, 14, 12, 17, "He", "Marek"), (14, 16, 17, 20, "'s", " is")]


REPORT = (
    "{Helen Marsh|1} founded {Norvik Marine Ltd|2} in 1990. {The company|2} builds ferries, and "
    "{Marsh|1} says {the company|2} pays {her|1} well. {The firm's|2} owner is {Marsh|1}."
)


def test_a_chunk_is_resolved_with_the_chains_of_its_doc(base):
    doc = marked_doc(base, REPORT)
    chunk = list(doc.sents)[1]
    resolved = resolve(chunk)
    assert resolved.text.endswith("and Marsh says the company pays Helen Marsh well.")
    assert_edits_rebuild(chunk.text, resolved, chunk.start_char)


def test_descriptions_name_each_entity_once_a_chunk(base):
    doc = marked_doc(base, REPORT)
    assert [resolve(sentence, descriptions=True).text for sentence in doc.sents] == [
        "Helen Marsh founded Norvik Marine Ltd in 1990.",
        "Norvik Marine Ltd builds ferries, and Helen Marsh says the company pays Helen Marsh well.",
        "Norvik Marine Ltd's owner is Helen Marsh.",
    ]
    assert resolve(doc, descriptions=True) == resolve(doc)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "{The United States|1} grew. The {US|1} economy is big.",
            "The United States economy is big.",
        ),
        ("{Acme|1} grew. {The firm, which is old,|1} hired.", "Acme, which is old, hired."),
        ("{Acme|1} grew. {The firm that we know|1} hired.", "The firm that we know hired."),
        ("{Ada Roy|1} spoke. Then {the chair|1} left.", "Then Ada Roy left."),
        ("{Ada Roy|1} spoke. Then {Dr. Roy|1} left.", "Then Ada Roy left."),
        ("{Ada Roy|1} spoke. We hired {her|1} as {the chair|1}.", "We hired Ada Roy as the chair."),
        ("{The Beatles|1} split. {The band|1} is missed.", "The band is missed."),
        ("{The Beatles|1} split. We miss {the band's|1} songs.", "We miss the Beatles' songs."),
        ("{Perl 5|1} is old. We like {Perl|1}.", "We like Perl."),
        ("{Crux|1} is small. {Crux|1} shines. We saw {Las Guardas|1}.", "We saw Las Guardas."),
        ("It has a {United Nations|1} seat. We like {the UN|1}.", "We like the United Nations."),
        ("{The United States|1} grew. We like {US|1} firms.", "We like United States firms."),
        ("{The Oslo Cup|1} is old. {The first cup|1} was in 1965.", "The first cup was in 1965."),
        ("{Google Maps|1} is free. We like {Google|1}.", "We like Google."),
        ("{Norvik Marine Ltd|1} grew. We like {Norvik|1}.", "We like Norvik Marine Ltd."),
        ("{Poland|1} grew. We saw {nearly all the country|1}.", "We saw nearly all the country."),
        ("Children play games. {The best game|1} is {Quidditch|1}.", "The best game is Quidditch."),
    ],
)
def test_descriptions_stay_grammatical(base, markup, expected):
    doc = marked_doc(base, markup)
    assert resolve(list(doc.sents)[-1], descriptions=True).text == expected


def test_a_chunk_that_ends_inside_a_contraction(base):
    doc = marked_doc(base, "{Marek|1} rang. {He|1}'s late.")
    assert resolve(doc[3:4]).text == "Marek"
    assert resolve(doc[4:]).text == "'s late."
    assert resolve(doc[2:2]).text == resolve(base("")).text == ""


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [
        (0.0, "When Jonas woke, Jonas ate. Jonas washed. Jonas left."),
        (0.5, "When Jonas woke, Jonas ate. He washed. He left."),
        (0.8, "When Jonas woke, Jonas ate. He washed. He left."),
        (0.9, "When he woke, Jonas ate. He washed. He left."),
    ],
)
def test_min_confidence_is_the_weakest_link_to_the_main_mention(base, threshold, expected):
    doc = base("When he woke, Jonas ate. He washed. He left.")
    chain = StoredChain([1, 4, 7, 10], [2, 5, 8, 11], [-1, 0, 1, 2], [None, 0.8, 0.4, 0.99])
    write_chains(doc, [chain])
    assert resolve(doc, min_confidence=threshold).text == expected


def test_a_weak_link_off_the_way_does_not_count(base):
    doc = base("Jonas ate. He washed. He left.")
    write_chains(doc, [StoredChain([0, 3, 6], [1, 4, 7], [-1, 0, 0], [None, 0.2, 0.9])])
    assert resolve(doc, min_confidence=0.5).text == "Jonas ate. He washed. Jonas left."


def test_an_unknown_confidence_passes_no_threshold(base):
    doc = marked_doc(base, "{Jonas|1} said {he|1} left.")
    assert resolve(doc, min_confidence=0.1).edits == []


def conversation(base, *turns):
    doc = marked_doc(base, " ".join(markup for _, markup in turns))
    spans, start = [], 0
    for speaker, markup in turns:
        end = start + len(marked_doc(base.make_doc, markup).text)
        spans.append(doc.char_span(start, end, label=speaker))
        start = end + 1
    doc.spans["speakers"] = spans
    return doc


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([("Ana", "I'll send it.")], "Ana will send it."),
        (
            [("Ana", "{I|1} found {your|2} keys."), ("Raj", "{I|2} owe {you|1} lunch.")],
            "Ana found Raj's keys. Raj owes Ana lunch.",
        ),
        (
            [("Ana", "Are {you|2} ready? Do {you|2} need {me|1}?"), ("Raj", "{I|2}'m ready.")],
            "Is Raj ready? Does Raj need Ana? Raj is ready.",
        ),
        ([("Ana", "I don't know. I've lost my map.")], "Ana doesn't know. Ana has lost Ana's map."),
        ([("Ana", "So I, I left.")], "So Ana, Ana left."),
        ([("Ana", "OK I, I AM LATE.")], "OK Ana, Ana IS LATE."),
        ([("Ana", 'The 5" nail bent. I left.')], 'The 5" nail bent. Ana left.'),
        ([("Ana", "Tom and I are late.")], "Tom and Ana are late."),
        ([("Ana", "I hurt myself.")], "Ana hurt themselves."),
        ([("Ana", "{I|1} hurt myself."), ("Raj", "{She|1} did.")], "Ana hurt herself. Ana did."),
        ([("Ana", "Thank {you|2}."), ("Raj", "{I|2} try.")], "Thank you. Raj tries."),
        ([("Ana", 'Tom said, "I quit."')], 'Tom said, "Tom quits."'),
        ([("Ana", '"I agree."')], '"Ana agrees."'),
        ([("Ana", "We know you work in a mine.")], "We know you work in a mine."),
        ([("the agent", "I see. Then I agree.")], "The agent sees. Then the agent agrees."),
        (
            [("Ana", "{My dog|1} barks."), ("Raj", "{He|1} is loud.")],
            "Ana's dog barks. Ana's dog is loud.",
        ),
    ],
)
def test_speakers(base, turns, expected):
    assert resolve(conversation(base, *turns), speakers=True).text == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("If {you|1} mix red and blue, {you|1} get purple.", None),
        ("When {you|1} cool steam, it turns into water.", None),
        ("{You|1} never know.", None),
        ("{You|1} can't make bread without flour.", None),
        ("{You|1} need a licence to drive.", None),
        ("How do {you|1} boil an egg?", None),
        ("Don't {you|1} worry.", None),
        ("Don't {you|1} dare!", None),
        ("See {you|1} later.", None),
        ("{You|1}'re welcome.", None),
        ("It is hard, {you|1} know.", None),
        ("Don't {you|1} agree?", "Doesn't Raj agree?"),
        ("When {you|1} arrive, call me.", "When Raj arrives, call Ana."),
        ("When {you|1} left, {you|1} forgot a bag.", "When Raj left, Raj forgot a bag."),
        ("{You|1} look tired.", "Raj looks tired."),
        ("I can see {you|1}.", "Ana can see Raj."),
    ],
)
def test_a_general_or_fixed_you_stays(base, said, expected):
    doc = conversation(base, ("Ana", said), ("Raj", "{I|1} agree."))
    turn = doc.spans["speakers"][0]
    assert resolve(turn, speakers=True).text == (expected or turn.text)


def test_first_persons_stay_unless_asked_but_never_change_hands(base):
    doc = conversation(base, ("Ana", "{My dog|1} barks. I feed {him|1}."), ("Raj", "{He|1} bites."))
    assert doc._.bpm_resolved == "My dog barks. I feed my dog. Ana's dog bites."


def test_speakers_of_quotations_come_from_the_chain(base):
    doc = marked_doc(base, '"{I|1} am cold," said {Noor|1}.')
    assert resolve(doc, speakers=True).text == '"Noor is cold," said Noor.'


@pytest.mark.parametrize(("key", "expected"), [("turns", "Bo agrees."), (None, "I agree.")])
def test_speakers_are_read_under_the_key_of_the_last_run(base, key, expected):
    doc = conversation(base, ("Ana", "I agree."))
    doc.spans["turns"] = [Span(doc, 0, 3, label="Bo")]
    write_chains(doc, [], speakers_key=key)
    assert resolve(doc, speakers=True).text == expected


@pytest.mark.parametrize("threshold", [-0.1, 80, float("nan"), "high"])
def test_a_bad_threshold_is_refused(base, threshold):
    with pytest.raises(BpmError, match="from 0 to 1"):
        resolve(base("Hello."), min_confidence=threshold)


def test_a_string_is_refused():
    with pytest.raises(BpmError, match=r"resolve\(nlp\(text\)\)"):
        resolve("She left.")


WORDS = [
    *["Ann", "the", "A", "dog", "twins", "and", "or", "of", "who", "she", "her", "his", "He"],
    *["they", "THEY", "it", "I", "you", "my", "myself", "are", "don't", "run", "he's", "they’d"],
    *[",", ".", "?", "(", ")", '"', "'s", "-", "\n", "\n\n", " ", "Inc.", "_", "é", "😀"],
]


@given(
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=25),
    mentions=st.lists(st.tuples(st.integers(0, 30), st.integers(1, 6), st.integers(1, 3))),
    is_parsed=st.booleans(),
    cut=st.integers(0, 10),
    options=st.fixed_dictionaries({"descriptions": st.booleans(), "speakers": st.booleans()}),
)
def test_any_chains_change_only_what_the_edits_say(base, words, mentions, is_parsed, cut, options):
    doc = (base if is_parsed else base.make_doc)(" ".join(words))
    for start, size, number in mentions:
        start %= len(doc)
        span = doc[start : start + (1 if size < 4 else size)]
        doc.spans.setdefault(f"coref_clusters_{number}").append(span)
    doc.spans["speakers"] = [Span(doc, 0, len(doc) // 2, label="Ana")]
    assert_edits_rebuild(doc.text, resolve(doc, **options))
    chunk = doc[cut:]
    assert_edits_rebuild(chunk.text, resolve(chunk, **options), chunk.start_char)
    for edit in resolve(doc).edits:
        assert edit.new.strip() and "\n" not in edit.new
    assert spacy_bpm.render(doc).count("<mark") == spacy_bpm.render(doc).count("</mark>")


@pytest.mark.parametrize(
    ("markup", "ending"),
    [
        (
            "{Foo Fighters|1} began in 1994. Fans love {the Foo Fighters|1}, so {they|1} tour.",
            "the Foo Fighters tour.",
        ),
        (
            "{One-eyed sailor|1} wins prize. {The sailor|1} said {he|1} was glad.",
            "the sailor was glad.",
        ),
    ],
)
def test_a_name_does_not_lose_its_article(base, markup, ending):
    assert marked_doc(base, markup)._.bpm_resolved.endswith(ending)
