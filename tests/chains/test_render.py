from html.parser import HTMLParser

import pytest
from markup import marked_doc
from spacy.tokens import Span

from spacy_bpm import BpmError, render
from spacy_bpm.chains.rendering import page_pieces
from spacy_bpm.spans.store import StoredChain, write_chains


class Page(HTMLParser):
    """The elements of a page, its running text, and the words of each mark in that text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.marks, self.open_marks = [], [], []
        self.text, self.is_in_text = "", False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.elements.append((tag, attrs))
        self.is_in_text |= attrs.get("class") == "bpm-text"
        if tag == "mark" and self.is_in_text:
            self.marks.append({**attrs, "words": ""})
            self.open_marks.append(self.marks[-1])

    def handle_endtag(self, tag):
        if tag == "mark" and self.is_in_text:
            self.open_marks.pop()
        self.is_in_text &= tag != "div"

    def handle_data(self, data):
        self.text += data if self.is_in_text else ""
        for mark in self.open_marks:
            mark["words"] += data

    def words_and_chains(self):
        return [(mark["words"], mark["data-chain"]) for mark in self.marks]


def test_nested_mentions_have_their_own_number_and_colour(base):
    doc = marked_doc(base, "{Greta|1} phoned {{her|1} dentist|2}.\n\n{He|2}  was away.")
    html = render(doc)
    assert isinstance(html, str) and html._repr_html_() == html
    page = Page(html)
    assert page.text == doc.text
    expected = [("Greta", "1"), ("her dentist", "2"), ("her", "1"), ("He", "2")]
    assert page.words_and_chains() == expected
    hues = [mark["style"].split(";")[0] for mark in page.marks]
    assert hues[0] == hues[2] != hues[1] == hues[3]


def test_hovering_tells_the_chain_the_antecedent_and_the_confidence(base):
    doc = base("Greta said she lost her hat.")
    write_chains(doc, [StoredChain([0, 2, 4], [1, 3, 5], [-1, 0, 1], [None, None, 0.876])])
    assert [mark["data-tip"] for mark in Page(render(doc)).marks] == [
        "Chain 1: Greta\nFirst mention",
        "Chain 1: Greta\nAntecedent: Greta\nConfidence: unknown",
        "Chain 1: Greta\nAntecedent: she\nConfidence: 0.88",
    ]


def test_crossing_mentions_keep_their_words(base):
    doc = base("one two three four")
    doc.spans["coref_clusters_1"] = [doc[0:2]]
    doc.spans["coref_clusters_2"] = [doc[1:4]]
    page = Page(render(doc))
    assert page.text == doc.text
    assert page.words_and_chains() == [("one two", "1"), ("two", "2"), (" three four", "2")]


def test_text_stays_text_and_nothing_is_fetched(base):
    markup = '<script src="x.js"></script> &amp; "><img src=x>'
    doc = base(f"{markup} I said it")
    doc.spans["coref_clusters_1"] = [doc[:-3], doc[-3:-2], doc[-1:]]
    doc.spans["speakers"] = [Span(doc, len(doc) - 3, len(doc), label=markup)]
    html = "".join(page_pieces([(markup, doc), ("second", base("More."))]))
    page = Page(html)
    assert page.text == doc.text + "More."
    tags = [tag for tag, _ in page.elements]
    assert tags.count("section") == 2 and not {"script", "img"} & set(tags)
    links = [attrs[key] for _, attrs in page.elements for key in ("src", "href") if key in attrs]
    assert links == ["data:,"]
    assert "url(" not in html and "@import" not in html


@pytest.mark.parametrize("text", ["", " \n", "Snow fell."])
def test_a_doc_without_chains_is_plain_text(base, text):
    page = Page(render(base(text)))
    assert (page.text, page.marks) == (text, [])


def test_a_string_is_refused():
    with pytest.raises(BpmError, match=r"render\(nlp\(text\)\)"):
        render("She left.")


def test_a_long_text_is_cut_into_blocks_but_never_inside_a_mention(base):
    doc = marked_doc(base.make_doc, "{Ann\nLee|1} ran far from home.\n" * 400)
    page = Page(render(doc))
    assert page.text == doc.text
    assert page.words_and_chains() == [("Ann\nLee", "1")] * 400
    assert [tag for tag, _ in page.elements].count("p") == 4
