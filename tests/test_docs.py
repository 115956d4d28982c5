"""Runs the examples, and the Python and JavaScript in the docs. Rust's run as doctests."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# Their code needs servers or a project, and fleet/test_migration.py and frameworks/ run it.
RECIPES = ["migration.md", "frameworks.md", "django.md", "shop.md"]
COMMANDS = {"python": [sys.executable], "js": ["node"]}


def blocks():
    for page in [page for page in PAGES if page.name not in RECIPES]:
        found = re.findall(
            r"^```(python|js)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL
        )
        for number, block in enumerate(found, 1):
            yield pytest.param(*block, id=f"{page.name}-{number}")


@pytest.mark.parametrize(("language", "code"), list(blocks()))
def test_code_in_the_docs_runs(language, code, folder):
    program = folder / ("block.py" if language == "python" else "block.mjs")
    program.write_text(code)
    subprocess.run([*COMMANDS[language], program], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    "path",
    [*ROOT.glob("examples/python/*.py"), *ROOT.glob("examples/node/*.mjs")],
    ids=lambda path: path.name,
)
def test_examples_run(path, folder):
    output = subprocess.check_output(
        [*COMMANDS["python" if path.suffix == ".py" else "js"], shutil.copy(path, folder)],
        text=True,
    )
    assert re.search(r"\d{15}", output)
