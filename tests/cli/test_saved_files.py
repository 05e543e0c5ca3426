"""`annotate` reads files as the programs that saved them do."""

import base64
import binascii
import email
import email.policy
import io
import re
import zipfile
from pathlib import Path

import pytest
from annotating import save
from test_docs import ROOT, run_shell

SAID, NAMED = "Anna said she left.", "Anna said Anna left."
FROM = b"From: Dana <d@example.org>\n"
UNCHANGED = {}
# For each file, the options and all that changes in it.
SAVED = {
    "whatsapp.txt --speakers": {
        "I found": "Ana Silva found",
        "I owe": "Raj owes",
        "I know": "Ana Silva knows",
    },
    "zoom.vtt --speakers": {"I found": "Ana Silva found"},
    "slack.txt --speakers": {
        "I found your": "Ana Silva found Raj Patel's",
        "I owe you": "Raj Patel owes Ana Silva",
    },
    "acme.eml --speakers": {"I agree": "Acme agrees"},
    "youtube.vtt": {
        " she": " Anna",
        " his": " Peter's",
        " he\n": " Peter\n",
        " he<": " Peter<",
        " it<": " Peter's car<",
        " her<": " Anna<",
    },
    "page.mdx": {"she needed his": "Anna needed Peter's"},
    "report.Rmd": {"she needed his": "Anna needed Peter's"},
    "jekyll.md": UNCHANGED,
    "formula.md": UNCHANGED,
    "details.md": {"he agreed": "Tom agreed"},
    "heading.md": UNCHANGED,
    "html-block.md": {">It": ">The snake_case option"},
    "admonition.md": {"she": "Anna"},
    "script.md": {"She": "Anna"},
    "struck.html": {"she left": "Anna left", "he stayed": "Kenji stayed"},
    "mcdonald.html": {"he left": "McDonald left"},
    "word-tags.html": {"he left": "Mr. John Smith left"},
    "unclosed.html": {"she": "Anna"},
    "anchors.html": {"she left": "Anna left"},
    "two-parts.eml": {"he liked": "Tom liked", "she agreed": "Anna agreed"},
    "latin2.html": {"he left": "\xa3ukasz Wa\xb3\xeasa left"},
    "shift-jis.html": {"she": "Anna"},
    "latin1-mail.eml --speakers": {"I agree": "Zoë Cole agrees"},
    "latin1.xhtml": {"she": "Zoë"},
    "space-after-quote.csv": {"she left": "Anna left", "he won": "Tom won"},
    "header-only.csv": UNCHANGED,
    "old-plain.txt": {
        "she needed his": "Anna needed Peter's",
        "He lent it to her": "Peter lent Peter's car to Anna",
    },
}


@pytest.fixture
def resolved(annotate):
    """Makes a function from a file's name and bytes to those of its resolved text."""

    def run(name, data, *options):
        save(name, data)
        outcome = annotate(name, "-f", "resolved", "-o", "out", "--min-confidence", "0", *options)
        assert outcome.status == 0, outcome.err
        return Path("out").read_bytes()

    return run


@pytest.mark.parametrize("case", SAVED)
def test_the_shared_files_change_only_where_they_should(resolved, cases_dir, case):
    name, *options = case.split()
    data = (cases_dir / "saved" / name).read_bytes()
    expected = data.decode("latin-1").removesuffix("\n") + "\n"
    for old, new in SAVED[case].items():
        expected = expected.replace(old, new)
    assert resolved(name, data, *options).decode("latin-1") == expected


@pytest.mark.parametrize(
    ("case", "status", "words"),
    [
        ("speakers.jsonl -f resolved --speakers", 0, "Ana found the keys. Raj owes lunch."),
        ("letter.rtf", 1, "is an RTF file, which spacy-bpm does not read. Get its text with `pan"),
        ("plain.pdf", 1, "is a PDF file, which spacy-bpm does not read. Get its text with `mark"),
        ("latin2.html -f entities", 0, "Wałęsa"),
        ("stray-byte.txt", 1, "byte 141 (0x92) is not UTF-8"),
        ("bare-quote.tsv -f jsonl", 0, '{"id": "2", "text": "Anna said she left."'),
        ("pounds.txt -f resolved", 0, "Ana paid £5–£10 (€6–€12)."),
    ],
)
def test_what_is_printed_for_the_shared_files(annotate, cases_dir, case, status, words):
    name, *options = case.split()
    outcome = annotate(str(cases_dir / "saved" / name), *options)
    assert outcome.status == status and words in outcome.out + outcome.err


def word_file(text):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{kind}"/></Types>',
        )
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{space}"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p>'
            "</w:body></w:document>",
        )
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.docx", word_file(SAID), "a Word file"),
        ("download", word_file(SAID), "a Word file"),
        ("a.doc", rb"{\rtf1 Anna left.}", "an RTF file"),
        ("a.txt", b"%PDF-1.7\n", "a PDF file"),
        ("a.tex", rb"Anna said \emph{she} left.", "a LaTeX file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_we_do_not_read_is_refused_by_name(annotate, name, data, kind):
    save(name, data)
    outcome = annotate(name)
    assert outcome.status == 1 and f"{name} is {kind}, which" in outcome.err


def pdf_file(text):
    page = f"BT /F1 12 Tf 72 700 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
    ]
    data, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{data}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF\n".encode()


@pytest.mark.slow
def test_the_manuals_recipe_resolves_word_and_pdf(annotate):
    [recipe] = re.findall(r"```sh\n(markitdown[^`]*)```", (ROOT / "docs/documents.md").read_text())
    save("report.docx", word_file(SAID))
    save("paper.pdf", pdf_file("Tom said he agreed."))
    printed = run_shell(recipe)
    assert NAMED in printed and "Tom said Tom agreed." in printed


def test_a_txt_is_markdown_only_when_asked(resolved):
    text = f"See [this](https://example.org).\n\n    {SAID}\n".encode()
    assert NAMED.encode() in resolved("a.txt", text)
    assert resolved("a.txt", text, "--input-format", "markdown") == text


@pytest.mark.parametrize(
    ("declaration", "codec", "name"),
    [
        ("<!-- <meta charset=koi8-r> --><meta charset=latin2>", "iso8859-2", "Łucja"),
        ('<meta http-equiv=content-type content="text/html; charset=latin1">', "cp1252", "Zoë"),
        ("<?xml version='1.0' encoding='macintosh'?>", "mac-roman", "Zoë"),
        ("<meta charset=iso-2022-jp><title>東京</title>", "iso2022-jp", "Anna"),
        ("<meta charset=latin1>", "utf-8-sig", "Zoë"),
        ("<meta charset=utf-16>", "utf-16", "Zoë"),
        ("", "utf-8-sig", "Zoë"),
        ("", "cp1252", "Zoë"),
    ],
)
def test_a_page_is_read_and_written_as_it_declares(resolved, annotate, declaration, codec, name):
    page = f"{declaration}<p>{name} Novak said {{}} left.</p>\n"
    expected = page.format(f"{name} Novak").encode(codec)
    assert resolved("a.html", page.format("she").encode(codec)) == expected
    assert f"{name} Novak" in annotate("a.html").out


def encoded(data, encoding):
    if encoding == "base64":
        return base64.encodebytes(data)
    return binascii.b2a_qp(data, istext=b"\0" not in data) if encoding != "8bit" else data


def part(text, charset, encoding):
    head = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n"
    return head.encode() + encoded(text.encode(charset), encoding)


def mixed(*parts):
    inner = b"".join(b"--b\n%s\n" % part for part in parts)
    return FROM + b"Content-Type: multipart/mixed; boundary=b\n\n" + inner + b"--b--\n"


def texts_of(mail):
    message = email.message_from_bytes(mail, policy=email.policy.default)
    return [p.get_content() for p in message.walk() if p.get_content_maintype() == "text"]


@pytest.mark.parametrize("encoding", ["8bit", "quoted-printable", "base64"])
@pytest.mark.parametrize("charset", ["iso-2022-jp", "shift_jis", "utf-16", "utf-16be", "gb18030"])
def test_a_mail_in_any_charset(resolved, annotate, charset, encoding):
    text = "Anna said that {} had been to the shop called 東京表示 twice.\n\n表 {} left early.\n"
    mail = mixed(part(text.format("she", "she"), charset, encoding))
    assert texts_of(resolved("a.eml", mail)) == [text.format("Anna", "Anna")]
    assert "東京表示" in annotate("a.eml", "-f", "conll").out


def test_each_text_of_a_mail_is_read_and_written_in_its_own_way(resolved):
    others = [
        b"Content-Type: image/png\nContent-Transfer-Encoding: binary\n\n\x89PNG\0\x81",
        b"Content-Type: message/rfc822\n\nFrom: Raj <r@example.org>\n\nI left.",
    ]
    mail = mixed(
        part("Zoë said she left.\n-- \nZoë", "iso-8859-1", "8bit"),
        *others,
        part("José said he stayed.", "utf-8", "base64"),
        part("Renée said she won.\n--\nI agree.", "utf-8", "8bit"),
    )
    result = resolved("a.eml", mail, "--speakers")
    assert all(other in result for other in others)
    assert texts_of(result) == [
        *("Zoë said Zoë left.\n-- \nZoë", "I left."),
        *("José said José stayed.", "Renée said Renée won.\n--\nDana agrees."),
    ]


@pytest.mark.parametrize("encoding", ["8bit", "quoted-printable", "base64"])
def test_the_html_twin_of_a_mail_changes_with_it(resolved, annotate, encoding):
    plain = "Zoë said that {0} left.\nIn the end {0} came back, and she sang."
    page = '<p title="she">Zoë said that <b>{0}</b> left.<br>'
    page += "In the end {0} came back, and s<i>he</i> sang."
    twin = part(page.format("she"), "utf-8", encoding).replace(b"plain", b"html")
    mail = mixed(part(plain.format("she"), "utf-8", "8bit"), twin).replace(b"mixed", b"alternative")
    assert texts_of(resolved("a.eml", mail)) == [
        plain.format("Zoë").replace("she", "Zoë"),
        page.format("Zo&#235;"),
    ]
    assert annotate("a.eml").out == "1. Zoë: Zoë | she | she | she\n"
    save("a.eml", mail.replace(twin, b"Content-Type: text/html\n\nSee our site for more."))
    assert "HTML version is left as it is" in annotate("a.eml").err


def test_the_limit_counts_prose_and_not_attachments(resolved, monkeypatch):
    monkeypatch.setattr("spacy_bpm.documents.long_text.MAX_LENGTH", 1_000)
    attachment = b"Content-Type: application/pdf\n\n" + base64.encodebytes(bytes(2_000))
    mail = mixed(b"\n" + SAID.encode(), attachment)
    assert resolved("a.eml", mail) == mail.replace(SAID.encode(), NAMED.encode())
    with pytest.raises(AssertionError, match="the limit is 1,000"):
        resolved("a.eml", mixed(b"\n" + SAID.encode() * 60))


@pytest.mark.parametrize(
    "table",
    [
        'text,id\n"{0}"  ,1\n"{0}" ,"2"\t\n',
        'id\ttext\n1\t"Hi.\n2\t{0}\n3\tIt is 6"\n',
        'id\ttext\n1\t"Hi.\n\t\t{0}\nBye."\n',
        "Tickets\n\nid;text\n\n",
    ],
)
def test_a_table_comes_back_whole(resolved, table):
    assert resolved("a.csv", table.format(SAID).encode()).decode() == table.format(NAMED)


def test_stray_quotes_join_no_rows_and_an_empty_table_has_no_record(annotate):
    save("a.tsv", 'text\tid\n"Hi.\t1\nOh.\t2\n6"\t3\n')
    outcome = annotate("a.tsv", "-f", "jsonl")
    assert [record["text"] for record in outcome.records] == ['"Hi.', "Oh.", '6"']
    assert "line 2: The quote is read as part of the text" in outcome.err
    save("a.csv", "id,text\n")
    assert annotate("a.csv", "-f", "jsonl")[:2] == (0, "")


def test_a_table_keeps_the_mark_that_tells_excel_its_encoding(resolved):
    table = "id,text\r\n1,Zoë Novak said {} left.\r\n2,Hi.\r\n"
    found = resolved("a.csv", table.format("she").encode("utf-8-sig"))
    assert found == table.format("Zoë Novak").encode("utf-8-sig")
