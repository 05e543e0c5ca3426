"""Labels, footnotes and sounds as real programs write them. No model is needed to read these."""

import html5lib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_bpm import process, resolve
from spacy_bpm.documents.layout import Layout
from spacy_bpm.documents.prose import read
from spacy_bpm.formats.reading import guess_format

PIECES_OF_PAGES = (
    *("<p>", "</p>", "<b>", "</b>", "<table>", "<td>", "</table>", "<li>", "<a x='>'>", "</x>"),
    *("<!--c>c-->", "</body>", "a", "b ", " < ", "> ", "&amp;", "\r\n"),
)
CUE = "00:00:01.000 --> 00:00:03.000\n{}\n"
MAIL = "From: Ana <a@example.org>\nTo: Raj <r@example.org>\n\nI agree.\n\n{}"


def prose(text, format):
    return Layout(text, read(text, format), []).text


def said(text, format):
    layout = Layout(text, read(text, format), [])
    return [(name, layout.text[start:end]) for start, end, name in layout.turns if start < end]


@pytest.mark.parametrize(
    "label",
    [
        "Raj Patel | Acme: ",
        "Raj Patel 🎉: ",
        "Patel, Raj: ",
        "[10:02]\xa0Raj\xa0Patel:\xa0",
        "Raj Patel, CEO: ",
        "Raj Patel to Everyone: ",
        "10:02:11 From Raj Patel to Ana(Direct Message): ",
        "10:02:11\t From  Raj Patel : ",
        "\nRaj Patel\n00:09\n",
        "\n00:09\nRaj Patel\n",
    ],
)
def test_a_label_gives_the_bare_name(label):
    text = f"Ana: I came.\n{label}I left.\nAna: Oh.\n"
    assert said(text, "transcript") == [
        ("Ana", "I came."),
        ("Raj Patel", "I left."),
        ("Ana", "Oh."),
    ]


@pytest.mark.parametrize(
    "label",
    [
        "Male voice",
        "+44 7700 900123",
        "[10:02] mum mobile",
        "María José de la Cruz Pérez",
        "Status",
    ],
)
def test_words_under_a_label_that_is_no_name_are_not_the_previous_speakers(label):
    turns = said(f"Ana: I came.\n{label}: I left.\nAna: Oh.\n", "transcript")
    assert [name for name, _ in turns] == ["Ana", "", "Ana"]


def test_a_lone_turn_in_small_letters_is_not_the_previous_speakers():
    turns = said("Ana: Hi.\nRaj: Hi.\nTom: ok, I left\nAna: Oh.\n", "transcript")
    assert [name for name, _ in turns] == ["Ana", "Raj", "", "Ana"]


def test_a_short_caption_between_times_is_no_speaker():
    text = "0:01\nOkay\n0:03\nI left\n0:05\nOkay\n0:07\nI came\n"
    assert (said(text, "transcript"), prose(text, "transcript")) == ([], "Okay I left Okay I came")


def test_names_above_times_make_a_transcript_and_the_fields_of_a_note_do_not():
    turns = "Ana Silva\n0:03\nI came.\n\nRaj Patel\n0:09\nI left.\n\n"
    assert guess_format(turns * 2) == "transcript"
    assert guess_format("9:00\nAna Silva\nShe opens.\n\n9:30\nRaj Patel\nHe talks.\n") == "text"
    assert guess_format("Summary: Ana rang.\nAction: Ring back.\nStatus: I wait.\n") == "text"
    assert guess_format("From: Ana\n\nSent: Monday\n\nTo: Raj\n\nI left.\n") == "text"


def test_a_label_in_capitals_takes_the_spelling_of_the_text():
    text = "IAN MCKAY: Hello.\nCEO: Thanks, Mr McKay.\n"
    assert [name for name, _ in said(text, "transcript")] == ["Ian McKay", "CEO"]


def test_a_voice_tag_and_a_sender_give_the_bare_name():
    assert said(CUE.format("<v Patel, Raj (Guest)>I left."), "vtt") == [("Raj Patel", "I left.")]
    text = 'From: "Raj Patel via Helpdesk" <help@example.org>\n\nI left.'
    assert said(text, "email") == [("Raj Patel", "I left.")]


@pytest.mark.parametrize("time", ["10:02 am,", "10:02:11 AM EDT,", "10:02 (CEST),", "10:02 p.m."])
def test_no_part_of_a_time_joins_the_quoted_authors_name(time):
    text = MAIL.format(f"On 3 May 2024, at {time} Mei Wong wrote:\n> I left.")
    assert said(text, "email")[1] == ("Mei Wong", "I left.")


@pytest.mark.parametrize(
    "line",
    [
        "Tom wrote:",
        "----- Forwarded message -----",
        "Begin forwarded message:",
        "Am 3. Mai 2024 schrieb Tom Beck:",
        "Le 3 mai 2024, Tom Beck a écrit :",
    ],
)
def test_an_unmarked_quotation_is_not_the_senders(line):
    assert said(MAIL.format(f"{line}\nI left."), "email")[1] == ("", "I left.")


def test_forwarded_headers_may_be_in_another_language():
    text = MAIL.format("Von: Tom Beck\nGesendet: Montag\n\nI left.")
    assert said(text, "email")[1] == ("Tom Beck", "I left.")


@pytest.mark.parametrize("line", ["RAJ (V.O.): (laughs) {}", "RAJ [on phone]: {} (Applause)"])
@pytest.mark.parametrize("format", ["transcript", "srt"])
def test_sounds_are_no_prose(line, format):
    line = line.format("I (SIGHS) left (with Ana).")
    text = line if format == "transcript" else CUE.format(line)
    assert said(text, format) == [("RAJ", "I left (with Ana).")]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("By Helen Marsh[^1] on the 1st\n\n[^1]: ![](a.png)", "markdown"),
        ("By Helen Marsh<sup>1</sup> on the 1<sup>st</sup>", "markdown"),
        ("By [[people/marsh|Helen Marsh]] on the 1st", "markdown"),
        ("By Helen Marsh<sup><a>[note a]</a></sup> on the 1<sup>st</sup>", "html"),
        ("<span>By</span><a>Helen Marsh</a> on the 1st", "html"),
    ],
)
def test_nothing_sticks_to_a_name(text, format):
    assert prose(text, format) == "By Helen Marsh on the 1st"


def test_a_wikis_link_keeps_its_target(nlp):
    doc = process(nlp, "[[Tom Baker]] said that he wrote [[His Page]].", format="markdown")
    expected = "[[Tom Baker]] said that Tom Baker wrote [[His Page]]."
    assert resolve(doc, min_confidence=0).text == expected


@pytest.mark.parametrize("format", ["transcript", "vtt"])
@pytest.mark.parametrize(
    "label",
    [
        *("raj patel: ", "raj patel:", "Patel, raj (he/him): ", "拉杰：", "🎉 raj!: ", "[Raj] "),
        *("<@raj> ", "raj> ", "Raj Patel - ", ">> ", "raj patel 10:03 AM\n"),
        *("Q. ", "12  A.  "),
        "3/5/24, 10:03 AM - 🌸: ",
        "3/5/24, 10:03 - you added raj\n",
    ],
)
def test_whatever_may_be_a_label_ends_the_turn(label, format):
    lines = ["Ana: I came and", f"{label}I left.", "Ana: Oh."]
    text = "\n".join(lines if format == "transcript" else map(CUE.format, lines))
    assert [words for name, words in said(text, format) if name] == ["I came and", "Oh."]


@pytest.mark.parametrize("name", ["RAJ", "Raj Patel", "\nRaj", "raj\n10:03"])
def test_a_name_on_its_own_line_ends_the_turn_with_a_warning(nlp, name):
    text = f"Ana: I came.\n{name}\nI left.\nAna: Oh.\n"
    with pytest.warns(UserWarning, match="may begin a turn"):
        doc = process(nlp, text, format="transcript")
    assert resolve(doc, speakers=True).text == text.replace("I came", "Ana came")


@pytest.mark.parametrize(
    "line",
    ["I left at 10:30.", "(Laughter) I left.", "See https://example.org.", "I left :)", "P.S.: hi"],
)
def test_other_lines_go_on_with_the_turn(line):
    turns = said(f"Ana: I came.\nRaj: Hi.\n{line}\nAna: Oh.\n", "transcript")
    assert [name for name, _ in turns] == ["Ana", "Raj", "Ana"]


@pytest.mark.parametrize("label", ["[3/5/24, 10:02] ~\u202fRaj: ", "Raj — Today at 10:02 AM\n"])
def test_the_labels_of_chat_programs(label):
    assert said(f"{label}I left.", "transcript") == [("Raj", "I left.")]


@pytest.mark.parametrize(
    "cues",
    [
        [
            "Tom said<c> {he}</c>",
            "Tom said {he}\n ",
            "Tom said {he}\nlost {his} hat.",
            "lost {his} hat.",
        ],
        ["Tom said", "Tom said {he}", "Tom said {he} lost {his}", "Tom said {he} lost {his} hat."],
    ],
)
def test_rolling_captions_are_read_once_and_rewritten_in_each_repeat(nlp, cues):
    text = "WEBVTT\n\n" + "\n".join(map(CUE.format, cues))
    assert prose(text.format(he="he", his="his"), "vtt") == "Tom said he lost his hat."
    doc = process(nlp, text.format(he="he", his="his"), format="vtt")
    for copy in (doc, Doc.from_docs([doc])):
        assert resolve(copy, min_confidence=0).text == text.format(he="Tom", his="Tom's")


def test_two_people_may_say_the_same():
    text = "\n".join(map(CUE.format, ["<v Ana>I do.", "<v Raj>I do."]))
    assert said(text, "vtt") == [("Ana", "I do."), ("Raj", "I do.")]


@pytest.mark.parametrize(
    "markup",
    [
        "{% highlight python linenos %}\nfor it in x:\n\n  y\n{% endhighlight %}",
        "{%- comment -%}\nshe left\n{%- endcomment -%}",
        "{% include note.html\n  content='she left' %}",
        "{{< highlight go >}}\nit := 1\n{{< /highlight >}}",
        "import Tabs from '@theme/Tabs'\nimport {\n  it,\n} from 'x'\n",
        "export const it = {\n  a: 1,\n\n  she: 2,\n}\n",
        '<Chart\n  title="she left"\n\n  data={{ it: x > 1 }}\n/>',
        "<CodeBlock>\nit = 1\n</CodeBlock>",
        "{/* she\n\nleft */}",
        "$$\nit = x\n\n+ it\n$$",
        "\\[\nit = \\pi\n\\]",
        "\\begin{align}\nit\n\nit\n\\end{align}",
        ":::{code-block} python\nit = 1\n:::",
        "::: {.callout-note}\n:::",
        "<div><pre>\nit\n\nshe left\n</pre></div>\n",
        "<div><!-- it\n\nshe left\n--></div>\n",
    ],
)
def test_a_dialects_blocks_are_no_prose(markup):
    assert prose(f"Hello.\n{markup}\nGoodbye.", "markdown") == "Hello.\n\nGoodbye."


@pytest.mark.parametrize(
    "text",
    [
        ":::tip Title\n{}\n:::",
        '!!! note ""\n\n    {}',
        "{{% if page.x %}}\n{}\n{{% endif %}}",
        "<Tabs>\n<Tab value={{1}}>\n{}\n</Tab>\n</Tabs>",
        "[^1]:\n    {}",
        "+++\ntitle = 'It'\n+++\n{}",
        "---\n\ntitle: It\n---\n{}",
    ],
)
def test_prose_within_a_dialects_blocks_is_read(text):
    assert prose(text.format("*Anna* left."), "markdown") == "Anna left."


def test_a_term_and_its_definition_are_blocks():
    assert prose("Anna\n: She leads.", "markdown") == "Anna\n\nShe leads."


def test_code_in_a_block_of_html_stays(nlp):
    text = "<div>\nTom said {} left. `Tom said he left` {{{{ he }}}}\n</div>"
    doc = process(nlp, text.format("he"), format="markdown")
    assert resolve(doc, min_confidence=0).text == text.format("Tom")


@pytest.mark.parametrize(
    "text",
    ["{% demo %}\nAnna said she left.\n{% enddemo %}", "<Tab>\n    Anna said she left.\n</Tab>"],
)
def test_what_may_be_code_is_left_alone_with_a_warning(nlp, text):
    with pytest.warns(UserWarning, match="may .* code"):
        assert resolve(process(nlp, text, format="markdown"), min_confidence=0).text == text


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("~~Mary~~ <del>Jo</del> McDonald{.name} left.", "markdown"),
        ("[McDonald]({{ site.url }}/a) <style>b {}</style> left.", "markdown"),
        ("<Link to={x}>McDonald</Link> left.", "markdown"),
        ("<s>Mary</s> <ruby>McDonald<rp>(<rt>mac<rp>)</ruby> left.", "html"),
        ("<span lang=en>Mc</span><span>Donald</span><i hidden>x</i> <x-y>left</x-y>.", "html"),
        ("<title/><![if mso]>McDonald</x> </y>left<script>'<p>'</script>.", "html"),
        ("<table><tr><td><sup>1<td>McDonald left.<td><svg><text>x</table>", "html"),
        ("<font>" * 2_000 + "McDonald left.", "html"),
    ],
    ids=lambda value: value[:20],
)
def test_only_what_a_browser_shows_as_words_is_read(text, format):
    assert prose(text, format) == "McDonald left."


@given(st.lists(st.sampled_from(PIECES_OF_PAGES)).map("".join))
def test_a_page_has_the_words_of_a_browsers_tree(page):
    words = "".join(html5lib.parse(page.replace("<!--c>c-->", "<!---->")).itertext())
    assert sorted("".join(prose(page, "html").split())) == sorted("".join(words.split()))


def test_code_without_an_end_tag_ends_with_its_block(nlp):
    with pytest.warns(UserWarning, match="lacks its end tag"):
        doc = process(nlp, "<li>Run <tt>it<li>Tom said he left.", format="html")
    assert resolve(doc, min_confidence=0).text == "<li>Run <tt>it<li>Tom said Tom left."


@pytest.mark.parametrize(
    "link", ["[a](#tom-and-his-café-1)", "[a]: #tom-and-his-caf%C3%A9", "[[#Tom and his café]]"]
)
def test_a_heading_stays_if_a_link_points_to_it(nlp, link):
    text = f"Tom and *his* café\n===\n\n{link}\n\n## Anna and {{}} car"
    doc = process(nlp, text.format("her"), format="markdown")
    assert resolve(doc, min_confidence=0).text == text.format("Anna's")


def test_a_name_is_escaped_for_the_place_where_it_stands(nlp):
    text = "Tom\\_B Berg left.\n\n<p>{} sang.</p>\n\n{} bowed."
    doc = process(nlp, text.format("He", "He"), format="markdown")
    assert resolve(doc, min_confidence=0).text == text.format("Tom_B Berg", "Tom\\_B Berg")


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("", "Anna Lindqvist \n said so.\n> I \n> left."),
        ("; DelSp=Yes", "Anna Lind \nqvist  \nsaid so.\n> I le \n> ft."),
    ],
)
def test_flowed_lines_are_joined(parameters, body):
    text = f"Content-Type: text/plain; format=Flowed{parameters}\n\n{body}"
    assert prose(text, "email") == "Anna Lindqvist said so.\n\nI left."


def test_a_firms_name_is_not_turned_round():
    assert said('From: "Initech, Ltd" <a@example.org>\n\nHi.', "email") == [("Initech", "Hi.")]
