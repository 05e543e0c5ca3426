"""Install spaCy pipelines into the running Python's environment, unless they are there already.

A pipeline comes from conda-forge where micromamba, mamba or conda is on PATH, and otherwise, or
when that fails, from `spacy download`.
"""

import argparse
import importlib.util
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

DEFAULT_PIPELINE = "en_core_web_sm"
# The version follows spaCy's, which pyproject.toml holds at 3.8.
PIPELINE_VERSION = "3.8"
CONDA_TOOLS = ("micromamba", "mamba", "conda")


def install_from_conda_forge(pipeline: str, tool: str, site_packages: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "pipeline")
        command = [tool, "create", "--yes", "--quiet", "--prefix", str(prefix), "--no-deps"]
        command += ["--override-channels", "--channel", "conda-forge"]
        command.append(f"spacy-model-{pipeline}={PIPELINE_VERSION}")
        if subprocess.run(command, stdout=sys.stderr).returncode:
            return False
        # The folder that holds the package differs with the tool and its version.
        metadata = next(prefix.rglob(f"{pipeline}-*.dist-info"), None)
        if metadata is None:
            return False
        # Moved in last, so that an interrupted copy does not pass for an installed pipeline.
        with tempfile.TemporaryDirectory(dir=site_packages) as staging:
            package = shutil.copytree(metadata.with_name(pipeline), Path(staging, pipeline))
            shutil.copytree(metadata, site_packages / metadata.name, dirs_exist_ok=True)
            package.rename(site_packages / pipeline)
    return True


def install(pipeline: str) -> None:
    if importlib.util.find_spec(pipeline):
        return
    for tool in filter(None, map(shutil.which, CONDA_TOOLS)):
        if install_from_conda_forge(pipeline, tool, Path(sysconfig.get_path("purelib"))):
            return
        print(f"{tool} did not deliver {pipeline}; trying the next source.", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "spacy", "download", pipeline]).returncode:
        sys.exit(
            f"Could not get {pipeline}. Check the network connection, or install the pipeline's "
            f"wheel with `{sys.executable} -m pip install FILE`, and run this again."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pipelines", nargs="*", default=[DEFAULT_PIPELINE], help=f"default: {DEFAULT_PIPELINE}"
    )
    for pipeline in parser.parse_args().pipelines:
        install(pipeline)


if __name__ == "__main__":
    main()
