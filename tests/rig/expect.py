"""Assertions, and the code in the docs."""

import contextlib
import re
from pathlib import Path

import pytest
import tickmint


@contextlib.contextmanager
def fails(code, match=None, kind=tickmint.TickmintError):
    with pytest.raises(kind, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value


def assert_distinct(values):
    assert len(set(values)) == len(values) > 0


def blocks(page, heading, language):
    """The blocks of code in one section of a page under docs/."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text()
    section = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", section, re.MULTILINE | re.DOTALL)
    assert found
    return found
