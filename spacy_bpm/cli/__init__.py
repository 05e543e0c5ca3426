"""The `spacy-bpm` command. Each subcommand is a function in the module of its name."""

import importlib.metadata
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from ..errors import BpmError
from ..util.text import without_controls
from . import convert, evaluate, training
from .annotate.command import annotate as annotate_texts

app = typer.Typer(
    name="spacy-bpm",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command("annotate")(annotate_texts)
app.command()(convert.convert)
app.command()(evaluate.evaluate)
app.command()(training.calibrate)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    training.descend
)


def show_version(asked: bool) -> None:
    if asked:
        print(f"spacy-bpm {importlib.metadata.version('spacy-bpm')}")
        raise typer.Exit


@app.callback()
def describe(
    version: Annotated[
        bool,
        typer.Option("--version", callback=show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Coreference resolution for spaCy."""


def main(args: Sequence[str] | None = None) -> None:
    """Run the command, and end bad input with a message instead of a traceback."""
    try:
        with exiting_on_signals():
            app(args, prog_name="spacy-bpm")
    except BpmError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error))


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Unwind on a signal, so that unfinished files are removed, and exit as a shell expects."""
    previous = {
        number: signal.signal(number, lambda received, _: sys.exit(128 + received))
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and signal.getsignal(number) != signal.SIG_IGN  # As under nohup.
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def fail(message: str) -> NoReturn:
    print(f"spacy-bpm: {without_controls(message)}", file=sys.stderr)
    sys.exit(1)
