"""Put a component that `spacy train` made on top of any base pipeline, ready for `spacy package`.

`spacy assemble` would need a config that lists the base's components, and those differ from one
pipeline to the next.
"""

from pathlib import Path

from spacy_bpm.errors import BpmError
from spacy_bpm.formats.parsing import load_base
from spacy_bpm.training.saving import (
    coreference_pipe,
    load_trained,
    pipeline_folder,
    save_with_base,
)

from .running import run


def assemble(
    trained: Path, output: Path, base: str = "en_core_web_sm", overwrite: bool = False
) -> None:
    """Save the pipeline --base to OUTPUT, with the bpm_coref of the pipeline TRAINED last."""
    source, nlp = load_trained(trained), load_base(base)
    if source.lang != nlp.lang:
        raise BpmError(
            f"{trained} was trained for the language {source.lang!r}, but {base} is for "
            f"{nlp.lang!r}. Name the base pipeline that it was trained with."
        )
    pipe = coreference_pipe(source)
    if pipe.name in nlp.component_names:
        nlp.remove_pipe(pipe.name)
    # With `source=`, spaCy would bring along every word that the trained pipeline has read.
    config = source.config.interpolate()["components"][pipe.name]
    nlp.add_pipe(config.pop("factory"), pipe.name, config=config)
    coreference_pipe(nlp).adopt(pipe.weights)
    with pipeline_folder(output, overwrite) as scratch:
        save_with_base(nlp, scratch)
    print(f"Saved {', '.join(nlp.pipe_names)} to {output}.")


if __name__ == "__main__":
    run(assemble)
