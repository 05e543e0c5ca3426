"""What a user gets from the built wheel, and from the script behind the Makefile."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TEXT = "Anna called Peter because she needed his car. He lent it to her."
CHAINS = [["Anna", "she", "her"], ["Peter", "his", "He"], ["his car", "it"]]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses the POSIX layout of a venv")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def site_packages(environment):
    return next(environment.glob("lib/python*/site-packages"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution of a copy, so that no earlier build leaks in."""
    pytest.importorskip("build")
    source = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shutil.copytree(ROOT / "spacy_bpm", source / "spacy_bpm")
    run(sys.executable, "-m", "build", cwd=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """An environment with the wheel, which borrows our dependencies but not our checkout."""
    environment = tmp_path_factory.mktemp("environment")
    venv.create(environment, symlinks=True)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site_packages(environment))
    # Python does not read the .pth files of these folders, one of which points at the checkout.
    (site_packages(environment) / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return environment


def test_wheel_is_small_and_holds_the_whole_package(wheel):
    assert wheel.stat().st_size < 10_000_000
    files = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "spacy_bpm").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert any(name.startswith("spacy_bpm/trained/en_max_margin") for name in files)
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files


def test_wheel_works_in_a_new_process_without_an_import(installed, tmp_path):
    program = f"""
import json, sys, spacy
nlp = spacy.load("en_core_web_sm")
nlp.add_pipe("bpm_coref")
chains = [[mention.text for mention in chain] for chain in nlp({TEXT!r})._.bpm_chains]
print(json.dumps([chains, sys.modules["spacy_bpm"].__file__]))
"""
    chains, origin = json.loads(run(installed / "bin/python", "-I", "-c", program, cwd=tmp_path))
    assert chains == CHAINS
    assert Path(origin).is_relative_to(installed)


def readme_examples():
    """The README's Python examples that show their output: the first, and en_context's."""
    pattern = r"```python\n((?:(?!```).)*)```\s+```text\n(.*?)```"
    examples = re.findall(pattern, (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    return [examples[0], next(example for example in examples if "en_context" in example[0])]


def test_wheel_runs_the_readmes_examples(installed, tmp_path):
    for code, output in readme_examples():
        assert run(installed / "bin/python", "-I", "-c", code, cwd=tmp_path) == output


def test_wheel_renders_from_the_command_line(installed, tmp_path):
    command = [installed / "bin/python", "-I", "-m", "spacy_bpm", "annotate", "--format", "html"]
    assert "Anna" in run(*command, input=TEXT, cwd=tmp_path)


@pytest.mark.parametrize(
    ("tool", "layout"),
    [("micromamba", "."), ("mamba", "site-packages"), ("conda", "lib/python3.12/site-packages")],
)
def test_base_pipeline_is_found_wherever_conda_puts_it(tool, layout, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    stand_in = tmp_path / tool
    stand_in.write_text(f"""#!{sys.executable}
import pathlib, sys
folder = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], {layout!r})
(folder / "en_core_web_sm-3.8.0.dist-info").mkdir(parents=True)
(folder / "en_core_web_sm").mkdir()
(folder / "en_core_web_sm/__init__.py").write_text("print('from {tool}')")
""")
    stand_in.chmod(0o755)
    python = tmp_path / "env/bin/python"
    run(python, ROOT / "scripts/get_base_pipeline.py", env={"PATH": str(tmp_path)})
    assert run(python, "-c", "import en_core_web_sm") == f"from {tool}\n"
    assert (site_packages(tmp_path / "env") / "en_core_web_sm-3.8.0.dist-info").is_dir()


def test_base_pipeline_comes_from_spacy_download_when_conda_fails(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (tmp_path / "conda").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "conda").chmod(0o755)
    (site_packages(tmp_path / "env") / "spacy.py").write_text("import sys; print(*sys.argv[1:])")
    script = ROOT / "scripts/get_base_pipeline.py"
    printed = run(tmp_path / "env/bin/python", script, env={"PATH": str(tmp_path)})
    assert printed == "download en_core_web_sm\n"
