"""All that works with the default weights works with the real encoder."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import spacy
from markup import chains, marked_doc
from spacy.training import Example

from spacy_bpm import BpmError, resolve
from spacy_bpm.training.adagrad import AdaGrad
from spacy_bpm.training.full_batch import descend

pytestmark = pytest.mark.slow

TEXT = "Maria phoned Tom because she missed him."
CHAINS = [["Maria", "she"], ["Tom", "him"]]
STORY = " ".join(
    f"The {job} opened the shop at {hour}. She sold {hour} loaves, and they were still warm."
    for hour, job in enumerate(["baker", "widow", "girl"] * 12, 2)
)


def results(doc):
    links = [[(m.start, m.end, m._.bpm_confidence) for m in chain] for chain in doc._.bpm_chains]
    return links, [edit.confidence for edit in resolve(doc, min_confidence=0).edits]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("The porter dropped the vase, and it shattered.", "the vase"),
        ("The miners left the tunnels because they were flooded.", "the tunnels"),
        ("The miners left the tunnels because they were hungry.", "The miners"),
    ],
)
def test_meaning_decides(context_nlp, text, meant):
    assert [chain[0] for chain in chains(context_nlp(text))] == [meant]


def test_chains_and_confidences_do_not_depend_on_the_batch(context_nlp, base):
    pipe = context_nlp.get_pipe("bpm_coref")
    texts = [TEXT, "", STORY, "It rained.", TEXT[:-1]]
    alone = [results(pipe(base(text))) for text in texts]
    assert alone[2][0] and [results(doc) for doc in pipe.pipe(map(base, texts))] == alone


@pytest.mark.parametrize(
    "odd",
    ["", " \n\n ", "😀" * 300, "x" * 10_000, "​", "<s> </s> <mask>", "it " * 700, "龘" * 500],
    ids=["empty", "blank", "emoji", "long", "invisible", "marks", "no full stop", "rare"],
)
def test_odd_text(context_nlp, odd):
    assert context_nlp(odd).text == odd
    found = chains(context_nlp(f"{TEXT} {odd}"))
    assert [chain[:2] for chain in found[:2]] == CHAINS


def test_merged_tokens(context_nlp, base):
    doc = base("The old pilot lost her blue hat. She found it later.")
    doc = spacy.pipeline.merge_noun_chunks(doc)
    found = chains(context_nlp.get_pipe("bpm_coref")(doc))
    assert ["her blue hat", "it"] in found


def test_explain_names_the_attention_and_its_shares_add_up(context_nlp):
    pipe, doc = context_nlp.get_pipe("bpm_coref"), context_nlp(STORY)
    pronoun = [token for token in doc if token.text == "they"][-1]
    candidates = pipe.explain(doc[pronoun.i : pronoun.i + 1]).candidates
    assert candidates[0].features["attention from the mention to the antecedent"] > 0
    scored = pipe.resolver.score([doc])
    heads = scored.profile.tokens.position[scored.profile.mentions.head]
    used = scored.scores[heads[scored.pairs.anaphor] == pronoun.i]
    shares = [sum(candidate.features.values()) for candidate in candidates]
    assert shares == pytest.approx(sorted(used, reverse=True), abs=1e-4)


def test_hints_speakers_and_margin(context_nlp, resolver):
    hinted = resolver(weights="en_context", pronouns={"she": ["Tom"], "he": ["Maria"]})
    assert ["Tom", "she"] in chains(hinted(TEXT))
    assert chains(resolver(weights="en_context", margin=100)(TEXT)) == []
    doc = context_nlp.make_doc("I found your keys. I owe you lunch.")
    doc.spans["speakers"] = [doc.char_span(0, 18, label="Ana"), doc.char_span(19, 35, label="Raj")]
    assert chains(context_nlp(doc)) == [["I", "you"], ["your", "I"]]


def test_saved_and_pickled_copies_leave_the_encoder_out(base, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("bpm_coref", config={"weights": "en_context"})
    expected = results(nlp(base(TEXT)))
    nlp.to_disk(tmp_path)
    pickled = pickle.dumps(nlp)
    assert len(pickled) < 20_000_000
    for copy in (spacy.load(tmp_path), pickle.loads(pickled)):
        assert results(copy(base(TEXT))) == expected


def test_workers_start_after_the_encoder_has_run_on_several_threads():
    program = f"""
import spacy
if __name__ == "__main__":
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("bpm_coref", config={{"weights": "en_context"}})
    nlp({STORY!r})
    print([str(d._.bpm_chains) for d in nlp.pipe([{TEXT!r}] * 2, n_process=2, batch_size=1)])
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, timeout=300)
    assert printed.decode().strip() == str(["[[Maria, she], [Tom, him]]"] * 2)


@pytest.mark.parametrize("start", [None, "en_context"])
def test_training_on_own_data(base, start):
    nlp = spacy.blank("en", vocab=base.vocab)
    objective = {"@misc": "spacy_bpm.LatentMaxMargin.v1", "c": 0.01}
    pipe = nlp.add_pipe("bpm_coref", config={"weights": "en_context", "objective": objective})
    reference = marked_doc(base, "{The porter|1} dropped the vase, and {it|1} shattered.")
    examples = [Example(base(reference.text), reference)]
    pipe.initialize(lambda: examples, weights=start)
    before, optimizer = pipe.model.get_param("A").copy(), AdaGrad(0.05, 1.0)
    assert before.any() == bool(start)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    assert not np.array_equal(pipe.model.get_param("A"), before)
    assert pipe.explain(base(reference.text)[7:8]).candidates[0].antecedent.text == "The porter"
    with pytest.raises(BpmError, match="spacy train"):
        descend(pipe.trainer.lesson(examples), pipe.objective, before, steps=1, progress=False)
