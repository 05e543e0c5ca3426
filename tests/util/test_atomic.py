import os

import pytest

from spacy_bpm.errors import BpmError
from spacy_bpm.util.atomic import atomic_path, check_writable


def test_a_file_is_replaced_only_by_a_whole_one_and_keeps_its_mode(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    path.chmod(0o600)
    mode = path.stat().st_mode
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with atomic_path(path) as scratch:
        scratch.write_text("new")
    assert [(f.read_text(), f.stat().st_mode) for f in tmp_path.iterdir()] == [("new", mode)]


def test_the_check_leaves_nothing_behind(tmp_path):
    check_writable(tmp_path / "new" / "out.txt")
    check_writable(tmp_path / "new", folder=True)
    check_writable(tmp_path, folder=True)
    check_writable(os.devnull)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "folder"), [("file/out.txt", False), ("", False), ("file", True), ("x" * 300, False)]
)
def test_an_output_that_cannot_be_written_is_named(tmp_path, name, folder):
    (tmp_path / "file").touch()
    with pytest.raises(BpmError, match=r"Cannot write .*\. Choose another output\."):
        check_writable(tmp_path / name, folder=folder)
