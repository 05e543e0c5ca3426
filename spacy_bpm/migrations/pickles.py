"""Turn the objects in the pickles of 0.1.0 and 0.2.0 into today's."""

from typing import Any

from ..assemble import Blueprint
from ..chains.index import Entry
from ..linker.protocols import Placement
from ..ml.linear import get_parameters
from ..spans.store import FoundChain


class Stored:
    """Stands for an inner part of an old pipe, and only holds its attributes."""

    def __init__(self, *arguments: Any) -> None:
        pass


def upgrade_pipe(pipe: Any) -> None:
    """Rebuild a pipe that was pickled with all its inner parts. Leave today's as it is."""
    old = vars(pipe)
    if "_loaded" not in old:
        return
    parts = old.pop("_blueprint", None) or old.pop("_resolver")  # 0.1.0 had no blueprint.
    blueprint = Blueprint(
        lang=vars(parts).get("lang", "en"),
        features=parts.features,
        finder=parts.finder,
        candidates=parts.candidates,
        model=parts.model,
        decoder=parts.decoder,
        objective=old.pop("_objective"),
        hints=old.pop("_hints"),
        singletons=old.pop("_singletons"),
        spans_prefix=old.pop("_prefix"),
        speakers_key=old.pop("_speakers_key"),
        placement=Placement(vars(parts).get("encoder_folder"), vars(parts).get("device")),
    )
    weights = old.pop("_loaded")
    weights.params = get_parameters(parts.model)
    vars(weights).pop("links", None)  # what 0.1.0 called the parameters
    old.pop("_built", None)
    old["_blueprint"] = blueprint
    pipe.adopt(weights)


class ChainsAndPlurals(list[Any]):
    """What 0.2.0's `predict` gave for a Doc with plurals, which it kept beside the chains."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.extend(state["plurals"])


class FirstFoundChain:
    """0.1.0 had no confidences of names, and no threshold."""

    def __new__(cls, number: int, key: str, starts: list[int], *rest: Any) -> Any:
        fields: list[Any] = [number, key, starts, *rest, [None] * len(starts), None]
        return FoundChain(*fields)


class FirstEntry(Entry):
    """0.1.0 kept less of what it had worked out about a chain."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Entry(state["chain"])) | state)
        self.__class__ = Entry  # type: ignore[assignment]


class FirstCorpusScorer:
    """0.1.0 matched mentions only exactly. Pickle lays its sums over those of a new scorer."""

    def __new__(cls) -> Any:
        from ..metrics import CorpusScorer

        return CorpusScorer()
