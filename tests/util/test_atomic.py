import os

import pytest

from spacy_bpm.errors import BpmError
from spacy_bpm.util.atomic import check_writable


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
