"""A LangChain document transformer that resolves each whole document, and then cuts it."""

from collections.abc import Iterator, Sequence

from langchain_core.documents import BaseDocumentTransformer, Document
from langchain_text_splitters import TextSplitter
from resolved_document import ResolvedDocument
from spacy.language import Language


class CoreferenceTransformer(BaseDocumentTransformer):
    """Without a `splitter`, documents stay whole. `options` are those of ResolvedDocument."""

    def __init__(self, nlp: Language, splitter: TextSplitter | None = None, **options) -> None:
        self.nlp, self.splitter, self.options = nlp, splitter, options

    def transform_documents(self, documents: Sequence[Document], **kwargs) -> list[Document]:
        return [chunk for document in documents for chunk in self._chunks(document)]

    def _chunks(self, document: Document) -> Iterator[Document]:
        resolved = ResolvedDocument(self.nlp, document.page_content, **self.options)
        if self.splitter is None:
            metadata = document.metadata | resolved.metadata(0, len(resolved.text))
            yield Document(resolved.text, id=document.id, metadata=metadata)
            return
        start = -1
        for chunk in self.splitter.create_documents([resolved.text], [document.metadata]):
            start = resolved.text.find(chunk.page_content, start + 1)
            if start < 0:
                raise ValueError("The splitter changed the text. Use one that only cuts it.")
            chunk.metadata |= resolved.metadata(start, start + len(chunk.page_content))
            yield chunk
