"""`spacy-bpm annotate` on documents with markup, tables and dialogues."""

import base64
import csv
import email
import json
import quopri
import random
from pathlib import Path

import pytest
from annotating import TEXT, TURNS, chains_of, lines, save

from spacy_bpm import resolve
from spacy_bpm.formats.reading import guess_format

DOCUMENTS = sorted((Path(__file__).parent.parent / "documents" / "samples").iterdir())
SANG = "Maria sang. She bowed."
BOWED = "Maria sang. Maria bowed."


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_a_documents_format_is_known_with_and_without_its_suffix(annotate, path):
    options = ["-f", "resolved", "--speakers", "--min-confidence", "0"]
    by_suffix = annotate(str(path), *options)
    given = {".md": "markdown", ".txt": "transcript", ".eml": "email"}
    format = given.get(path.suffix, path.suffix[1:])
    assert annotate("--input-format", format, *options, stdin=path.read_bytes()) == by_suffix
    assert annotate(*options, stdin=path.read_bytes()) == by_suffix
    assert annotate(str(path), "--input-format", "text", *options) != by_suffix


@pytest.mark.parametrize(
    "text",
    [
        "Title: The yard\nAuthor: Helen Marsh\n\nMaria sang.\nShe bowed.\n",
        "Note: Maria sang. She bowed.",
        "He said: go.\nShe said: no.\n",
        "Maria read the text, and she bowed.\n",
    ],
)
def test_prose_with_colons_and_commas_is_plain_text(text):
    assert guess_format(text) == "text"


def test_resolved_documents_keep_their_suffix(annotate):
    save("in/a.md", SANG)
    save("in/a.html", f"<p>{SANG}</p>")
    assert annotate("in", "-o", "out/", "-f", "resolved").status == 0
    assert annotate("in", "-o", "out/").status == annotate("in/a.md", "-o", "b.md").status == 0
    assert {p.name for p in Path("out").iterdir()} == {"a.md", "a.html", "a.md.txt", "a.html.txt"}
    assert Path("out/a.md").read_text() == Path("b.md").read_text() == f"{BOWED}\n"


def test_a_page_stays_in_the_encoding_that_it_names(annotate):
    page = f'<meta charset="windows-1252"><p>{SANG} The café was full that night.</p>\n'
    save("a.html", page.encode("cp1252"))
    annotate("a.html", "-f", "resolved", "-o", "b.html")
    assert Path("b.html").read_text("cp1252") == page.replace(SANG, BOWED)


def test_a_mail_in_base64(annotate):
    mail = b"From: <a@example.org>\nContent-Transfer-Encoding: %s\n\n%s\n"
    save("a.eml", mail % (b"base64", base64.b64encode(SANG.encode())))
    expected = mail % (b"quoted-printable", BOWED.encode())
    assert annotate("a.eml", "-f", "resolved").out == expected.decode()


@pytest.mark.parametrize(
    "table",
    [
        "id,text,note\n1,{},\n",
        '\ufeff"id";"Text";"note"\r\n1;"{}";""\r\n',
        "Tickets, May\n\nid\ttext\tnote\n\t\t\n1\t{}\t\n\n",
        "sep=|\nid|text|note\n1|{}\n",
        'id, text, note,,\r1, "{}",,,\r',
    ],
)
def test_a_table_is_read_and_rewritten_as_it_was_saved(annotate, table):
    save("in.csv", table.format(SANG))
    [record] = annotate("in.csv", "-f", "jsonl").records
    assert chains_of(record) == [["Maria", "She"]]
    assert [record[key] for key in ("id", "text", "note")] == ["1", SANG, ""]
    assert annotate("in.csv", "-f", "resolved").out == table.format(BOWED).lstrip("\ufeff")


def test_each_row_is_a_document_and_a_bad_one_spoils_no_other(annotate):
    save("in.csv", f'text,body\na,"Maria\nsang."\nb,She bowed.\nc,One, two\nd,{SANG}\n')
    outcome = annotate("in.csv", "--text-column", "body", "-f", "jsonl", "--with-resolved")
    rows = [(record["text_1"], record["resolved"]) for record in outcome.records]
    assert rows == [("a", "Maria\nsang."), ("b", "She bowed."), ("d", BOWED)]
    assert outcome.status == 3 and "in.csv, line 5: The row has 3 cells" in outcome.err


@pytest.mark.parametrize("table", ['text\n"Hi," said Maria, and left.\n', "text\nHi, Maria.\n"])
def test_a_lone_column_keeps_its_commas_and_quotes(annotate, table):
    save("in.csv", table)
    assert annotate("in.csv", "-f", "jsonl").records[0]["text"] == table.split("\n")[1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id;subject;body\n1;text;Hi\n", '--text-column. The columns are: "id", "subject", "body"'),
        ("Text,text\nHi,Bye\n", "columns 1 and 2 are both called"),
        ('id,text\n1,"Hi\n2,Bye\n', "line 2: The quotes do not pair up"),
    ],
)
def test_an_ambiguous_table_is_refused(annotate, table, message):
    save("in.csv", table)
    outcome = annotate("in.csv")
    assert outcome.status == 1 and message in outcome.err


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (
            [{**TURNS[0], "start": 0, "end": 3}, {**TURNS[1], "start": 3, "end": 5.5}],
            "Ana found Raj's keys. Raj owes Ana lunch.",
        ),
        ([TURNS[0], {"text": " I owe\nyou lunch."}], "Ana found your keys. I owe Ana lunch."),
        (
            [{"speaker": "Ana", "start": 0.0, "end": 18.0}, {**TURNS[1], "speaker": "Raj\n\x1b"}],
            "Ana found Raj \ufffd's keys. Raj \ufffd owes Ana lunch.",
        ),
    ],
)
def test_turns_as_other_programs_write_them(annotate, turns, expected):
    record = lines({"text": "I found your keys. I owe you lunch.", "turns": turns})
    assert annotate("-f", "resolved", "--speakers", stdin=record.encode()).out == f"{expected}\n"


def test_entities_are_a_table_without_formulas(annotate):
    annotate("-o", "out.csv", stdin=lines({"id": "=1+1", "text": SANG}).encode())
    [row] = csv.DictReader(Path("out.csv").read_text().splitlines())
    mentions = json.loads(row.pop("mentions"))
    assert list(row.values()) == ["'=1+1", "Maria", "PERSON", "Maria", "2"]
    assert mentions[1] == {"text": "She", "start": 12, "end": 15}


def test_entities_across_documents_are_one_table(annotate):
    texts = {"a": "IBM hired Ana Roy.", "b": "Investors like Big Blue and Ana Roy."}
    save("in.jsonl", lines(*({"id": name, "text": text} for name, text in texts.items())))
    save("hints.json", json.dumps({"aliases": [["IBM", "Big Blue"]]}))
    outcome = annotate("in.jsonl", "-f", "entities", "--across", "--hints", "hints.json")
    rows = list(csv.DictReader(outcome.out.splitlines()))
    assert [(row["key"], row["count"]) for row in rows] == [("big-blue", "2"), ("ana-roy", "2")]
    last = json.loads(rows[1]["mentions"])[-1]
    assert last == {"text": "Ana Roy", "start": 28, "end": 35, "doc": 1, "id": "b"}
    for wrong in (["-f", "jsonl"], ["-f", "entities", "-o", "out/"]):
        assert "--across makes one table" in annotate("in.jsonl", "--across", *wrong).err


def test_the_options_of_resolved_text(annotate, nlp):
    options = ["--style", "bracket", "--pronouns", "he,they", "--min-confidence", "0"]
    [record] = annotate("a.txt", "-f", "jsonl", "--with-resolved", *options).records
    assert record["resolved"] == TEXT.replace("his", "his [Peter]").replace("He", "He [Peter]")
    assert [edit["old"] for edit in record["edits"]] == ["his", "He"]
    expected = resolve(nlp(TEXT), min_confidence=0, pronouns=["he"]).edits
    assert [e["confidence"] for e in record["edits"]] == pytest.approx(
        [edit.confidence for edit in expected], abs=1e-4
    )
    [problem] = annotate("a.txt", "-f", "resolved", "--pronouns", "cat").err.splitlines()
    assert "cat" in problem and "a.txt" not in problem


def test_another_language_gets_a_warning(annotate):
    text = "Ana llegó ayer. Yo no he comido nada.\n"
    outcome = annotate("-f", "resolved", stdin=text.encode())
    assert outcome[:2] == (0, text) and "standard input: The text does not look" in outcome.err


def test_messages_hold_no_control_characters(annotate):
    save("\x1b[2J.jsonl", "{broken")
    assert annotate("\x1b[2J.jsonl").err.startswith("spacy-bpm: \ufffd[2J.jsonl, line 1")
    assert annotate("\x1b[2J.txt").err.startswith("spacy-bpm: \ufffd[2J.txt: no such file")


def test_the_output_is_checked_before_the_pipeline_loads(annotate):
    assert "Cannot write a.txt/b" in annotate("a.txt", "-o", "a.txt/b", "-m", "never_loaded").err


@pytest.mark.parametrize("format", ["resolved", "entities", "conll"])
def test_damaged_files_give_messages_and_no_faults(annotate, format):
    generator = random.Random(format)
    samples = {path.name: path.read_bytes() for path in DOCUMENTS} | {
        "in.csv": f'Title\nid;text\n1;"{SANG}"\n2;{TEXT}\n'.encode(),
        "in.jsonl": lines({"text": TEXT, "id": 1}, {"turns": TURNS}).encode(),
    }
    for number in range(3):
        for name, data in samples.items():
            for _ in range(number + 1):
                at = generator.randrange(len(data) + 1)
                mark = generator.choice([b"", bytes([generator.randrange(256)]), data[-at:][:9]])
                data = data[:at] + mark + data[at + generator.choice([0, 1, 30]) :]
            save(f"in/{number}{name}", data)
    outcome = annotate("in", "-f", format, "-o", "out")
    assert outcome.status in (0, 3) and Path("out").read_bytes()
    assert "Error:" not in outcome.err  # How a worker reports what is no BpmError.


def test_a_resolved_mail_keeps_to_the_line_length_of_quoted_printable(annotate):
    header = (
        b"From: =?utf-8?q?Zo=C3=AB?= <z@example.org>\nContent-Transfer-Encoding: quoted-printable"
    )
    Path("a.eml").write_bytes(header + b"\n\n" + quopri.encodestring(b"I left. " * 30 + b"\n"))
    assert annotate("a.eml", "-o", "b.eml", "--speakers").status == 0
    message = email.message_from_bytes(Path("b.eml").read_bytes())
    assert max(map(len, message.get_payload().splitlines())) <= 76
    assert message.get_payload(decode=True).decode() == "Zoë left. " * 30 + "\n"


def test_a_text_that_is_null_is_named_as_the_fault(annotate):
    assert '"text" must be a string, not missing or null' in annotate(stdin=b'{"text": null}\n').err


def test_a_long_cell_leaves_the_limit_of_csv_as_it_was(annotate):
    limit = csv.field_size_limit()
    save("a.csv", f"id,text,note\n1,{SANG},{'a' * (limit + 1)}\n")
    assert BOWED in annotate("a.csv", "-f", "resolved").out
    assert csv.field_size_limit() == limit


def test_the_rows_that_an_open_quote_swallows_are_named(annotate):
    save("a.csv", f'id,text\n1,{SANG}\n2,"Oh\n3,Hello.\n4,Bye.\n')
    assert "The lines up to 5 are left out" in annotate("a.csv").err
