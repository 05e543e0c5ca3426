"""`process` on documents with markup. The samples in documents/ are model-written."""

import base64
import email
import html
import pickle
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from spacy.tokens import DocBin

from spacy_bpm import BpmError, entities, process, resolve
from spacy_bpm.documents.layout import Layout
from spacy_bpm.documents.prose import read
from spacy_bpm.documents.prose_view import escape, prose_view
from spacy_bpm.documents.readers.mail import without_base64

FOLDER = Path(__file__).parent / "samples"
FORMATS = {".md": "markdown", ".txt": "transcript", ".eml": "email"}
PROSE = {
    "article.html": [
        *("Home", "Harbour news", "Helen Marsh opened the yard. She’s proud of her crew."),
        "Procter & Gamble said that it would pay. Run it.next() first.",
        *("Tom Berg lost his hat", "He found a cap", "Olga", "Ben said that he agrees"),
    ],
    "guide.md": [
        "Deploying Harbor",
        "Priya Nair wrote the installer in 2021, and she still maintains the code. Write to "
        "priya@example.org or see https://example.org/she/it for more.",
        "deploy() is slow. It reads every file.",
        "Tom Berg reviews each change, because he owns the release.",
        *("Call for it in items once", "Ask AT&T whether it has shipped"),
        *("Tell Maria that she may start", "Who", "Task", "Olga"),
        *(r"Olga said that she tests a \| it", "Ben", "Ben lost his badge", "More"),
        *("Nina left because she was tired.", "Lucy agrees, and she says so."),
    ],
    "meeting.txt": [
        "I sent the draft to my manager and I am waiting.",
        "Can I call you at 10:30 about the plan? Remember: my train leaves early.",
        "Yes, I will call you.",
    ],
    "interview.txt": [
        *("I moved to Bergen in May.", "My sister stayed."),
        *("Did you like the town?", "I loved the harbour."),
    ],
    "talk.vtt": ["I called Maria because she had my keys.", "I saw you there.", "I was not there."],
    "scene.srt": [
        *("Maria sold the old boat.", "Why did she sell?", "Look: she needed money."),
        *("I warned Maria.", "I know."),
    ],
    "reply.eml": [
        "I’ve approved the order for the café, and I sent you the receipt yesterday.",
        *("I sent you the order on Monday.", "I need chairs."),
    ],
    "forward.eml": ["I owe you an answer.", "I sent you the bill."],
    "styled.eml": ["I sent you the plan.", "I need a plan.", "I will call tomorrow."],
}


def sample(name):
    suffix = Path(name).suffix
    return (FOLDER / name).read_text("utf-8"), FORMATS.get(suffix, suffix[1:])


def rewritten(doc):
    return resolve(doc, speakers=True, min_confidence=0).text


def resolved(nlp, text, format):
    return rewritten(process(nlp, text, format=format))


@pytest.mark.parametrize("name", PROSE)
def test_only_the_prose_is_read_however_the_file_was_saved(nlp, name):
    text, format = sample(name)
    doc = process(nlp, text, format=format)
    prose = prose_view(doc).doc
    assert (doc.text, prose.text.split("\n\n")) == (text, PROSE[name])
    assert all(token.is_sent_start for token in prose[1:] if token.nbor(-1).is_space)

    def windows(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert resolved(nlp, windows(text), format) == windows(rewritten(doc))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("meeting.txt", ["[00:00:19] Ana Silva: Yes, Ana Silva will call Raj Patel."]),
        ("interview.txt", ["Ana Silva's sister stayed.", "Did Ana Silva like the town?"]),
        ("talk.vtt", ["<v Lena>Lena saw Tom &amp; Co there. [laughs]", "I was not there."]),
        ("scene.srt", ["TOM: TOM warned Maria.", "I know."]),
        ("reply.eml", ["> Zo=C3=AB Reyes sent Dana Cole the", ">> I need chairs."]),
        ("reply.eml", ["Dana Cole, sent from my phone", "I am an attachment."]),
        ("forward.eml", ["Dana Cole owes you an answer.", "Tom Berg sent Dana Cole the bill."]),
        ("styled.eml", ["<blockquote><p>Omar Reyes needs a plan.</p></blockquote>"]),
        ("styled.eml", ["<div>Dana Cole will call tomorrow.</div>"]),
        ("guide.md", ["`deploy()` is slow. It reads every file."]),
        ("guide.md", ["2. Tell Maria that [she] may start"]),
        (
            "article.html",
            ["<ul><li>Tom Berg lost Tom Berg’s hat<li><b>H</b>e found a cap</ul>"],
        ),
    ],
)
def test_who_speaks_and_what_stays(nlp, name, lines):
    assert set(lines) <= set(resolved(nlp, *sample(name)).splitlines())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("notes.md", "for it in items:"),
        ("notes.md", "[Maria](https://example.org/it#she) if Maria agrees"),
        ("page.html", "<b>Peter</b> because Anna needed Peter's car &amp; trailer.</p>"),
        ("chat.txt", "Ana: Ana found Raj's keys.\nRaj: Thanks, Raj owes Ana lunch."),
        ("chat.txt", "When you heat water, you get steam.\nRaj: So Raj,"),
        ("call.vtt", "05.000\nAna Silva: to Ana Silva's manager."),
        ("call.vtt", "<v Raj Patel>Raj Patel will read"),
        ("film.srt", "map.</i>"),
        ("mail.eml", "Budget\n\nDana Cole approved the invoice. Can Omar Reyes pay"),
    ],
)
def test_the_shared_cases(nlp, cases_dir, name, expected):
    path = cases_dir / "files" / name
    assert expected in resolved(nlp, path.read_text(), FORMATS.get(path.suffix, path.suffix[1:]))


@pytest.mark.parametrize(
    "line",
    [
        "Ana Silva: {}",
        "[10:02] Ana Silva: {}",
        "00:01:02 Ana Silva: {}",
        "Ana Silva (10:02): {}",
        "Ana Silva [00:01:02.5]: {}",
        "Ana Silva: [10:02] {}",
        "Ana Silva (host): {}",
        "**Ana Silva:** {}",
        "25/12/2024, 9:02 PM - Ana Silva: {}",
        "[25.12.24, 09:02:11] Ana Silva: {}",
        "2024-12-25 09:02 <Ana Silva> {}",
        "[Ana Silva] 10:02:11\n{}",
        "00:01:02\nAna Silva:\n{}",
    ],
)
def test_the_labels_of_transcripts(line):
    text = line.format("I left at 10:30.")
    layout = Layout(text, read(text, "transcript"), [])
    assert (layout.text, layout.turns) == ("I left at 10:30.", [(0, 16, "Ana Silva")])


def test_a_header_or_a_colon_in_a_turn_is_no_speaker():
    text = "Date: 3 May\n\nAna: Hi.\nRaj: Hi.\nNote: my train is late.\nAna: Oh.\nTom: Hello.\n"
    layout = Layout(text, read(text, "transcript"), [])
    assert [name for _, _, name in layout.turns] == ["Ana", "Raj", "Ana", "Tom"]


def test_a_name_is_escaped_and_sheds_its_markup_after_any_round_trip(nlp):
    text = "<p><b>Anna</b> O&#39;Neil met Tom. Then she left.</p>"
    doc = process(nlp, text, format="html")
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    for copy in (doc, stored, doc.copy(), pickle.loads(pickle.dumps(doc))):
        assert rewritten(copy) == text.replace("she", "Anna O'Neil")
    assert entities(doc)[0]["name"] == "Anna O'Neil"


@given(st.text("ab1 &<>*_`[]()\\#-+.|~;!é=", min_size=1).map(str.strip).filter(bool))
def test_any_name_reads_back_as_it_was(name):
    markdown = MarkdownIt().enable("strikethrough").render(escape(name, ["markdown"]))
    assert html.unescape(markdown) == f"<p>{name}</p>\n" and markdown.count("<") == 2
    assert html.unescape(escape(name, ["ascii-html"])) == name
    encoded = escape(name, ["quoted-printable:utf-8"])
    message = email.message_from_string(f"Content-Transfer-Encoding: quoted-printable\n\n{encoded}")
    assert message.get_payload(decode=True).decode() == name


def test_a_name_that_the_format_cannot_hold_is_not_put_in(nlp):
    text = "From: =?utf-8?q?Zo=C3=AB?= <z@example.org>\nContent-Type: text/plain; charset=us-ascii"
    assert resolved(nlp, f"{text}\n\nI have left.", "email").endswith("\nI have left.")


def test_code_is_no_mention(nlp):
    text = "`Anna` met Tom at www.example.org. `Anna` likes www.example.org."
    doc = process(nlp, text, format="markdown")
    assert [row["name"] for row in entities(doc)] == ["Tom"] and doc._.bpm_chains == []


def test_given_speakers_count_the_users_characters(nlp):
    text = "<p>I found <b>your</b> keys.</p><p>I owe you lunch.</p>"
    doc = process(nlp, text, format="html", speakers=[(0, 32, "Ana"), (32, len(text), "Raj")])
    assert rewritten(doc) == "<p>Ana found <b>Raj's</b> keys.</p><p>Raj owes Ana lunch.</p>"


@pytest.mark.parametrize(
    "before",
    [
        "Content-Disposition: attachment\n\nI left.",
        "Content-Type: message/rfc822\n\nFrom: Raj <r@example.org>\n\nI left.",
        "Content-Type: text/csv\n\nI left.",
    ],
)
def test_a_mails_own_text_is_found_among_parts_that_say_the_same(nlp, before):
    text = "From: Ana <a@example.org>\nContent-Type: multipart/mixed; boundary=b\n\n"
    text += f"--b\n{before}\n--b\nContent-Type: text/plain\n\n{{}} left.\n--b--\n"
    assert resolved(nlp, text.format("I"), "email") == text.format("Ana")


def test_a_body_in_base64_is_read_once_it_is_recoded(nlp):
    body = base64.encodebytes("I paid €5.\r\n".encode()).decode()
    text = f"From: Dana <d@example.org>\nContent-Transfer-Encoding: base64\n\n{body}"
    with pytest.raises(BpmError, match="base64"):
        process(nlp, text, format="email")
    message = email.message_from_string(resolved(nlp, without_base64(text), "email"))
    assert message.get_payload(decode=True).decode() == "Dana paid €5.\n"


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [
        ("<div>" * 100_000, "html", "500 deep"),
        (">" * 100_000, "markdown", "50 deep"),
        ("Content-Type: message/rfc822\n\n" * 10_000, "email", "100 parts"),
        ("Content-Type: text/plain " + "(" * 100_000, "email", "header is damaged"),
        ("Anna left.", "srt", "no line of times"),
        ("Anna left.", "pdf", "Give one of: text, .*markdown"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_read_is_refused(nlp, text, format, message):
    with pytest.raises(BpmError, match=message):
        process(nlp, text, format=format)


def mutated(text, generator):
    for _ in range(generator.randint(1, 6)):
        at, other = (generator.randrange(len(text) + 1) for _ in range(2))
        mark = generator.choice([*"<>&=[]`*|\\\n\r\0\x1b :é", "\n\n", text[other : other + 20], ""])
        text = text[:at] + mark + text[at + generator.choice([0, 0, 1, 9, 60]) :]
    return text


def check_mutations(nlp, name, count):
    original, format = sample(name)
    generator = random.Random(name)
    for text in (mutated(original, generator) for _ in range(count)):
        try:
            doc = process(nlp, text, format=format)
        except BpmError:
            continue
        assert doc.text == text
        for edit in resolve(doc, speakers=True, min_confidence=0).edits:
            assert not re.search("[<>`]", edit.old), text


@pytest.mark.filterwarnings("ignore:The text does not look")
@pytest.mark.parametrize("name", PROSE)
def test_a_damaged_document_comes_back_whole_or_is_refused(nlp, name):
    check_mutations(nlp, name, 8)
