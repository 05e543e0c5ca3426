"""Check that an output can be written, and write it whole or not at all."""

import errno
import filecmp
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boltons.fileutils import atomic_save

from ..errors import BpmError


def check_writable(path: str | Path, *, folder: bool = False) -> None:
    """Raise a BpmError unless a file, or with `folder` a folder, can be written at `path`.

    Commands call this before their long work. It leaves nothing behind.
    """
    try:
        if os.path.exists(path) and os.path.isdir(path) != folder:
            number = errno.ENOTDIR if folder else errno.EISDIR
            raise OSError(number, os.strerror(number))
        if _is_stream(Path(path)):
            return
        real = Path(os.path.realpath(path))
        places = [real, *real.parents] if folder else real.parents
        tempfile.TemporaryFile(dir=next(place for place in places if place.exists())).close()
    except OSError as error:
        raise cannot_write(path, error) from None


@contextmanager
def unchanged(path: Path) -> Iterator[Path]:
    """Yield a scratch path, and raise a BpmError unless it then holds what the file does."""
    with tempfile.TemporaryDirectory() as folder:
        yield (scratch := Path(folder, path.name))
        if not filecmp.cmp(scratch, path, shallow=False):
            raise BpmError(
                f"{path} exists, and differs from the new result. Add --overwrite to replace "
                "such files, or choose another folder."
            )


def cannot_write(path: str | Path, error: OSError) -> BpmError:
    """Return the error that every command gives for an output that it cannot write."""
    return BpmError(f"Cannot write {path}: {error.strerror}. Choose another output.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block finishes."""
    if _is_stream(path):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A hidden name keeps it out of the folders that we read, and a new one out of another run's.
    scratch = f".{uuid.uuid4().hex}.part"
    with atomic_save(str(path), part_file=scratch):
        yield path.with_name(scratch)


def _is_stream(path: Path) -> bool:
    """Say whether the path is a device or a pipe, which cannot be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
