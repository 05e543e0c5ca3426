"""What the word tables and the boundary model learn, and from which data."""

from pathlib import Path

import numpy as np
import pytest
from markup import chains, marked_doc
from spacy.strings import get_string_id

from scripts import corpora
from scripts.boundary_model import choices_of, train_boundaries
from scripts.lexicon import _first_names, build_lexicon
from spacy_bpm import BpmError
from spacy_bpm.lang.en.analysis.lexicon import CATEGORIES, NAME_GENDERS, look_up
from spacy_bpm.weights import load_weights

WORDNET = Path("/usr/share/wordnet")


def test_no_non_commercial_genre_is_trained_on(data_dir):
    genres = {corpora.genre_of(d.id) for d in corpora.gum(data_dir, "train", open_only=True)}
    listed = " ".join(sorted(genres))
    assert listed == "academic bio conversation court interview news speech textbook vlog voyage"


def test_lexicon(data_dir):
    if not WORDNET.exists():
        pytest.skip("WordNet is not installed")
    tables = build_lexicon(WORDNET, data_dir / "names" / "ukprocessed.csv", [])

    def entries(words):
        return look_up(tables, np.array([get_string_id(word) for word in words.split()], "uint64"))

    categories = [
        CATEGORIES.names[code] for code in entries("nurses cook mice committee qzx").category
    ]
    assert categories == ["person", "person", "animal", "group", "unknown"]
    genders = [NAME_GENDERS.names[code] for code in entries("maria peter table").name_gender]
    assert genders == ["female", "male", "no first name"]


@pytest.mark.parametrize("text", ["", "Name;count.male;count.female\nAda;0;9\n"])
def test_a_damaged_table_of_names_is_refused(tmp_path, text):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(BpmError, match="not the table of names"):
        list(_first_names(tmp_path / "names.csv"))


def test_boundaries_follow_the_data(base, tmp_path, resolver):
    text = "The owner of the shop smiled."
    weights = load_weights("en_max_margin")
    docs = [marked_doc(base, "{The owner|1} of the shop smiled.")] * 5
    boundaries, _ = train_boundaries([choices_of(doc) for doc in docs])
    weights.tables = {**weights.tables, "boundaries": boundaries}
    weights.save(tmp_path / "w.npz")
    assert chains(resolver(singletons=True)(text))[0] == ["The owner of the shop"]
    assert chains(resolver(singletons=True, weights=str(tmp_path / "w.npz"))(text))[0] == [
        "The owner"
    ]
