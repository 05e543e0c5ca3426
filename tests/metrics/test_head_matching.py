import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_bpm.errors import BpmError
from spacy_bpm.metrics import CorpusScorer, score_coref
from spacy_bpm.metrics.head_matching import HeadedMention, match_by_head

TEXT = "The old man from Leeds lost his hat."


def mention(start, end, head):
    return HeadedMention(frozenset(range(start, end)), head)


mentions = st.builds(
    lambda head, before, after: mention(head - before, head + after + 1, head),
    *(st.integers(0, 3) for _ in range(3)),
)


def test_of_two_mentions_with_one_head_the_one_that_covers_more_matches():
    gold, short, long = mention(0, 5, 1), mention(1, 2, 1), mention(0, 4, 1)
    assert match_by_head([gold], [short, long]) == {long: gold}


def test_equal_mentions_match_first():
    inner, outer = mention(0, 2, 1), mention(0, 5, 1)
    assert match_by_head([inner, outer], [outer, mention(1, 2, 1)]) == {mention(1, 2, 1): inner}


def test_the_same_words_with_another_head_do_not_match():
    scorer = CorpusScorer(match="head", singletons=True)
    scorer.add([[mention(0, 2, 0)]], [[mention(0, 2, 1)]])
    assert scorer.scores()["coref_mention_f"] == 0


def test_a_singleton_takes_no_match_from_a_chain():
    scorer, pronoun = CorpusScorer(match="head"), mention(9, 10, 9)
    scorer.add([[mention(0, 5, 1), pronoun]], [[mention(0, 5, 1)], [mention(1, 2, 1), pronoun]])
    assert scorer.scores()["coref_conll_f"] == 1


@given(st.sets(mentions), st.sets(mentions))
def test_as_many_match_as_each_head_allows(gold, predicted):
    matches = match_by_head(gold, predicted)
    assert len(set(matches.values())) == len(matches)
    assert all(response.head == key.head for response, key in matches.items())
    counts = [
        [sum(m.head == head for m in side) for side in (gold, predicted)] for head in range(4)
    ]
    assert len(matches) + len(gold & predicted) == sum(map(min, counts))


def test_examples_are_matched_in_their_parse(base):
    gold, predicted = base(TEXT), base(TEXT)
    gold.spans["coref_clusters_1"] = [gold[0:5], gold[6:7]]
    predicted.spans["coref_clusters_1"] = [predicted[0:3], predicted[6:7]]
    examples = [Example(predicted, gold)]
    assert score_coref(examples)["coref_muc_f"] == 0
    assert score_coref(examples, match="head")["coref_conll_f"] == 1
    with pytest.raises(BpmError, match="'exact' or 'head'"):
        score_coref(examples, match="heads")


def test_files_without_a_tree_need_a_pipeline(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, end in (("gold", 22), ("system", 11)):
        record = {"text": TEXT, "chains": [[[0, end], [28, 31]]]}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
    evaluate, arguments = command("evaluate"), "system.jsonl gold.jsonl --match head --wrong-links"
    assert "--model" in evaluate(arguments)[2]
    status, printed, _ = evaluate(f"{arguments} --model en_core_web_sm")
    assert (status, printed.split()[-1]) == (0, "100.00")
    assert printed.startswith("1 document, without singletons, mentions matched by head")
