"""Put a trained component on top of any base pipeline, ready for `spacy package`.

`spacy assemble` would need a config that lists the base's components, and those differ from one
pipeline to the next.
"""

import shutil
from pathlib import Path

from spacy.util import load_config

from spacy_bpm.errors import BpmError
from spacy_bpm.formats.parsing import load_base
from spacy_bpm.training.full_batch import (
    check_replaceable,
    coreference_pipe,
    load_trained,
    save_pipeline,
)

from .running import run

# These describe the base alone. Its licence, sources and requirements hold for the whole, and stay.
_OF_THE_BASE = ("version", "description", "author", "email", "url", "performance")


def assemble(trained: Path, output: Path, base: str = "en_core_web_sm") -> None:
    """Save the pipeline --base to OUTPUT, with the bpm_coref of the pipeline TRAINED last."""
    check_replaceable(output)
    source, nlp = load_trained(trained), load_base(base)
    if source.lang != nlp.lang:
        raise BpmError(
            f"{trained} was trained for the language {source.lang!r}, but {base} is for "
            f"{nlp.lang!r}. Name the base pipeline that it was trained with."
        )
    name = coreference_pipe(source).name
    if name in nlp.component_names:
        nlp.remove_pipe(name)
    # Else spaCy warns that the vectors differ, though the component reads none.
    source.vocab.vectors = nlp.vocab.vectors
    nlp.add_pipe(name, source=source)
    nlp.meta = {key: value for key, value in nlp.meta.items() if key not in _OF_THE_BASE}
    earlier = output / "config.cfg"
    stale = set(load_config(earlier)["nlp"]["pipeline"]) if earlier.exists() else set()
    save_pipeline(nlp, output)
    for other in stale - set(nlp.component_names):  # Another base's would get into the wheel.
        shutil.rmtree(output / other, ignore_errors=True)
    print(f"Saved {', '.join(nlp.pipe_names)} to {output}.")


if __name__ == "__main__":
    run(assemble)
