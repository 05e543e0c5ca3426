"""The `spacy-bpm` command. Its modules hold the subcommands' options and messages."""

import importlib.metadata
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from ..errors import BpmError
from ..util.text import without_controls
from . import annotate, convert, evaluate, training

app = typer.Typer(
    name="spacy-bpm",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(annotate.annotate)
app.command()(convert.convert)
app.command()(evaluate.evaluate)
app.command()(training.train)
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
    # Unwind on SIGTERM, as typer does on Ctrl-C, so that unfinished files are removed.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(args, prog_name="spacy-bpm")
    except BpmError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error))
    finally:
        signal.signal(signal.SIGTERM, previous)


def fail(message: str) -> NoReturn:
    print(f"spacy-bpm: {without_controls(message)}", file=sys.stderr)
    sys.exit(1)
