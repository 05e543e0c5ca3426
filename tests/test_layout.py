"""The package stays easy to find one's way in."""

from collections import Counter
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "spacy_bpm"


def test_few_modules_lie_at_the_top():
    assert 0 < len(list(PACKAGE.glob("*.py"))) <= 10


def test_only_files_of_different_languages_share_a_name():
    files = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("[!_]*.py")]
    shared = [path.name for path in files if len(path.parts) < 3 or path.parts[0] != "lang"]
    for code in {
        path.parts[1] for path in files if len(path.parts) > 2 and path.parts[0] == "lang"
    }:
        own = [path.name for path in files if path.parts[:2] == ("lang", code)]
        assert [name for name, count in Counter(shared + own).items() if count > 1] == []
