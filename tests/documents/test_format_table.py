import re

import pytest

from spacy_bpm.documents.format_table import FORMATS, code_at
from spacy_bpm.formats.writing import Writer, writer_for


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_all_that_the_table_names_exists(format):
    assert format.reader or format.output
    assert all(callable(code_at(place)) for place in (format.reader, format.writer) if place)
    assert not format.output or isinstance(writer_for(format.name, None, False), Writer)
    assert not format.beginning or not re.match(format.beginning, "Anna left.\n")


def test_no_suffix_is_read_as_two_formats():
    suffixes = [
        suffix for format in FORMATS.values() if format.reader for suffix in format.suffixes
    ]
    assert len(suffixes) == len(set(suffixes))
