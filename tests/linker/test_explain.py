from dataclasses import replace

import pytest
import spacy
from thinc.api import chain, noop

from spacy_bpm import BpmError
from spacy_bpm.linker.explanation import explain as explain_scores

TEXT = 'Maria phoned Tom because she missed him. "I am fine," the old man said. Tom laughed.'


@pytest.fixture(scope="module")
def explain(nlp):
    return nlp.get_pipe("bpm_coref").explain


def test_shares_add_up_and_the_choice_is_the_stored_one(nlp, explain):
    doc = nlp(TEXT)
    mentions = [mention for chain in doc._.bpm_chains for mention in chain]
    assert len(mentions) >= 6
    for mention in mentions:
        explanation = explain(mention)
        candidates = explanation.candidates
        assert all(sum(c.features.values()) == c.score for c in candidates)
        assert sum(c.probability for c in candidates) == pytest.approx(1)
        assert [c.antecedent for c in candidates].count(None) == 1
        assert [c.antecedent for c in candidates if c.chosen] == [mention._.bpm_antecedent]


def test_a_plural_with_members_has_chosen_no_antecedent(nlp, explain):
    doc = nlp("The workers left. Alice married Bob, and they moved to Paris.")
    assert doc[9:10]._.bpm_antecedent is None
    explanation = explain(doc[9:10])
    assert [c.antecedent for c in explanation.candidates if c.chosen] == [None]
    assert "several antecedents" in explanation.rule


def test_a_model_of_several_layers_cannot_be_explained(nlp):
    doc, pipe = nlp(TEXT), nlp.get_pipe("bpm_coref")
    resolver = replace(pipe.resolver, model=chain(pipe.model, noop()))
    with pytest.raises(BpmError, match="no sum of features"):
        explain_scores(resolver, pipe.resolver.score([doc]), doc[6:7], 0)


def test_scores_are_the_ones_that_were_decoded(nlp, explain):
    doc = nlp(TEXT)
    scored = nlp.get_pipe("bpm_coref").resolver.score([doc])
    decoded = sorted(scored.scores[scored.pairs.anaphor == 3].tolist(), reverse=True)
    assert [c.score for c in explain(doc[6:7]).candidates] == pytest.approx(decoded, abs=1e-5)


def test_vetoes_rules_and_names(nlp, explain):
    doc = nlp(TEXT)
    by_text = {str(c.antecedent): c for c in explain(doc[6:7]).candidates}
    assert by_text["Tom"].chosen and by_text["Tom"].veto is None
    assert "gender" in by_text["Maria"].veto and by_text["Maria"].probability == 0
    assert "gender agreement=same, antecedent kind=name" in by_text["Tom"].features
    assert "mention form=he/she, mention word before='missed'" in by_text["None"].features
    assert explain(doc[-3:-2]).rule == "the same name"


def test_tables(nlp, explain):
    explanation = explain(nlp(TEXT)[4:5])
    assert "* 'Maria' at 0" in str(explanation) and "(new entity)" in str(explanation)
    assert len(str(explanation.candidates[0]).splitlines()) > len(
        explanation.candidates[0].features
    )


def test_a_hint_has_a_share(base):
    pipe = spacy.blank("en").add_pipe("bpm_coref", config={"pronouns": {"she": ["Kwame"]}})
    best = pipe.explain(base("Kwame said she would.")[2:3]).candidates[0]
    assert best.features["the user's pronoun hint"] == 1


def test_only_mentions_are_explained(nlp, explain):
    doc = nlp(TEXT)
    with pytest.raises(BpmError, match="'phoned' is not a mention"):
        explain(doc[1:2])
    with pytest.raises(BpmError, match="takes a Span"):
        explain(doc[0])


def test_the_margin_is_shown(base):
    pipe = base.create_pipe("bpm_coref", config={"margin": 5, "weights": "en_max_margin"})
    explanation = pipe.explain(base("Tom lost his hat.")[2:3])
    assert [c.antecedent for c in explanation.candidates if c.chosen] == [None]
    assert "with a margin of 5 over (new entity)" in str(explanation)
