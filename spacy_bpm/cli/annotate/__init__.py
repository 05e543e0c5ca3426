"""The parts of `spacy-bpm annotate`."""
