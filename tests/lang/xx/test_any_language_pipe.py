"""The shipped xx_context weights, on real pipelines."""

import pickle

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from markup import parse_markup, read_cases
from spacy.tokens import Doc, Span

import spacy_bpm
from spacy_bpm.lang.xx.analysis.morphology import PARTS_OF_SPEECH

pytestmark = pytest.mark.slow

VISIT = "Sophie Martin a ouvert la fenêtre. Elle avait chaud."


def chains(doc):
    return [[mention.text for mention in chain] for chain in doc._.bpm_chains]


@pytest.fixture
def run(parse, pipe_for):
    def run(lang, text, **config):
        doc = parse(lang, text)
        return pipe_for(doc, **config)(doc)

    return run


def test_resolved_text_keeps_the_pronoun_and_has_a_confidence(run):
    resolved = spacy_bpm.resolve(run("fr", VISIT))
    assert resolved.text == "Sophie Martin a ouvert la fenêtre. Elle [Sophie Martin] avait chaud."
    assert 0.5 < resolved.edits[0].confidence < 1


def test_grammatical_gender_picks_a_thing(run):
    doc = run("de", "Die Lampe fiel auf den Teppich. Er ist jetzt schmutzig, und sie ist kaputt.")
    assert chains(doc) == [["Die Lampe", "sie"], ["den Teppich", "Er"]]


def test_an_empty_subject_does_not_take_a_possessive_from_a_noun(run):
    doc = run("fr", "Il faisait froid, donc le facteur a mis ses gants.")
    assert chains(doc) == [["le facteur", "ses"]]


@pytest.mark.parametrize(
    ("lang", "text", "named"),
    [
        ("sv", "Peter köpte en bil. Jag tycker att den är fin.", ["den"]),
        ("sv", "Lars flyttade till Malmö. Ni känner honom. Vår granne hjälpte dig.", ["honom"]),
        ("zh", "王明买了一辆车。我觉得它很漂亮。", ["它"]),
        ("zh", "李华是老师。你认识他吗？我们都喜欢他的课。", ["他", "他"]),
        ("fr", "Luc a vendu sa maison. Mon frère la connaît.", ["sa", "la"]),
        ("de", "Maria liest ein Buch. Mein Bruder kennt es. Kennen Sie es?", ["es", "es"]),
    ],
)
def test_a_first_or_second_person_gets_no_third_persons_name(run, lang, text, named):
    resolved = spacy_bpm.resolve(run(lang, text), min_confidence=0, speakers=True)
    assert [edit.old for edit in resolved.edits] == named


def test_a_quoted_first_person_can_only_be_the_one_who_is_quoted(run):
    doc = run("de", "Peter kaufte ein Auto. „Ich finde es schön“, sagte Anna.")
    assert chains(doc) == [["ein Auto", "es"]]
    assert chains(run("de", "Anna sagte: „Ich bin müde.“")) == [["Anna", "Ich"]]


@pytest.mark.parametrize(
    ("lang", "text", "named"),
    [
        ("fr", "Claire et Julien habitent à Nantes. Ils vendent des livres.", ["Claire et Julien"]),
        ("fr", "Sophie et Anne travaillent ici. Elles sont architectes.", ["Sophie et Anne"]),
        ("fr", "Louis et Camille ont acheté des pommes. Elles étaient mûres.", ["des pommes"]),
        ("fr", "Jean et Marie se sont mariés en juin. Il est médecin.", ["Jean"]),
        ("de", "Hans und Grete kamen spät. Wir gaben ihnen Suppe.", ["Hans und Grete"]),
        ("zh", "张伟和李娜住在上海。他们都是医生。", ["张伟和李娜"]),
        ("de", "Als er nach Hause kam, kochte Stefan eine Suppe.", ["Stefan"]),
        ("de", "Karl war müde. Als er nach Hause kam, kochte Stefan eine Suppe.", ["Karl"]),
        ("fr", "Quand il pleut, Marc reste chez lui.", ["Marc"]),
    ],
)
def test_coordinations_and_pronouns_that_come_first(run, lang, text, named):
    edits = spacy_bpm.resolve(run(lang, text), min_confidence=0).edits
    assert [edit.new.removeprefix(edit.old) for edit in edits] == [f" [{name}]" for name in named]


@pytest.mark.parametrize(
    ("lang", "text", "name"),
    [
        ("fr", "M. Lenoir dormait. Mme Lenoir lisait, car elle n'avait pas sommeil.", "Mme Lenoir"),
        ("de", "Herr Keller schlief. Frau Keller las, weil sie nicht müde war.", "Frau Keller"),
    ],
)
def test_titles_tell_a_wife_from_her_husband(run, lang, text, name):
    assert [chain[0] for chain in chains(run(lang, text))] == [name]


def test_explain_names_a_bonus(parse, pipe_for):
    doc = parse("de", "Anna und Jonas schlafen. Sie sind müde.")
    pipe = pipe_for(doc)
    best, scored = pipe.explain(doc[5:6]).candidates[0], pipe.resolver.score([doc])
    assert best.features["number of a coordination"] == 1
    assert best.score == pytest.approx(scored.scores[scored.pairs.anaphor == 3].max(), abs=1e-4)


def test_the_reported_cases(run, cases_dir):
    wrong = []
    for lang, markup in read_cases(cases_dir / "reported_languages.tsv"):
        text, marked = parse_markup(markup)
        found = [[(m.start_char, m.end_char) for m in c] for c in run(lang, text)._.bpm_chains]
        mentions = {bounds for chain in marked for bounds in chain}
        if [c for c in found if mentions.intersection(c)] != [c for c in marked if len(c) > 1]:
            wrong.append(text)
    assert len(wrong) <= 1, wrong


def test_agreement_is_no_veto(parse, pipe_for):
    doc = parse("de", "Das Mädchen lachte, weil sie gewonnen hatte.")
    explanation = pipe_for(doc).explain(doc[5:6])
    assert [candidate.veto for candidate in explanation.candidates] == [None, None]


def test_explain_names_every_feature_and_the_shares_add_up(parse, pipe_for):
    doc = parse("fr", VISIT + " Martin a fermé la fenêtre.")
    for mention in (doc[7:8], doc[11:12]):
        best = pipe_for(doc).explain(mention).candidates[0]
        assert best.chosen and best.score == pytest.approx(sum(best.features.values()))
        assert any(name.startswith("attention") for name in best.features)
        assert any("distance in sentences=" in name for name in best.features)


def test_pronoun_hints_decide(run):
    text = "Camille a rencontré Dominique. Elle souriait."
    for she, he in [("Camille", "Dominique"), ("Dominique", "Camille")]:
        assert chains(run("fr", text, pronouns={"she": [she], "he": [he]})) == [[she, "Elle"]]


def test_aliases_join_and_apart_separates(run):
    text = "Le président Paul Roux est arrivé. Bibi a souri."
    joined = run("fr", text, aliases=[["Paul Roux", "Bibi"]])
    assert chains(joined) == [["Le président Paul Roux", "Bibi"]]
    text = "Paul Roux est arrivé. Roux a souri."
    assert chains(run("fr", text)) == [["Paul Roux", "Roux"]]
    assert chains(run("fr", text, apart=[["Paul Roux", "Roux"]])) == []


def test_first_and_second_person_follow_the_speakers(parse, pipe_for):
    doc = parse("de", "Ich habe deinen Schlüssel. Dann schulde ich dir mein Leben.")
    doc.spans["speakers"] = [Span(doc, 0, 5, "Ana"), Span(doc, 5, len(doc), "Raj")]
    assert chains(pipe_for(doc)(doc)) == [["Ich", "dir"], ["deinen", "ich", "mein"]]


def test_the_speakers_of_a_script_are_found(run):
    doc = run("de", "ANNA: Ich gehe.\nPAUL: Ich bleibe.\nANNA: Ich warte.\nPAUL: Ich nicht.")
    assert chains(doc) == [["ANNA", "Ich"] * 2, ["PAUL", "Ich"] * 2]
    assert doc[2:3]._.bpm_confidence < 1  # The user did not state it.


def test_acronyms_are_no_speakers(parse, pipe_for):
    doc = parse("fr", "Voici l'ONU. Voilà l'OTAN. Je préfère l'ONU. Je quitte l'OTAN.")
    pipe = pipe_for(doc)
    assert [pipe.explain(doc[t.i : t.i + 1]).rule for t in doc if t.text == "Je"] == [None, None]


def test_a_pronoun_behind_a_hyphen_is_linked(run):
    doc = run("fr", "Le capitaine entra dans la salle. Bonsoir, dit-il.")
    assert chains(doc) == [["Le capitaine", "-il"]]


def test_entities_and_the_picture(run):
    doc = run("fr", VISIT)
    (row,) = spacy_bpm.entities(doc)
    assert (row["name"], row["count"]) == ("Sophie Martin", 2)
    assert "Sophie Martin" in spacy_bpm.render(doc)


def test_chains_do_not_depend_on_the_batch_and_survive_a_pickle(parse, pipe_for):
    docs = [parse("fr", text) for text in (VISIT, "", " \n", "🙂", "a" * 10_000, VISIT)]
    pipe = pipe_for(docs[0])
    together = pipe.predict(docs)
    assert together == [pipe.predict([doc])[0] for doc in docs]
    assert together[0] and together == pickle.loads(pickle.dumps(pipe)).predict(docs)


def test_merged_entities_stay_whole(parse, pipe_for):
    doc = spacy.pipeline.functions.merge_entities(parse("fr", VISIT))
    assert chains(pipe_for(doc)(doc)) == [["Sophie Martin", "Elle"]]


@settings(max_examples=30)
@given(st.data())
def test_any_tree_and_any_tags_give_sound_chains(pipe_for, data):
    word = st.sampled_from(["il", "Roux", "et", "-", "«", "sa", "la", "de la", "\n", "他"])
    words = data.draw(st.lists(word, min_size=1, max_size=12))
    order = data.draw(st.permutations(range(len(words))))
    heads = {i: data.draw(st.sampled_from(order[: max(k, 1)])) for k, i in enumerate(order)}
    doc = Doc(
        spacy.blank("xx").vocab,
        words,
        pos=[data.draw(st.sampled_from(PARTS_OF_SPEECH.names[1:])) for _ in words],
        heads=[heads[i] for i in range(len(words))],
        deps=["dep"] * len(words),
    )
    found = pipe_for(doc, singletons=True)(doc)._.bpm_chains
    bounds = [(mention.start, mention.end) for chain in found for mention in chain]
    assert len(set(bounds)) == len(bounds) and all(0 <= s < e <= len(doc) for s, e in bounds)
