"""`spacy project assets` in a clean clone, with local stand-ins for every address."""

import hashlib
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import srsly
from project_copy import ROOT

PROJECT = ROOT / "project.yml"
ASSETS = srsly.read_yaml(PROJECT)["assets"]
FILES = [asset for asset in ASSETS if "url" in asset]
CLONES = [asset for asset in ASSETS if "git" in asset]


def md5(data):
    return hashlib.md5(data).hexdigest()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def server(tmp_path):
    """The address at which the folder `served` is served."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def make_repository(folder, branch, path):
    write(folder / path / "file.txt", folder.name)
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-b", branch], ["add", "."], ["commit", "-m", "Add a file"]):
        subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.slow
def test_a_clean_clone_fetches_every_asset(tmp_path, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    project = srsly.read_yaml(PROJECT)
    expected = {}
    for number, asset in enumerate(project["assets"]):
        name = f"source{number}"
        if "git" in asset:
            make_repository(tmp_path / name, asset["git"]["branch"], asset["git"]["path"])
            asset["git"]["repo"] = (tmp_path / name).as_posix()
            expected[f"{asset['dest']}/file.txt"] = name
        else:
            write(tmp_path / "served" / name, name)
            asset.update(url=f"{server}/{name}", checksum=md5(name.encode()))
            expected[asset["dest"]] = name
    clone = tmp_path / "clone"
    clone.mkdir()
    srsly.write_yaml(clone / "project.yml", project)
    command = [sys.executable, "-m", "spacy", "project", "assets"]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {path: (clone / path).read_text() for path in expected} == expected


def test_no_repository_is_cloned_twice():
    repositories = [asset["git"]["repo"] for asset in CLONES]
    assert len(set(repositories)) == len(repositories)


def test_every_file_has_a_checksum_and_keeps_its_upstream_name():
    for asset in FILES:
        assert len(asset["checksum"]) == 32
        assert asset["url"].rpartition("/")[2] == asset["dest"].rpartition("/")[2]


def test_the_checksums_are_those_of_the_data(data_dir):
    for asset in FILES:
        path = data_dir / asset["dest"].removeprefix("assets/")
        assert md5(path.read_bytes()) == asset["checksum"], asset["dest"]
