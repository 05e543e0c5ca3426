"""What a user gets from the built wheel, and from the script behind the Makefile."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses the POSIX layout of a venv")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def site_packages(environment):
    return next(environment.glob("lib/python*/site-packages"))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository with a copy of the package, so that no earlier build leaks in."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "spacy_bpm", folder / "spacy_bpm")
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add the package"]):
        run("git", *settings, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    """Built by way of the source distribution."""
    run(sys.executable, "-m", "build", cwd=source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def installed(request, source, wheel, tmp_path_factory):
    """An environment with the package, our other packages but torch, and no network."""
    environment = tmp_path_factory.mktemp("environment")
    venv.create(environment, symlinks=True)
    packages = site_packages(environment)
    origin = wheel if request.param == "wheel" else f"git+{source.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", packages, origin)
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search("torch|transformers|spacy_bpm|^(bin|__pycache__)$", path.name):
            (packages / path.name).symlink_to(path)
    (packages / "offline.pth").write_text("import socket; socket.socket.connect = None\n")
    return environment


@pytest.mark.slow
def test_wheel_is_small_and_holds_the_whole_package(wheel):
    assert wheel.stat().st_size < 45_000_000
    files = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "spacy_bpm").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert "spacy_bpm/trained/en_max_margin.npz" in files
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files


@pytest.mark.slow
def test_the_readmes_first_example_runs_outside_the_checkout(installed, tmp_path):
    pattern = r"```python\n((?:(?!```).)*)```\s+```text\n(.*?)```"
    code, output = re.search(pattern, (ROOT / "README.md").read_text("utf-8"), re.DOTALL).groups()
    code += "import sys; print(sys.modules['spacy_bpm'].__file__, 'torch' in sys.modules)"
    printed = run(installed / "bin/python", "-I", "-c", code, cwd=tmp_path)
    assert printed == f"{output}{site_packages(installed) / 'spacy_bpm/__init__.py'} False\n"


@pytest.mark.slow
def test_the_command_line_renders_outside_the_checkout(installed, tmp_path):
    command = [installed / "bin/python", "-I", "-m", "spacy_bpm", "annotate", "--format", "html"]
    assert "Anna" in run(*command, input="Anna lost her keys.", cwd=tmp_path)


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
