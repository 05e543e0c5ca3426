"""Training. Annotating text imports none of it."""
