"""Check that an output can be written, and write it whole or not at all."""

import errno
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from boltons.fileutils import atomic_save

from ..errors import BpmError

# The fraction of a second, in nanoseconds, with which a file's time says that we wrote it. Unlike
# a list of such files, this clutters no folder, and any edit takes the mark away.
_OUR_MARK, _SECOND = 271_828_000, 1_000_000_000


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


def mark_as_ours(path: Path) -> None:
    """Let a later run replace this file, for as long as nobody changes it."""
    with suppress(OSError):  # Without the mark, that run only refuses.
        if path.is_file():
            status = path.stat()
            marked = status.st_mtime_ns - (status.st_mtime_ns - _OUR_MARK) % _SECOND
            os.utime(path, ns=(status.st_atime_ns, marked))


def check_ours(path: Path) -> None:
    """Raise a BpmError if there is a file at `path` that `mark_as_ours` has not marked."""
    if path.is_file() and path.stat().st_mtime_ns % _SECOND != _OUR_MARK:
        raise BpmError(
            f"Cannot write {path}: a file is there that an earlier run did not write, or that "
            "has been changed since. Move it away, or choose another folder."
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
