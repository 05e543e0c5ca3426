"""The default weights, with their encoder."""

import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import spacy
from markup import chains, marked_doc
from spacy.training import Example

from spacy_bpm import BpmError, resolve
from spacy_bpm.training.adagrad import AdaGrad
from spacy_bpm.weights import SHIPPED_FOLDER, EncoderFile, load_weights

TEXT = "Maria phoned Tom because she missed him."
CHAINS = [["Maria", "she"], ["Tom", "him"]]
# It takes two windows.
STORY = " ".join(
    f"The {job} opened the shop at {hour}. She sold {hour} loaves, and they were still warm."
    for hour, job in enumerate(["baker", "widow", "girl"] * 8, 2)
)
ENCODER = SHIPPED_FOLDER / "en_mini.onnx"


def results(doc):
    links = [[(m.start, m.end, m._.bpm_confidence) for m in chain] for chain in doc._.bpm_chains]
    return links, [edit.confidence for edit in resolve(doc, min_confidence=0).edits]


@pytest.fixture(scope="module")
def mini(resolver):
    return lambda **config: resolver(**{"weights": "en_mini"} | config)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("The porter dropped the vase, and it shattered.", "the vase"),
        ("The miners left the tunnels because they were hungry.", "The miners"),
    ],
)
def test_meaning_decides(default_nlp, text, meant):
    assert [chain[0] for chain in chains(default_nlp(text))] == [meant]


def test_results_do_not_depend_on_the_batch_or_the_thread(default_nlp, base, mini):
    pipe = default_nlp.get_pipe("bpm_coref")
    texts = [TEXT, "", STORY, "It rained.", TEXT[:-1]]
    alone = [results(pipe(base(text))) for text in texts]
    assert alone[2][0] and [results(doc) for doc in pipe.pipe(map(base, texts))] == alone
    with ThreadPoolExecutor(3) as pool:
        assert [results(doc) for doc in pool.map(pipe, list(map(base, texts)))] == alone
    assert results(mini(threads=2)(STORY)) == alone[2]


def test_workers_start_after_the_encoder_has_run_and_nothing_imports_torch():
    program = f"""
import sys, spacy
sys.modules["torch"] = sys.modules["transformers"] = None
if __name__ == "__main__":
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("bpm_coref", config={{"weights": "en_max_margin"}})
    nlp({TEXT!r})
    print("onnxruntime" in sys.modules)
    nlp.replace_pipe("bpm_coref", "bpm_coref", config={{"threads": 2}})
    nlp({STORY!r})
    print([str(d._.bpm_chains) for d in nlp.pipe([{TEXT!r}] * 2, n_process=2, batch_size=1)])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, timeout=300)
    assert printed.splitlines() == ["False", str(["[[Maria, she], [Tom, him]]"] * 2)]


@pytest.mark.parametrize(
    "odd",
    ["", " \n\n ", "😀" * 300, "x" * 10_000, "\u200b", "[SEP] [MASK]", "it " * 400, "龘" * 500],
    ids=["empty", "blank", "emoji", "long", "invisible", "marks", "no full stop", "rare"],
)
def test_odd_text(default_nlp, odd):
    assert default_nlp(odd).text == odd
    found = chains(default_nlp(f"{TEXT} {odd}"))
    assert [chain[:2] for chain in found[:2]] == CHAINS


def test_merged_tokens(default_nlp, base):
    doc = spacy.pipeline.merge_noun_chunks(base("The old pilot lost her blue hat. She found it."))
    assert ["her blue hat", "it"] in chains(default_nlp.get_pipe("bpm_coref")(doc))


def test_no_mention_runs_over_a_blank_line(mini):
    doc = mini(singletons=True)("Facts about the river\n\nFarmers trust a dam when it holds.")
    assert ["a dam", "it"] in chains(doc)
    assert not any("\n" in mention for chain in chains(doc) for mention in chain)


def test_a_name_keeps_its_version(default_nlp):
    found = chains(default_nlp("Python 3.12 was released in 2023. It added features."))
    assert found == [["Python 3.12", "It"]]


def test_letters_after_a_name_are_no_surname(default_nlp):
    found = chains(default_nlp("Martin John Ashby QC is a barrister. Ashby studied in Leeds."))
    assert found == [["Martin John Ashby QC", "Ashby"]]
    found = chains(default_nlp("Martin Ashby QC MP met Laura Finch QC MP. Ashby studied in Leeds."))
    assert found == [["Martin Ashby QC MP", "Ashby"]]


@pytest.mark.parametrize("king", ["Henry IV", "King Henry IV"])
def test_a_king_is_not_whoever_has_his_first_name(default_nlp, king):
    found = chains(default_nlp(f"Henry Marsh wrote a book about {king}. Marsh lives in York."))
    assert found == [["Henry Marsh", "Marsh"]]


def test_explain_shows_the_encoder_as_one_row_and_the_shares_add_up(default_nlp):
    pipe, doc = default_nlp.get_pipe("bpm_coref"), default_nlp(STORY)
    pronoun = [token for token in doc if token.text == "they"][-1]
    candidates = pipe.explain(doc[pronoun.i : pronoun.i + 1]).candidates
    (share,) = (value for name, value in candidates[0].features.items() if "encoder" in name)
    assert share > 0
    scored = pipe.resolver.score([doc])
    heads = scored.profile.tokens.position[scored.profile.mentions.head]
    used = scored.scores[heads[scored.pairs.anaphor] == pronoun.i]
    shares = [sum(candidate.features.values()) for candidate in candidates]
    assert shares == pytest.approx(sorted(used, reverse=True), abs=1e-4)


def test_hints_speakers_plurals_and_margin(default_nlp, mini):
    hinted = chains(mini(pronouns={"she": ["Tom"], "he": ["Maria"]})("Maria met Tom. She waved."))
    assert hinted == [["Tom", "She"]]
    assert chains(mini(margin=100)(TEXT)) == []
    doc = default_nlp.make_doc("I found your keys. I owe you lunch.")
    doc.spans["speakers"] = [doc.char_span(0, 18, label="Ana"), doc.char_span(19, 35, label="Raj")]
    assert chains(default_nlp(doc)) == [["I", "you"], ["your", "I"]]
    resolved = default_nlp("Anna met Tom. They talked.")._.bpm_resolved
    assert resolved == "Anna met Tom. Anna and Tom talked."


def test_saved_and_pickled_copies_name_the_shipped_encoder(base, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("bpm_coref")
    expected = results(nlp(base(TEXT)))
    nlp.to_disk(tmp_path)
    pickled = pickle.dumps(nlp)
    assert len(pickled) < ENCODER.stat().st_size / 4
    for copy in (spacy.load(tmp_path), pickle.loads(pickled)):
        assert results(copy(base(TEXT))) == expected


def test_an_encoder_of_ones_own_travels_in_the_weights(default_nlp, mini, tmp_path):
    own = EncoderFile.holding("own.onnx", ENCODER.read_bytes())
    replace(load_weights("en_mini"), encoder=own).save(tmp_path / "own.npz")
    assert results(mini(weights=str(tmp_path / "own.npz"))(TEXT)) == results(default_nlp(TEXT))


def test_a_damaged_or_missing_encoder_is_refused(mini, tmp_path):
    copy = shutil.copy(ENCODER, tmp_path / "copy.onnx")
    with copy.open("r+b") as file:
        file.truncate(1_000_000)
    with pytest.raises(BpmError, match=r"copy\.onnx is damaged.*checksum"):
        mini(encoder=str(copy))(TEXT)
    gone = replace(load_weights("en_mini"), encoder=EncoderFile("gone.onnx", "0"))
    gone.save(tmp_path / "gone.npz")
    with pytest.raises(BpmError, match=r"Cannot read the encoder.*gone\.onnx.*Reinstall"):
        mini(weights=str(tmp_path / "gone.npz"))(TEXT)


@pytest.mark.parametrize(
    ("config", "cure"), [({"device": "tpu"}, "'cpu'"), ({"threads": 0}, "Give 1")]
)
def test_a_wrong_placement_is_refused(mini, config, cure):
    with pytest.raises(BpmError, match=cure):
        mini(**config)(TEXT)


def test_training_changes_the_last_layer_and_keeps_the_encoder(base):
    nlp = spacy.blank("en", vocab=base.vocab)
    objective = {"@misc": "spacy_bpm.LatentMaxMargin.v1", "c": 0.01}
    pipe = nlp.add_pipe("bpm_coref", config={"objective": objective})
    reference = marked_doc(base, "{The porter|1} dropped the vase, and {it|1} shattered.")
    examples = [Example(base(reference.text), reference)]
    pipe.initialize(lambda: examples, weights="en_mini")
    before, optimizer = pipe.model.get_param("A").copy(), AdaGrad(0.05, 1.0)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    assert not np.array_equal(pipe.model.get_param("A"), before)
    assert pipe.explain(base(reference.text)[7:8]).candidates[0].antecedent.text == "The porter"
    assert pipe.weights.encoder == load_weights("en_mini").encoder
