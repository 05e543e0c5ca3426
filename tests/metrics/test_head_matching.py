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


def with_zeros(zeros, spacing="_"):
    """ "Ana y Luis vinieron", then "Lo vio", with empty nodes given as (id, arcs, entity)."""
    rows = [f"{id} _ _ PRON _ _ _ _ {arcs} Entity=({entity}--1)" for id, arcs, entity in zeros]
    rows += ["1 Lo _ PRON _ _ 2 obj _ _", "2 vio _ VERB _ _ 0 root _ _"]
    first = [
        f"1 Ana _ PROPN _ _ 4 nsubj _ Entity=(e1--1)|{spacing}",
        "2 y _ CCONJ _ _ 3 cc _ _",
        "3 Luis _ PROPN _ _ 1 conj _ Entity=(e2--1)",
        "4 vinieron _ VERB _ _ 0 root _ _",
    ]
    rows.sort(key=lambda row: float(row.split()[0]))
    return "\n".join([*first, "", *rows, "", ""]).replace(" ", "\t")


@pytest.mark.parametrize(
    ("zeros", "muc"),
    [
        ([("0.1", "2:nsubj", "e1"), ("2.1", "2:iobj", "e2")], 1),
        ([("2.1", "2:nsubj", "e1"), ("2.2", "2:iobj", "e2")], 1),  # Elsewhere, with the same arcs.
        ([("0.1", "2:iobj", "e2"), ("2.1", "2:nsubj", "e1")], 1),  # In each other's places.
        ([("0.1", "2:iobj", "e1"), ("2.1", "2:nsubj", "e2")], 0),
        ([("1.1", "2:obl", "e1"), ("1.2", "2:iobj", "e2")], 1),  # The parent alone is enough.
        ([("1.1", "1:nsubj", "e1"), ("2.1", "2:iobj", "e2")], 0.5),
        ([("0.1", "1:nmod", "e1"), ("2.1", "_", "e2")], 1),  # Without a shared arc, by place.
    ],
)
@pytest.mark.parametrize("spacing", ["_", "SpaceAfter=No"])
def test_zeros_are_paired_by_their_dependencies(command, tmp_path, zeros, muc, spacing):
    key, response, scores = (tmp_path / name for name in ("k.conllu", "r.conllu", "scores.json"))
    key.write_text(with_zeros([("0.1", "2:nsubj", "e1"), ("2.1", "2:iobj", "e2")]))
    response.write_text(with_zeros(zeros, spacing))
    status, _, messages = command("evaluate")(f"{response} {key} --match head -o {scores}")
    assert (status, messages) == (0, "")
    assert json.loads(scores.read_text())["coref_muc_f"] == muc


def test_no_gold_zero_is_matched_twice():
    arcs = frozenset([(1, "2", "nsubj")])
    early, gold = (HeadedMention(frozenset([place]), place, arcs) for place in (1, 2))
    scorer = CorpusScorer(match="head", singletons=True)
    scorer.add([[gold]], [[early], [gold]])
    assert (scorer.scores()["coref_mention_p"], scorer.scores()["coref_mention_r"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("own", "of_ana", "of_luis", "muc", "b_cubed"),
    [
        ("2:nsubj", "1.1 2:nsubj", None, 1, 1),
        ("2:nsubj", "1.1 2:dep", None, 1, 1),
        ("2:nsubj", "2.1 2:dep", "1.1 2:nsubj", 4 / 7, 22 / 37),
        ("1:a|2:b|3:c", "2.1 3:c", None, 1, 1),
        ("1:a|2:b|3:c", "2.2 1:a|3:x", "2.1 1:a|4:x", 6 / 7, 26 / 31),
        ("1:a|2:b|3:c", "2.2 1:a", "2.1 1:x|2:y|3:z", 6 / 7, 26 / 31),
    ],
)
def test_rival_zeros_score_as_the_corefud_scorer_documents(
    command, tmp_path, own, of_ana, of_luis, muc, b_cubed
):
    """The chains have the shapes of its cases ZF-2 to ZF-4 and ZG-1 to ZG-3."""

    def write(name, **zeros):
        rows = ["1 Ana _ X _ _ 2 nsubj _ Entity=(e1--1)", "2 dice _ X _ _ 0 root _ _"]
        words = {3: ("Luis", "e2"), 4: ("la", "e1"), 5: ("le", "e2")}
        rows += [f"{i} {word} _ X _ _ 2 dep _ Entity=({e}--1)" for i, (word, e) in words.items()]
        for entity, zero in zeros.items():
            if zero:
                rows.append(zero.replace(" ", " _ _ PRON _ _ _ _ ") + f" Entity=({entity}--1)")
        rows.sort(key=lambda row: float(row.split()[0]))
        (tmp_path / name).write_text("\n".join([*rows, "", ""]).replace(" ", "\t"))
        return tmp_path / name

    key, response = write("k.conllu", e1=f"2.1 {own}"), write("r.conllu", e1=of_ana, e2=of_luis)
    command("evaluate")(f"{response} {key} --match head -o {tmp_path / 'scores.json'}")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["coref_muc_f"], scores["coref_bcub_f"]) == pytest.approx((muc, b_cubed))
