import contextlib
import functools
import os
from pathlib import Path

import pytest
from rig.redis import Redis, Valkey
from rig.service import SERVED, Pair
from rig.sql import Mariadb, Mysql, Pgbouncer, Postgres
from rig.zookeeper import Zookeeper

KINDS = {
    kind.__name__.lower(): kind
    for kind in (Postgres, Pgbouncer, Mysql, Mariadb, Redis, Valkey, Zookeeper)
}


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Gives the server of a kind, which is started on first use."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(
            lambda kind: stack.enter_context(KINDS[kind](tmp_path_factory.mktemp(kind)))
        )


@pytest.fixture(params=list(KINDS))
def server(request, servers):
    return servers(request.param)


@pytest.fixture(params=["postgres", "mysql", "mariadb"])
def database(request, servers):
    return servers(request.param)


@pytest.fixture(params=["sqlite", *KINDS])
def url(request, servers, tmp_path):
    """An empty store of each kind. A test may also ask for one behind the service."""
    kind = request.param.removesuffix(SERVED)
    url = (
        str(tmp_path / "ids.db")
        if kind == "sqlite"
        else servers(kind).url(servers(kind).new_store())
    )
    if kind == request.param:
        yield url
    else:
        with Pair(tmp_path, url) as pair:
            yield pair.url


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder and state directory, in which both packages are installed."""
    (tmp_path / "node_modules").symlink_to(Path(__file__).parent / "node_modules")
    for name in [name for name in os.environ if name.startswith("TICKMINT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TICKMINT_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return tmp_path
