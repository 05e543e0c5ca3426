"""`spacy-bpm annotate` among pipes, signals, terminals and worker processes."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from spacy_bpm.cli.common import load_pipeline

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals"),
]

COMMAND = [sys.executable, "-m", "spacy_bpm", "annotate"]
RECORD = b'{"text": "Maria sang. She bowed."}\n'
# Only ends a test that would otherwise hang.
PATIENCE = 120


@contextmanager
def started(*args, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *args], bufsize=0, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def test_several_processes_write_the_same_bytes(annotate, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_bpm.cli.annotate.load_pipeline", load_pipeline)  # Workers import it.
    names = ["Maria", "Tom", "The board"]
    lines = [json.dumps({"id": n, "text": f"{names[n % 3]} said she won."}) for n in range(700)]
    lines[300] = "{broken"
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    one, two = (annotate("in.jsonl", "-f", "jsonl", "-n", n) for n in "12")
    assert one == two
    assert [record["id"] for record in two.records] == [n for n in range(700) if n != 300]
    assert two.status == 3 and "line 301" in two.err


@pytest.mark.parametrize("processes", ["1", "2"])
def test_a_record_is_answered_before_the_input_ends(processes):
    with started("-f", "resolved", "-n", processes) as process:
        for _ in range(2):
            process.stdin.write(RECORD)
            assert select.select([process.stdout], [], [], PATIENCE)[0]
            assert process.stdout.readline() == b"Maria sang. Maria bowed.\n"
        process.stdout.close()  # As `head` does.
        process.stdin.write(RECORD)
        process.wait(PATIENCE)
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("number", "processes"), [(signal.SIGINT, "2"), (signal.SIGTERM, "1")])
def test_an_interrupted_run_leaves_the_earlier_output(tmp_path, number, processes):
    output = tmp_path / "out.jsonl"
    output.write_text("earlier")
    # A test run in the background inherits an ignored SIGINT.
    listen = partial(signal.signal, number, signal.SIG_DFL)
    with started("-o", output, "-n", processes, preexec_fn=listen) as process:
        process.stdin.write(RECORD)
        deadline = time.monotonic() + PATIENCE
        while not any(path.stat().st_size for path in tmp_path.glob(".*")):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait(PATIENCE) == 128 + number
        # The workers share this pipe, so it ends only when they have gone too.
        assert process.stderr.read().strip() == b""
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.jsonl": "earlier"}


def test_progress_shows_on_a_terminal(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_bytes(RECORD)
    screen, terminal = os.openpty()
    with (
        open(screen, "rb", buffering=0) as shown,
        started(path, "-f", "resolved", stderr=terminal) as process,
    ):
        os.close(terminal)
        drawn = b""
        with suppress(OSError):  # How Linux ends a terminal's output.
            while chunk := shown.read(1024):
                drawn += chunk
        assert b"%" in drawn
        assert process.stdout.read() == b"Maria sang. Maria bowed.\n"


def test_annotating_imports_no_code_for_scoring_or_training():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "-f", "jsonl"],
        input=RECORD,
        capture_output=True,
        check=True,
    )
    assert b"spacy_bpm.documents.long_text" in result.stderr
    for package in (b"spacy_bpm.metrics", b"spacy_bpm.training"):
        assert package not in result.stderr
