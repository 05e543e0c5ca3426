import warnings

import pytest

from spacy_bpm import process, resolve
from spacy_bpm.documents.language_check import looks_foreign

TEXTS = {
    "en": "Anna arrived yesterday, and she has not eaten anything since then.",
    "es": "Ana llegó ayer. Yo no he comido nada.",
    "fr": "Marie est arrivée hier, mais elle ne veut pas nous voir.",
    "de": "Anna kam gestern an, aber sie hat noch nichts gegessen.",
    "ru": "Анна приехала вчера, но она ещё ничего не ела.",
}


@pytest.mark.parametrize("lang", ["en", "es", "fr", "de"])
def test_only_the_pipelines_own_language_passes(lang):
    assert [code for code, text in TEXTS.items() if not looks_foreign(text, lang)] == [lang]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Thanks!",
        "Restart nginx, flush DNS cache, rerun CI job.",
        "Locales: DE, ES, SE, LA, EN, ET",
        "Ana de la Cruz met Jan van der Berg in Los Angeles.",
        "Pt c/o SOB, hx CHF. Plan: lasix 40 mg po bid.",
        "Dan met her in Rome.",
        "Men hate her.",
        "Ben, Al, Dan, Mi Na, Han, Jo: he won.",
    ],
)
def test_short_and_technical_text_passes(nlp, text):
    assert not looks_foreign(text, "en")
    assert "bpm_foreign" not in nlp(text).spans


def test_another_language_gets_a_warning_and_is_not_rewritten(nlp):
    with pytest.warns(UserWarning, match="does not look like the pipeline's language"):
        doc = process(nlp, TEXTS["es"], speakers=[(0, 10, "Raj")])
    assert resolve(doc, min_confidence=0, speakers=True).text == TEXTS["es"]


def test_a_paragraph_in_another_language_is_left_alone(nlp):
    english = "Tom said that he was hungry, and so all of us went to the harbour for a meal."
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        doc = process(nlp, f"{english}\n\n{TEXTS['es']}")
    expected = f"{english.replace(' he ', ' Tom ')}\n\n{TEXTS['es']}"
    assert resolve(doc, min_confidence=0).text == expected


@pytest.mark.parametrize(
    "text", ["Hun har bodd her.", "Kari flyttet til Oslo i fjor. Hun har bodd her i et år."]
)
@pytest.mark.parametrize("english", ["", "Anna said that the bus was late.\n\n" * 9])
def test_the_pipe_itself_leaves_another_language_alone(nlp, english, text):
    doc = nlp(english + text)
    her = next(token for token in doc if token.text == "her")
    doc.spans["coref_clusters_99"] = [doc[her.i - 3 : her.i - 2], doc[her.i : her.i + 1]]
    assert [span.text for span in doc.spans["bpm_foreign"]] == [text]
    assert resolve(doc, min_confidence=0).text == doc.text
    assert her._.bpm_name is None
