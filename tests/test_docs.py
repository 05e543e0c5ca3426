"""Run the examples of the README and the manual.

A page's blocks run in order, in an empty folder. Every ```python block runs, in one namespace for
the page, and so does every block opened with ```sh run. A ```text block right after one of them is
its exact output; for a shell block that includes standard error.
"""

import io
import os
import re
import subprocess
import sysconfig
import textwrap
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
FENCE = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)^\1\2 *$", re.MULTILINE | re.DOTALL)


class Example(NamedTuple):
    language: str
    line: int
    code: str
    output: str | None


def examples_in(markdown):
    blocks = list(FENCE.finditer(markdown))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if (language := block[3].strip()) in ("python", "sh run"):
            has_output = (
                following
                and following[3].strip() == "text"
                and not markdown[block.end() : following.start()].strip()
            )
            output = (
                textwrap.dedent(following[1] + "|\n" + following[4])[2:] if has_output else None
            )
            line = markdown.count("\n", 0, block.start()) + 1
            yield Example(language, line, textwrap.dedent(block[4]), output)


def run_shell(code):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", code],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == 0, f"{code}\n{result.stdout}"
    return result.stdout


def run_page(page):
    namespace = {"__name__": "__main__"}
    for language, line, code, output in examples_in(page.read_text("utf-8")):
        if language == "python":
            with redirect_stdout(io.StringIO()) as stream:
                # The blank lines make a traceback point at the page's own line.
                exec(compile("\n" * line + code, str(page), "exec"), namespace)
            printed = stream.getvalue()
        else:
            printed = run_shell(code)
        if output is not None:
            assert printed.rstrip("\n") == output.rstrip("\n"), f"{page.name}, line {line}"


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their examples need torch or LangChain.
SLOW_PAGES = ("languages.md", "retrieval.md")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name in SLOW_PAGES))
        for page in PAGES
        if any(examples_in(page.read_text("utf-8")))
    ],
)
def test_examples_run_and_print_what_the_page_shows(page):
    run_page(page)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text("utf-8")))
    for link, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), f"{link}#{anchor}"


@pytest.mark.parametrize(
    "markdown",
    [
        "```python\nx = 1\n```\n\n```python\nprint(x)\n```\n\n```text\n2\n```\n",
        "- item\n  ```python\n  print(1)\n  ```\n  ```text\n  2\n  ```\n",
        "```sh run\necho 1\n```\n```text\n2\n```\n",
        "```sh run\nfalse\necho 1\n```\n",
    ],
)
def test_a_wrong_example_fails(markdown, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(markdown)
    with pytest.raises(AssertionError):
        run_page(page)
