"""The frozen encoders that weights can name: fetching one, and checking that it is right."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import BpmError
from ..util.extras import import_extra

if TYPE_CHECKING:
    from .network import Network


class Checkpoint(NamedTuple):
    """A model on the Hugging Face hub with RoBERTa's architecture, and how much of it is read."""

    name: str
    revision: str  # the hub's commit, since a branch can move
    n_layers: int
    # The mean size of the first layer's query weights, which tells it from a fine-tuned copy.
    fingerprint: float
    n_pieces: int  # in its vocabulary
    n_heads: int = 12
    width: int = 768
    window: int = 320  # the most pieces that are read together
    context: int = 80  # the pieces that a window has before its own words, where there are so many

    @property
    def download_command(self) -> str:
        """The command that fetches it into a folder."""
        return f"hf download {self.name} --revision {self.revision} --local-dir FOLDER"


ROBERTA = Checkpoint(
    "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 11, 0.078781, 50265
)
XLM_ROBERTA = Checkpoint(
    "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", 10, 0.092304, 250002
)

_PURPOSE = "Resolving with an encoder"
_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
_FINGERPRINT_TOLERANCE = 2e-6


# Pipes share a network, which holds several hundred megabytes and is never changed.
@lru_cache(maxsize=2)
def load_network(checkpoint: Checkpoint, folder: str | None, device: str) -> "Network":
    """Return the encoder on a torch device, from `folder` or else from the model hub."""
    torch = import_extra("torch", _PURPOSE, "context")
    transformers = import_extra("transformers", _PURPOSE, "context")
    from .network import Network, use_one_thread_if_forked

    use_one_thread_if_forked()
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise BpmError(
            f"torch cannot use the device {device!r}: {_first_line(error)} Set the config "
            "`device` to 'cpu', or to a GPU that this build of torch supports."
        ) from error
    path = Path(folder).expanduser() if folder else _download(checkpoint)
    cure = (
        f"These weights need {checkpoint.name}. Download it with `{checkpoint.download_command}` "
        "and set the config `encoder` to that folder, or leave `encoder` out."
    )
    if not (path / "config.json").is_file():
        raise BpmError(f"There is no encoder in {path}, which has no config.json. {cure}")
    try:
        with _quiet(transformers.logging):
            model = transformers.AutoModel.from_pretrained(path, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(path, trust_remote_code=False)
    except Exception as error:  # Each file format fails with its own library's exception.
        raise BpmError(f"Cannot read the encoder in {path}: {_first_line(error)} {cure}") from error
    if not _is_checkpoint(model, checkpoint):
        raise BpmError(f"{path} holds another model. {cure}")
    if len(tokenizer) != checkpoint.n_pieces:
        raise BpmError(f"{path} lacks the model's tokenizer, or holds another. {cure}")
    return Network(model.float(), tokenizer, checkpoint.n_layers, torch.device(device))


def _download(checkpoint: Checkpoint) -> Path:
    hub = import_extra("huggingface_hub", _PURPOSE, "context")
    name, revision = checkpoint.name, checkpoint.revision
    cached = [hub.try_to_load_from_cache(name, file, revision=revision) for file in _FILES]
    if all(isinstance(file, str) for file in cached):
        return Path(cached[0]).parent
    try:
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        raise BpmError(
            f"Cannot download the encoder {name} from the model hub: "
            f"{_first_line(error)} Connect to the network once, or download it elsewhere with "
            f"`{checkpoint.download_command}` and set the config `encoder` to that folder."
        ) from error


def _is_checkpoint(model: Any, checkpoint: Checkpoint) -> bool:
    query = model.state_dict().get("encoder.layer.0.attention.self.query.weight")
    return (
        query is not None
        and abs(query.double().abs().mean() - checkpoint.fingerprint) < _FINGERPRINT_TOLERANCE
        and len(model.encoder.layer) >= checkpoint.n_layers
    )


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Hide the report that the language-model head goes unused, and its progress bar."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."
