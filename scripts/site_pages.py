"""Lays the manual out for Zensical: site_pages.py FOLDER.

The pages are written for GitHub, which shows any file or folder that they link to. Here each of
those becomes a page of source code.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#\s]+")
# docs.mk builds these, but for Swift's, beside the pages.
BUILT = [
    {
        "API reference": [
            {"Python": "api/python/index.html"},
            {"JavaScript": "api/js/index.html"},
            {"Rust": "api/rust/tickmint/index.html"},
            {"Java": "api/java/index.html"},
            {"Swift": "bindings-uniffi/swift/Sources/Tickmint.md"},
        ]
    },
    {"Playground": "playground/index.html"},
]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def tracked(pattern: Path | str) -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", pattern], cwd=ROOT, text=True)
    return [ROOT / name for name in names.splitlines()]


def listing(source: Path) -> str:
    """A page that shows a file, or all the files of a folder. It is left out of the search."""
    page = f"---\nsearch:\n  exclude: true\n---\n\n# `{source.relative_to(ROOT)}`\n"
    for file in tracked(source):
        if file != source:
            page += f"\n## `{file.relative_to(source)}`\n"
        page += f"\n`````{file.suffix[1:] or 'text'}\n{file.read_text('utf-8')}\n`````\n"
    return page


def copy(page: Path, pages: Path) -> None:
    """Copies a page and whatever it links to."""

    def follow(link: re.Match[str]) -> str:
        source = (page.parent / link[0]).resolve()
        target = pages / source.relative_to(ROOT)
        # What does not exist is code that looks like a link, or a fault that Zensical reports.
        if source.suffix in (".md", ".png", ".svg") or not source.exists():
            return link[0]
        write(target.with_name(f"{target.name}.md"), listing(source))
        return f"{link[0].rstrip('/')}.md"

    text = LINK.sub(follow, page.read_text("utf-8"))
    # GitHub continues a numbered item at three spaces, and Python-Markdown at four.
    items = re.compile(r"(?<=\n)\d\. .*\n(?:\n* {3}.*\n)+")
    text = items.sub(lambda item: item[0].replace("\n   ", "\n    "), text)
    write(pages / page.relative_to(ROOT), text)


def menu() -> list[object]:
    """The sections of the contents, with the first link of each line."""
    sections: list[object] = []
    for section in (ROOT / "docs/README.md").read_text("utf-8").split("\n## ")[1:]:
        entries = [
            {title: (ROOT / "docs" / path).resolve().relative_to(ROOT).as_posix()}
            for title, path in re.findall(r"^- \[(.+?)\]\((.+?)\)", section, re.MULTILINE)
        ]
        sections.append({section.splitlines()[0]: entries})
    return [{"Home": "README.md"}, {"Contents": "docs/README.md"}, *sections, *BUILT]


def main(folder: Path) -> None:
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *tracked("examples/*.md")]:
        copy(page, folder / "pages")
    shutil.copytree(ROOT / "docs/images", folder / "pages/docs/images")
    # An inline table of TOML differs from JSON only in this sign.
    nav = json.dumps(menu(), ensure_ascii=False, separators=(", ", " = "))
    settings = (ROOT / "site/zensical.toml").read_text("utf-8")
    write(folder / "zensical.toml", settings.replace("[project]\n", f"[project]\nnav = {nav}\n"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
