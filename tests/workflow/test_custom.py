"""The `custom` workflow, from labelled files to a wheel."""

import json
import subprocess
import sys
import zipfile

import pytest
from project_copy import copy_project

from scripts import corpora
from spacy_bpm.formats import write_documents


@pytest.mark.slow
def test_the_wheel_holds_the_pipeline_with_the_licences_of_its_base(tmp_path):
    copy_project(tmp_path)
    sample = list(corpora.marked_texts(corpora.SAMPLE / "dev.txt"))
    write_documents(sample[:20], tmp_path / "corpus" / "my-train.jsonl")
    write_documents(sample[20:], tmp_path / "corpus" / "my-dev.jsonl")
    command = [sys.executable, "-m", "spacy", "project", "run", "custom"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (path,) = tmp_path.glob("packages/en_coref_sm-1.0.0/dist/*.whl")
    with zipfile.ZipFile(path) as wheel:
        names = {name.removeprefix("en_coref_sm/en_coref_sm-1.0.0/") for name in wheel.namelist()}
        meta = json.loads(wheel.read("en_coref_sm/meta.json"))
    assert {"LICENSE", "LICENSES_SOURCES", "parser/model", "bpm_coref/weights.npz"} <= names
    assert any(name.startswith("spacy-bpm") for name in meta["requirements"])
