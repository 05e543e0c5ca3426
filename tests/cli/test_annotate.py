"""`spacy-bpm annotate`, run in this process. test_annotate_process.py has the rest."""

import gzip
import io
import json
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from annotating import CHAINS, PRINTED, TEXT, TURNS, chains_of, lines, save
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_bpm.cli.common import load_pipeline
from spacy_bpm.documents.sources import Source
from spacy_bpm.formats import Report, read_documents
from spacy_bpm.formats.reading import read_records
from spacy_bpm.formats.records import ReadingOptions

DIALOGUE = "I found your keys.\n\nI owe you lunch."
BY_OFFSET = [{"start": 0, "end": 18, "speaker": "Ana"}, {"start": 20, "end": 36, "speaker": "Raj"}]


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


class Trickle(io.RawIOBase):
    """A pipe that gives a few bytes at a time."""

    def __init__(self, data, size):
        self.data, self.size = io.BytesIO(data), size

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[: self.size])


def records_from(stream):
    with patch("sys.stdin", io.TextIOWrapper(stream)):
        yield from read_records(Source(None, Path("stdin")), ReadingOptions(), Report())


@given(
    st.lists(st.text("aé😀\u2028 ", min_size=1), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(1, 9),
)
def test_records_do_not_depend_on_how_the_bytes_arrive(texts, ending, encoding, size):
    data = lines(*({"text": text} for text in texts)).replace("\n", ending).encode(encoding)
    records = filter(None, records_from(io.BufferedReader(Trickle(data, size))))
    assert [(r.line, r.passage.text) for r in records] == list(enumerate(texts, 1))


@pytest.mark.skipif(os.name != "posix", reason="selects on a pipe")
def test_a_pipes_record_is_followed_by_a_pause_and_not_by_a_wait():
    reading, writing = os.pipe()
    with open(reading, "rb") as output, open(writing, "wb", buffering=0) as pipe:
        pipe.write(lines({"text": "Hi"}).encode())
        records = records_from(output)
        assert next(filter(None, records)).passage.text == "Hi"
        assert next(records) is None
        pipe.close()
        assert list(filter(None, records)) == []


@pytest.mark.parametrize(
    "record",
    [
        {"turns": TURNS},
        {"text": DIALOGUE, "turns": [{**turn, "start": 1.5, "end": 2} for turn in TURNS]},
        {"text": DIALOGUE, "turns": [{"speaker": "Ana", "text": "I found\nyour keys."}, TURNS[1]]},
        {"text": DIALOGUE, "speakers": BY_OFFSET},
        {"text": DIALOGUE, "speakers": BY_OFFSET[::-1], "turns": 2},
        {"text": DIALOGUE, "speakers": [[0, 18.0, "Ana"], [20, 36, "Raj"]]},
    ],
)
def test_annotate_and_convert_take_the_same_turns(annotate, command, record):
    save("in.jsonl", lines(record | {"chains": []}))
    resolved = annotate("in.jsonl", "-f", "resolved", "--speakers").out
    assert resolved == "Ana found Raj's keys.\n\nRaj owes Ana lunch.\n"
    command("convert")("in.jsonl -o out.jsonl")
    [converted] = read_documents("out.jsonl")
    assert (converted.text, [turn._asdict() for turn in converted.turns]) == (DIALOGUE, BY_OFFSET)


@pytest.mark.parametrize("speakers", [2, ["Ana", "Raj"], [{"name": "Ana"}], [["a", "b", "c"]]])
def test_speakers_that_are_no_turns_are_a_field_of_the_users(annotate, speakers):
    record = lines({"text": TEXT, "speakers": speakers})
    [written] = annotate("-f", "jsonl", stdin=record.encode()).records
    assert (written["speakers"], chains_of(written)) == (speakers, CHAINS)


@pytest.mark.parametrize("name", ["in.json", "in.jsonl", "in.txt"])
@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_records_is_read_as_their_lines_are(annotate, name, indent):
    save(name, json.dumps([{"text": TEXT}, {"text": "Hi"}], indent=indent))
    assert list(map(chains_of, annotate(name, "-f", "jsonl").records)) == [CHAINS, []]


def test_speaker_turns(annotate):
    first = annotate("-f", "jsonl", stdin=lines({"turns": TURNS}).encode())
    [record] = first.records
    assert record["text"] == "I found your keys.\n\nI owe you lunch."
    assert record["turns"] == TURNS
    assert chains_of(record) == [["I", "you"], ["your", "I"]]
    assert [chain["speaker"] for chain in record["chains"]] == ["Ana", "Raj"]
    assert annotate("-f", "jsonl", stdin=first.out.encode()) == first

    by_offset = lines({"text": record["text"], "turns": BY_OFFSET}).encode()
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
    for name in ("in/b.txt", "in/a/z.MD", "in/.hidden.txt", "in/photo.png", "in/hints.json"):
        save(name, TEXT)
    save("in/empty.jsonl", "")
    outcome = annotate("in", "-f", "jsonl")
    assert [Path(r["file"]).as_posix() for r in outcome.records] == ["in/a/z.MD", "in/b.txt"]
    assert (
        outcome.status == 0 and "Ignored 2 other files in in: hints.json, photo.png" in outcome.err
    )
    assert annotate("in", "-o", "out/").status == 0
    written = {path.as_posix(): path.read_text() for path in Path("out").rglob("*.txt")}
    assert written == {"out/a/z.txt": PRINTED, "out/b.txt": PRINTED, "out/empty.txt": ""}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "cut', "not valid JSON at column 10"),
        (b"nonsense", "not valid JSON"),
        (b'["text"]', "not a JSON object"),
        (b'{"body": "Hi"}', 'Fields: "body"'),
        (b'{"text": 5}', "must be a string"),
        (b'{"text": "\\ud83d"}', "surrogate"),
        (b'{"turns": [{"text": "Hi"}]}', "Turn 1 needs a speaker"),
        (b'{"text": "Hi", "turns": [{"speaker": "Ana", "text": "Bye"}]}', "Keep one"),
        (b'{"text": "She left.", "bpm_hints": {"pronouns": 1}}', "pronouns"),
        (b'{"text": "a\x00\x01"}', "binary or damaged"),
        (b'{"a":' * 200_000, "too deeply nested"),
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
        ("in.json", lambda: json.dumps([{"text": "Hi"}], indent=2)[:-5], "not valid JSON"),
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
    ("stream", "mode", "arguments"), [("stdin", "r", "-o a.txt"), ("stdout", "a", "a.txt")]
)
def test_redirections_do_not_overwrite_the_input(annotate, command, stream, mode, arguments):
    with open("a.txt", mode) as file, patch(f"sys.{stream}", file):
        assert "would overwrite an input" in command("annotate")(arguments)[2]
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
