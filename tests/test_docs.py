"""Runs the examples and the code in the docs, and follows every link.

The Rust, Java and Swift in the docs run with the tests of those languages.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig.expect import assert_distinct, blocks
from rig.process import run

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# Their code needs servers or a project. This file, fleet/test_migration.py and frameworks/ run it.
RECIPES = ["production.md", "migration.md", "frameworks.md", "django.md", "shop.md"]
COMMANDS = {"python": [sys.executable], "js": ["node"]}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


def programs():
    for page in [page for page in PAGES if page.name not in RECIPES]:
        found = [block for block in FENCE.findall(page.read_text()) if block[0] in COMMANDS]
        for number, block in enumerate(found, 1):
            yield pytest.param(*block, id=f"{page.name}-{number}")


@pytest.mark.parametrize(("language", "code"), list(programs()))
def test_code_in_the_docs_runs(language, code, folder, monkeypatch):
    monkeypatch.setenv("TICKMINT_STORE", str(folder / "store.db"))
    program = folder / ("block.py" if language == "python" else "block.mjs")
    program.write_text(code)
    subprocess.run([*COMMANDS[language], program], check=True)


@pytest.fixture
def shell(folder, monkeypatch):
    """Runs commands, with the `tickmint` that the wheel has installed."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return lambda *scripts: run("bash", "-ec", "".join(scripts))


def test_the_commands_of_the_quick_start_run(shell):
    output = shell(*blocks("quick-start.md", "The shell, and other languages", "sh"))
    assert re.fullmatch(r"\d{18,19}\nSO-\d{6}-\d{7}\n[\da-f-]{36}\n", output)


def test_a_fleet_is_set_up_and_restored_as_the_manual_says(shell, servers, monkeypatch):
    server = servers("postgres")
    database = server.new_store()
    code = FENCE.findall((ROOT / "docs/production.md").read_text())
    export, *commands = [text for language, text in code if language == "sh"]
    program = "".join(text for language, text in code if language == "python")
    monkeypatch.setenv(re.match(r"export (\w+)=", export)[1], server.url(database))

    def draw():
        key, number, payment = run(sys.executable, "-c", program).split()[:3]
        return int(key), number, int(payment)

    shell(*commands)
    before, backup = [draw()], server.dump(database)
    before += [draw(), draw()]
    server.load(database, backup)
    after = draw()
    assert_distinct([value for values in before for value in values])
    assert all(old < new for values in before for old, new in zip(values, after, strict=True))
    confirm = blocks("runbook.md", "After a failover, a crash or a restore", "sh")
    assert "There is a seam at" in shell(*confirm)


def prose(page):
    return FENCE.sub("", page.read_text())


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The anchors that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("examples/*/*.md")], ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    listed = {path for path, _ in links(contents)}
    assert set(PAGES) - listed == {contents, ROOT / "README.md"}


@pytest.mark.parametrize("page", [page for page in PAGES if ".zh." in page.name], ids=name)
def test_a_chinese_page_has_the_code_links_and_figures_of_the_english_one(page):
    def facts(page):
        code = [re.sub(r" +(#|//) .*", "", text) for _, text in FENCE.findall(page.read_text())]
        targets = [str(path).replace(".zh.", ".") for path, _ in links(page)]
        return code, targets, set(re.findall(r"\d+(?:\.\d+)*", prose(page)))

    assert facts(page) == facts(page.with_name(page.name.replace(".zh.", ".")))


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
