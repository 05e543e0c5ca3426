import warnings

import pytest
import spacy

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
    nlp = spacy.blank(lang)
    assert [code for code, text in TEXTS.items() if not looks_foreign(nlp, text)] == [lang]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Thanks!",
        "Restart nginx, flush DNS cache, rerun CI job.",
        "Locales: DE, ES, SE, LA, EN, ET",
        "Ana de la Cruz met Jan van der Berg in Los Angeles.",
        "Pt c/o SOB, hx CHF. Plan: lasix 40 mg po bid.",
    ],
)
def test_short_and_technical_text_passes(base, text):
    assert not looks_foreign(base, text)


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
