"""A LlamaIndex transformation that resolves each whole document, and then cuts it."""

from collections.abc import Sequence

from llama_index.core.bridge.pydantic import PrivateAttr
from llama_index.core.node_parser import NodeParser
from llama_index.core.schema import BaseNode, TransformComponent
from resolved_document import METADATA_KEYS, ResolvedDocument
from spacy.language import Language


class CoreferenceTransformation(TransformComponent):
    """Without a `splitter`, documents stay whole. `options` are those of ResolvedDocument."""

    settings: str  # An ingestion pipeline's cache tells transformations apart by their fields.
    _parts: tuple[Language, NodeParser | None, dict] = PrivateAttr()

    def __init__(self, nlp: Language, splitter: NodeParser | None = None, **options) -> None:
        super().__init__(settings=f"{nlp.config} {splitter and splitter.to_dict()} {options}")
        self._parts = (nlp, splitter, options)

    def __call__(self, nodes: Sequence[BaseNode], **kwargs) -> list[BaseNode]:
        return [chunk for node in nodes for chunk in self._chunks(node)]

    def _chunks(self, node: BaseNode) -> list[BaseNode]:
        nlp, splitter, options = self._parts
        resolved = ResolvedDocument(nlp, node.get_content(), **options)
        whole = node.model_copy(deep=True)
        whole.set_content(resolved.text)
        # Otherwise the original, with its pronouns, would be embedded and shown to the LLM too.
        whole.excluded_embed_metadata_keys += METADATA_KEYS
        whole.excluded_llm_metadata_keys += METADATA_KEYS
        if splitter is None:
            whole.metadata |= resolved.metadata(0, len(resolved.text))
            return [whole]
        chunks = splitter([whole])
        for chunk in chunks:
            if chunk.start_char_idx is None:
                raise ValueError("The splitter changed the text. Use one that only cuts it.")
            own = resolved.metadata(chunk.start_char_idx, chunk.end_char_idx)
            chunk.metadata = chunk.metadata | own
        return chunks
