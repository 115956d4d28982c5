import pytest
from rig.sql import Mysql, Postgres


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture(scope="session")
def mysql(tmp_path_factory):
    with Mysql(tmp_path_factory.mktemp("mysql")) as server:
        yield server


@pytest.fixture(scope="session")
def jdbc_url():
    """Gives a database's URL as applications commonly write it."""

    def url(server, name):
        if isinstance(server, Postgres):
            return f"jdbc:postgresql://127.0.0.1:{server.port}/{name}?reWriteBatchedInserts=true"
        usual = "useUnicode=true&characterEncoding=utf8&serverTimezone=UTC&useSSL=true"
        return f"jdbc:mysql://127.0.0.1:{server.port}/{name}?{usual}&allowPublicKeyRetrieval=true"

    return url
