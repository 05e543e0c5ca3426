"""The steps of project.yml that are particular to its corpora."""
