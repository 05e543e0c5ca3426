"""Remake docs/render.png with the shipped weights. Run it as `python scripts/screenshot.py`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import spacy

import spacy_bpm

TEXT = (
    "Anna called Peter because she needed his car. He lent it to her. "
    "Her sisters were waiting in Bergen, and they had never seen the city."
)
POINTED_AT = "they"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars --force-device-scale-factor=2 "
    "--window-size=780,240 --virtual-time-budget=1000"
)


def main() -> None:
    """Render the sample text, and save a screenshot of it that headless Chromium takes."""
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if browser is None:
        sys.exit("Put chromium on PATH, or set CHROMIUM to a Chrome or Chromium program.")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("bpm_coref")
    # Focus shows the same note as hovering, and needs no pointer.
    html = spacy_bpm.render(nlp(TEXT)).replace(
        f'"-1">{POINTED_AT}<', f'"-1" autofocus>{POINTED_AT}<'
    )
    target = Path(__file__).resolve().parent.parent / "docs" / "render.png"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(html, encoding="utf-8")
        flags = [*FLAGS.split(), f"--user-data-dir={folder}/profile", f"--screenshot={target}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium refuses to start as root otherwise.
        subprocess.run([browser, *flags, page.as_uri()], check=True, capture_output=True)
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
