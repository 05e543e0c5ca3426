"""Coreference resolution for spaCy: `nlp.add_pipe("bpm_coref")`."""
