"""An engine of SQLAlchemy's as the store, and what drivers' keywords become."""

import asyncio
import ssl
from urllib.parse import parse_qsl, urlsplit

import pytest
import sqlalchemy as sa
from rig.expect import fails
from rig.process import PASSWORD
from sqlalchemy.ext.asyncio import create_async_engine
from tickmint import Segments
from tickmint._databases import store_of

DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql"}


def draw(store):
    with Segments(store=store, step=10, timeout_ms=30_000) as ids:
        return ids.next_id()


def test_an_engine_shares_marks_with_its_url_whatever_the_password(database):
    name, user = database.new_store(), "o'dd @user"
    password = "a b+c&d=e?f/g#h%41;é:@"
    if database.scheme == "postgres":
        database.sql(f"CREATE ROLE \"{user}\" LOGIN PASSWORD '{password}' IN ROLE app")
    else:
        account = f'"{user}"@localhost'
        database.sql(
            f"CREATE USER {account} IDENTIFIED BY '{password}'",
            f"GRANT ALL ON {name}.* TO {account}",
        )
    first = draw(database.url(name))
    url = sa.URL.create(DRIVERS[database.scheme], user, password, "127.0.0.1", database.port, name)
    engine = sa.create_engine(url)
    assert first < draw(engine) < draw(database.url(name))
    assert engine.pool.checkedin() == 0


def test_connect_args_say_where_the_server_is_and_how_to_verify_it(database):
    name = database.new_store()

    def engine(authority):
        path = str(database.folder / authority)
        tls = {"sslmode": "verify-full", "sslrootcert": path}
        tls = tls if database.scheme == "postgres" else {"ssl": {"ca": path}}
        login = {"host": "localhost", "port": database.port, "user": "app", "password": PASSWORD}
        return sa.create_engine(f"{DRIVERS[database.scheme]}:///{name}", connect_args=login | tls)

    assert draw(engine("ca.pem")) == 1
    with fails("store_unavailable", match="certificate"):
        Segments(store=engine("other.pem")).next_id()


def test_mysqls_socket_and_option_file(folder, servers):
    server = servers("mysql")
    name = server.new_store()
    (folder / "my.cnf").write_text(
        f'[client]\ndatabase = {name}\nuser = app\npassword = "{PASSWORD}"\n'
        f"socket = {server.folder / 'data/socket'}\ndefault-character-set = utf8\n"
    )
    assert (
        draw(sa.create_engine("mysql+pymysql://", connect_args={"read_default_file": "my.cnf"}))
        == 1
    )
    assert server.marks(name)


def test_an_asynchronous_engine(servers):
    server = servers("postgres")
    name = server.new_store()
    engine = create_async_engine(server.url(name).replace("postgres", DRIVERS["postgres"]))
    with Segments(store=engine) as ids:
        assert asyncio.run(ids.next_id_async()) == 1
    assert server.marks(name)


def test_sqlites_store_is_beside_it_and_works_while_it_is_locked(folder):
    engine = sa.create_engine("sqlite:///shop.sqlite")
    with engine.connect() as connection:
        connection.exec_driver_sql("BEGIN EXCLUSIVE")
        assert draw(engine) == 1
    assert draw(sa.create_engine("sqlite:///file:shop.sqlite?uri=true")) > 1
    assert draw("./shop.sqlite.tickmint") > 11
    assert draw(sa.create_engine("sqlite://")) == 1


def test_an_engine_whose_destination_cannot_be_read_is_refused(folder):
    listened = sa.create_engine("sqlite:///shop.sqlite")
    sa.event.listen(listened, "do_connect", lambda *_: None)
    context = {"ssl": ssl.create_default_context()}
    with sa.create_engine("sqlite://").connect() as connection:
        for store in (
            connection,
            listened,
            sa.create_engine("sqlite://", creator=lambda: None),
            sa.create_engine("mysql+pymysql://app:secret@127.0.0.1/shop", connect_args=context),
        ):
            with fails("invalid_config", match="give the URL") as caught:
                Segments(store=store)
            assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("driver", "keywords", "expected"),
    [
        ("psycopg2", {"host": ""}, {"host": "/var/run/postgresql,/tmp"}),
        ("psycopg", {"service": "shop"}, {"service": "shop"}),
        (
            "asyncpg",
            {"host": ["a", "b"], "ssl": "require", "server_settings": {"search_path": "x, y"}},
            {"host": "a,b", "sslmode": "require", "options": "-c search_path=x,\\ y"},
        ),
        (
            "MySQLdb",
            {"host": "db", "ssl": {"ca": "c"}},
            {"host": "db", "ssl_ca": "c", "ssl_mode": "verify-ca"},
        ),
        (
            "MySQLdb",
            {"host": "db", "unix_socket": "/s", "ssl_mode": "REQUIRED"},
            {"host": "db", "ssl_mode": "REQUIRED"},
        ),
        ("MySQLdb", {"unix_socket": "/s", "passwd": "p"}, {"unix_socket": "/s", "password": "p"}),
    ],
)
def test_other_drivers_keywords(monkeypatch, driver, keywords, expected):
    for name in ("PGHOST", "PGHOSTADDR", "PGSERVICE"):
        monkeypatch.delenv(name, raising=False)
    vendor = "mysql" if driver == "MySQLdb" else "postgresql"
    url = urlsplit(store_of(vendor, driver, {"database": "a/b", "user": "u", **keywords}))
    assert (url.path, dict(parse_qsl(url.query))) == ("/a%2Fb", {"user": "u", **expected})
