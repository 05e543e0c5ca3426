"""`spacy-bpm annotate`, run in this process. test_annotate_process.py has the rest."""

import gzip
import json
from pathlib import Path

import pytest
from annotating import CHAINS, PRINTED, TEXT, TURNS, chains_of, lines, save
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_bpm.cli.annotate.inputs import read_lines
from spacy_bpm.cli.loading import load_pipeline
from spacy_bpm.formats import read_documents


def test_chains_of_a_file_and_of_standard_input(annotate):
    assert annotate("a.txt") == annotate(stdin=TEXT.encode()) == (0, PRINTED, "")
    assert annotate(stdin=b"") == (0, "No chains.\n", "")


def test_json_lines_keep_other_fields_and_their_order(annotate, nlp):
    records = [{"id": n, "text": TEXT * (n % 2), "meta": {"é": ["a\u2028b"]}} for n in range(9)]
    written = annotate("-f", "jsonl", stdin=lines(*records).encode()).records
    assert [chains_of(record) for record in written] == [CHAINS * (n % 2) for n in range(9)]
    first = written[1]["chains"][0]
    assert (first["id"], first["name"], first["mentions"][0]["confidence"]) == (1, "Anna", None)
    expected = nlp(TEXT)[4]._.bpm_confidence
    assert first["mentions"][1]["confidence"] == pytest.approx(expected, abs=1e-4)
    assert [{k: v for k, v in record.items() if k != "chains"} for record in written] == records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["in.txt", "in.jsonl", "text", "records"])
def test_encodings_and_line_ends(annotate, encoding, name):
    text = "Anna called\r\nPeter  because she needed his car. He lent it to her at the “café”."
    if name in ("in.txt", "text"):
        save(name, text.encode(encoding))
    else:
        save(name, lines({"text": text}).replace("\n", "\r\n\r\n").encode(encoding))
    [record] = annotate(name, "-f", "jsonl").records
    assert (record["text"], chains_of(record)) == (text, CHAINS)


@given(
    st.lists(st.text("aé😀 ", min_size=1), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(1, 9),
)
def test_lines_do_not_depend_on_how_the_bytes_arrive(expected, ending, encoding, size):
    data = (ending.join(expected) + ending).encode(encoding)
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    assert list(read_lines(chunks, encoding)) == [*expected, ""]


def test_speaker_turns(annotate):
    first = annotate("-f", "jsonl", stdin=lines({"turns": TURNS}).encode())
    [record] = first.records
    assert record["text"] == "I found your keys.\n\nI owe you lunch."
    assert record["turns"] == TURNS
    assert chains_of(record) == [["I", "you"], ["your", "I"]]
    assert [chain["speaker"] for chain in record["chains"]] == ["Ana", "Raj"]
    assert annotate("-f", "jsonl", stdin=first.out.encode()) == first

    turns = [{"start": 0, "end": 18, "speaker": "Ana"}, {"start": 20, "end": 36, "speaker": "Raj"}]
    by_offset = lines({"text": record["text"], "turns": turns}).encode()
    assert annotate("-f", "jsonl", stdin=by_offset).records[0]["chains"] == record["chains"]
    resolved = annotate("-f", "resolved", "--speakers", stdin=by_offset).out
    assert resolved == "Ana found Raj's keys.\n\nRaj owes Ana lunch.\n"


def test_resolved_text_keeps_the_layout(annotate):
    text = b"Maria  sang.\r\nShe\tbowed.\r\n"
    assert annotate("-f", "resolved", stdin=text).out == "Maria  sang.\r\nMaria\tbowed.\r\n"
    assert annotate("-f", "resolved", "--min-confidence", "1", stdin=text).out == text.decode()
    [record] = annotate("-f", "jsonl", "--with-resolved", stdin=text).records
    assert record["resolved"] == "Maria  sang.\r\nMaria\tbowed.\r\n"


def test_html_is_one_page_in_which_text_stays_text(annotate):
    save("b.jsonl", lines({"id": "<i>", "text": "<script>x</script>"}))
    assert annotate("a.txt", "b.jsonl", "-o", "out.html") == (0, "", "")
    page = Path("out.html").read_text("utf-8")
    assert (page.count("<html"), page.count("<section")) == (1, 2)
    assert "&lt;script&gt;" in page and "<script" not in page and "<i>" not in page


def test_control_characters_do_not_reach_the_terminal(annotate):
    printed = annotate(stdin=lines({"id": "\x1b[2J", "text": TEXT}).encode()).out
    assert printed == f"# standard input, line 1: \ufffd[2J\n{PRINTED}\n"


@pytest.mark.parametrize("output", ["out.conll", "out.spacy", "out.jsonl"])
def test_our_own_readers_get_the_chains_back(annotate, output):
    save("b.jsonl", lines({"text": TEXT.replace(" ", "\n", 3)}, {"turns": TURNS}))
    assert annotate("a.txt", "b.jsonl", "-o", output) == (0, "", "")
    documents = list(read_documents(output))
    chains = [[[d.text[m.start : m.end] for m in chain] for chain in d.chains] for d in documents]
    assert chains == [CHAINS, CHAINS, [["I", "you"], ["your", "I"]]]
    assert [turn.speaker for turn in documents[2].turns] == ["Ana", "Raj"]
    assert len({document.id for document in documents}) == 3


def test_docbin_keeps_fields_and_confidences(annotate, nlp):
    annotate("-o", "out.spacy", stdin=lines({"id": 7, "text": TEXT}).encode())
    [doc] = DocBin().from_disk("out.spacy").get_docs(nlp.vocab)
    assert doc.user_data["bpm_fields"] == {"id": 7}
    assert doc[4]._.bpm_confidence == pytest.approx(nlp(TEXT)[4]._.bpm_confidence)


def test_folders_in_and_out(annotate):
    for name in ("in/b.txt", "in/a/z.MD", "in/.hidden.txt", "in/photo.png"):
        save(name, TEXT)
    save("in/empty.jsonl", "")
    outcome = annotate("in", "-f", "jsonl")
    assert [Path(r["file"]).as_posix() for r in outcome.records] == ["in/a/z.MD", "in/b.txt"]
    assert outcome.status == 0 and "passing over 1 of 4 files" in outcome.err
    assert annotate("in", "-o", "out/").status == 0
    written = {path.as_posix(): path.read_text() for path in Path("out").rglob("*.txt")}
    assert written == {"out/a/z.txt": PRINTED, "out/b.txt": PRINTED, "out/empty.txt": ""}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "cut', "Not JSON"),
        (b"nonsense", "Not JSON"),
        (b'["text"]', "not a JSON object"),
        (b'{"body": "Hi"}', 'Fields: "body"'),
        (b'{"text": 5}', "must be a string"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"turns": [{"text": "Hi"}]}', "Turn 1 needs a speaker"),
        (b'{"text": "Hi", "turns": [{"speaker": "Ana", "text": "Bye"}]}', "Keep one"),
        (b'{"text": "She left.", "bpm_hints": {"pronouns": 1}}', "pronouns"),
        (b'{"text": "a\x00\x01"}', "binary or damaged"),
        (b'{"a":' * 200_000, "recursion"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_spoils_no_other(annotate, line, message):
    good = lines({"text": TEXT}).encode()
    save("in.jsonl", good + b"\n" + line + b"\n" + good)
    outcome = annotate("in.jsonl", "-f", "jsonl")
    assert [chains_of(record) for record in outcome.records] == [CHAINS, CHAINS]
    assert outcome.status == 3
    problem, summary = outcome.err.splitlines()
    assert problem.startswith("spacy-bpm: in.jsonl, line 3: ") and message in problem
    assert summary == "spacy-bpm: Skipped 1 of 3 records."


def test_a_bad_first_line_does_not_make_json_lines_plain_text(annotate):
    outcome = annotate("-f", "jsonl", stdin=b"oops\n" + lines({"text": TEXT}).encode())
    assert (outcome.status, [chains_of(record) for record in outcome.records]) == (3, [CHAINS])


def test_input_format_overrides_the_guess(annotate):
    line = lines({"text": "Hi"})
    [record] = annotate("--input-format", "text", "-f", "jsonl", stdin=line.encode()).records
    assert record["text"] == line


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.txt", lambda: bytes(range(256)) * 9, "is binary"),
        ("in.jsonl", lambda: gzip.compress(b'{"text": "Hi"}\n' * 99), "is binary"),
        ("in.json", lambda: json.dumps([{"text": "Hi"}], indent=2), "not JSON Lines"),
        ("in.txt", lambda: "a " * 5_000_001, "10,000,000"),
        ("in.txt", lambda: "a " * 31_000_000, "10,000,000"),
        ("in.jsonl", lambda: lines({"text": "a " * 31_000_000}), "10,000,000"),
    ],
)
def test_unusable_input_is_refused_before_loading(annotate, name, content, message):
    save(name, content())
    save("out.jsonl", "earlier")
    outcome = annotate(name, "-o", "out.jsonl", "--model", "never_loaded")
    [problem] = outcome.err.splitlines()
    assert outcome.status == 1 and name in problem and message in problem
    assert Path("out.jsonl").read_text() == "earlier"
    Path(name).unlink()


@pytest.mark.parametrize(
    "args",
    [
        ["a.txt", "-o", "a.txt"],
        ["a.txt", "-o", "link.txt"],
        [".", "-o", "./a.txt"],
        ["a.txt", "-o", "."],
        ["--hints", "a.txt", "-o", "a.txt"],
    ],
)
def test_no_output_overwrites_an_input(annotate, args):
    Path("link.txt").hardlink_to("a.txt")
    outcome = annotate(*args)
    assert outcome.status == 1 and "would overwrite an input" in outcome.err
    assert Path("a.txt").read_text() == TEXT


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing.txt"], "missing.txt: no such file"),
        (["--model", "en_missing"], "spacy download en_missing"),
        (["--model", "blank:en"], "parser"),
        (["--weights", "missing"], "missing"),
        (["--hints", "missing.json"], "missing.json"),
        (["--hints", "a.txt"], "a.txt, line 1: Not JSON"),
        (["-f", "brat"], "need a folder"),
        (["--descriptions"], "--format resolved"),
        (["--with-resolved"], "--format jsonl"),
        (["-o", "a.txt/out.txt"], "Cannot write"),
        (["a.txt", "-o", "out/"], "would both be written"),
    ],
)
def test_a_wrong_set_up_gets_one_message(annotate, args, message):
    outcome = annotate("a.txt", *args)
    [problem] = outcome.err.splitlines()
    assert (outcome.status, outcome.out) == (1, "") and message in problem


def test_hints_for_the_run_and_for_a_record(annotate):
    text = "Okafor met Lindqvist. She smiled."
    save("hints.json", json.dumps({"pronouns": {"she": ["Okafor"], "he": ["Lindqvist"]}}))
    swapped = {"pronouns": {"he": ["Okafor"], "she": ["Lindqvist"]}}
    save("in.jsonl", lines({"text": text}, {"text": text, "bpm_hints": swapped}))
    records = annotate("in.jsonl", "--hints", "hints.json", "-f", "jsonl").records
    assert [chains_of(r) for r in records] == [[["Okafor", "She"]], [["Lindqvist", "She"]]]


def test_a_saved_pipeline_is_used_as_it_is(annotate):
    load_pipeline("en_core_web_sm", {"margin": 1000.0}).to_disk("strict")
    assert annotate("a.txt", "-m", "strict").out == "No chains.\n"
    assert annotate("a.txt", "-m", "strict", "--margin", "0").out == PRINTED
    assert "weights of its own" in annotate("a.txt", "-m", "strict", "--weights", "x").err
