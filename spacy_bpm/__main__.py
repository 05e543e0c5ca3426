"""`python -m spacy_bpm` is `spacy-bpm`."""

from .cli import main

if __name__ == "__main__":
    main()
