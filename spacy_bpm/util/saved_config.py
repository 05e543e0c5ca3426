"""Take the paths of this machine out of a saved config, which will go to other machines."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy.util import load_config

# A pipeline works with these sections. The others only say how it was trained.
_WORKING = ("nlp", "components")


def drop_absolute_paths(path: Path, pipe: str, stand_ins: Mapping[str, str | None]) -> None:
    """Cut the paths of training down to their last names, and give the pipe's own a stand-in.

    Other pipes keep the paths that they work with.
    """
    # Read twice, since filling in the variables afterwards would double each "$" in a hint.
    config, filled = load_config(path), load_config(path, interpolate=True)
    portable = config.copy()
    portable.update(_cut(config), **{section: filled[section] for section in _WORKING})
    own = portable["components"].get(pipe, {})
    absolute = {key: value for key, value in stand_ins.items() if _is_absolute(own.get(key))}
    own.update(absolute)
    if absolute or any(portable[key] != config[key] for key in config if key not in _WORKING):
        portable.to_disk(path, interpolate=False)


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(inner) for key, inner in value.items()}
    return Path(value).name or value if _is_absolute(value) else value


def _is_absolute(value: Any) -> bool:
    return isinstance(value, str) and Path(value).is_absolute()
