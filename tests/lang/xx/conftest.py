import functools

import pytest
import spacy


@pytest.fixture(scope="session")
def parse():
    """Parses a text with a real pipeline of the language."""
    load = functools.cache(spacy.load)
    names = {
        "fr": "fr_core_news_md",
        "de": "de_core_news_sm",
        "es": "es_core_news_md",
        "sv": "sv_core_news_md",
        "zh": "zh_core_web_sm",
    }
    return lambda lang, text: load(names[lang])(text)


@pytest.fixture(scope="session")
def pipe_for():
    """Makes the pipe for a parsed Doc's language, under the given config."""

    def make(doc, **config):
        nlp = spacy.blank(doc.lang_, vocab=doc.vocab)
        return nlp.add_pipe("bpm_coref", config={"weights": "xx_context", **config})

    return make
