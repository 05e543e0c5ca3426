import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent


def copy_project(folder):
    """What `spacy project run` needs, so that a test leaves the checkout as it is."""
    for name in ("configs", "scripts", "corpus/sample"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
