import os
from pathlib import Path

import pytest


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder and state directory, in which both packages are installed."""
    (tmp_path / "node_modules").symlink_to(Path(__file__).parents[1] / "node_modules")
    for name in [name for name in os.environ if name.startswith("TICKMINT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TICKMINT_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return tmp_path
