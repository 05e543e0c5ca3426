"""The examples of docs/retrieval.md, with the real LangChain and LlamaIndex."""

import importlib
import json
import pickle
from pathlib import Path

import pytest
from spacy.tokens import Span

import spacy_bpm
from spacy_bpm.spans.members import StoredPlural, write_plurals

PARAGRAPHS = [
    "Helen Marsh is an engineer.",
    "She lives in Bergen.",
    "She likes her work.",
]
TEXT = "\n\n".join(PARAGRAPHS)
RESOLVED = [paragraph.replace("She", "Helen Marsh") for paragraph in PARAGRAPHS]
RESOLVED[2] = "Helen Marsh likes Helen Marsh's work."
NAMES = [["Helen Marsh"], ["Helen Marsh", "Bergen"], ["Helen Marsh"]]
EVERYTHING = {"min_confidence": 0}


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "docs" / "examples")
    return importlib.import_module


def names(metadata):
    return [row["name"] for row in json.loads(metadata["entities"])]


def test_any_cut_has_its_original(nlp, example):
    resolved = example("resolved_document").ResolvedDocument(nlp, TEXT, **EVERYTHING)
    for cut in range(len(resolved.text) + 1):
        left = resolved.metadata(0, cut)["original_text"]
        right = resolved.metadata(cut, len(resolved.text))["original_text"]
        assert TEXT.startswith(left) and TEXT.endswith(right)
        # A pronoun whose name is cut in two stands on both sides.
        assert TEXT[len(TEXT) - len(right) : len(left)] in ("", "She", "her")
        assert len(left) + len(right) >= len(TEXT)


def test_a_chunk_with_a_plural_is_about_its_members(nlp, example, monkeypatch):
    doc = nlp("Anna met Tom. They talked.")
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 2, 3, "PERSON")]
    write_plurals(doc, [StoredPlural(4, 5, [(0, 1), (2, 3)])])
    monkeypatch.setattr(spacy_bpm, "process", lambda *_, **__: doc)
    resolved = example("resolved_document").ResolvedDocument(nlp, doc.text)
    assert resolved.text[14:] == "Anna and Tom talked."
    assert names(resolved.metadata(14, len(resolved.text))) == ["Anna", "Tom"]


@pytest.fixture
def langchain(example):
    return example("langchain_transformer")


@pytest.mark.slow
def test_langchain_chunks_stand_on_their_own(nlp, langchain):
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.vectorstores import InMemoryVectorStore
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(chunk_size=40, chunk_overlap=0)
    source = langchain.Document(TEXT, metadata={"source": "staff.txt"})
    transformer = langchain.CoreferenceTransformer(nlp, splitter, **EVERYTHING)
    chunks = transformer.transform_documents([source, langchain.Document("")])
    assert [chunk.page_content for chunk in chunks] == RESOLVED
    assert [chunk.metadata["original_text"] for chunk in chunks] == PARAGRAPHS
    assert [names(chunk.metadata) for chunk in chunks] == NAMES
    assert (source.page_content, source.metadata) == (TEXT, {"source": "staff.txt"})

    store = InMemoryVectorStore.from_documents(chunks, DeterministicFakeEmbedding(size=8))
    [found] = store.similarity_search(RESOLVED[1], k=1)
    assert found.metadata == chunks[1].metadata and found.metadata["source"] == "staff.txt"


@pytest.mark.slow
def test_langchain_keeps_a_document_whole_and_its_markup(nlp, langchain):
    text = "Helen Marsh is an engineer. She wrote `she = 1`.\n"
    transformer = langchain.CoreferenceTransformer(nlp, format="markdown", **EVERYTHING)
    [whole] = transformer.transform_documents([langchain.Document(text, id="7")])
    assert whole.page_content == text.replace("She", "Helen Marsh")
    assert (whole.id, whole.metadata["original_text"]) == ("7", text)


@pytest.fixture
def llama(example):
    return example("llama_index_transformation")


@pytest.mark.slow
def test_llama_index_nodes_stand_on_their_own(nlp, llama):
    from llama_index.core import Document, MockEmbedding
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import TokenTextSplitter
    from llama_index.core.schema import MetadataMode

    splitter = TokenTextSplitter(chunk_size=45, chunk_overlap=0, separator="\n\n", tokenizer=list)
    source = Document(text=TEXT, id_="staff")
    steps = [llama.CoreferenceTransformation(nlp, splitter, **EVERYTHING), MockEmbedding(8)]
    nodes = IngestionPipeline(transformations=steps).run(documents=[source])
    assert [node.get_content(MetadataMode.EMBED) for node in nodes] == RESOLVED
    assert [node.get_content(MetadataMode.LLM) for node in nodes] == RESOLVED
    assert [node.metadata["original_text"] for node in nodes] == PARAGRAPHS
    assert [names(node.metadata) for node in nodes] == NAMES
    assert {node.ref_doc_id for node in nodes} == {"staff"}
    assert (source.text, source.metadata, source.excluded_llm_metadata_keys) == (TEXT, {}, [])


@pytest.mark.slow
def test_llama_index_caches_each_setting_apart(nlp, llama):
    from llama_index.core import Document
    from llama_index.core.ingestion import IngestionCache, IngestionPipeline

    cache, texts = IngestionCache(), []
    for style in "replace", "bracket":
        step = llama.CoreferenceTransformation(nlp, style=style, **EVERYTHING)
        pipeline = IngestionPipeline(transformations=[step], cache=cache)
        [node] = pipeline.run(documents=[Document(text=TEXT)])
        assert node.metadata["original_text"] == TEXT
        texts.append(node.text.split("\n\n")[1])
    assert texts == [RESOLVED[1], "She [Helen Marsh] lives in Bergen."]
    assert pickle.loads(pickle.dumps(step))([Document(text=TEXT)])[0].text == node.text
