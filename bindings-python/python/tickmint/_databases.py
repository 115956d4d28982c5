"""The store that an application's own database settings lead to.

Settings become the URL or path of a built-in store. So Tickmint connects by itself, outside the
application's transactions, and shares its marks with other languages that are given that database.
The package imports this module, so its functions import what only they need.
"""

from __future__ import annotations

import os

from ._errors import TickmintValueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_MYSQL_SOCKETS = ("/var/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock")


def store_of(vendor: str, driver: str, keywords: Mapping[str, Any]) -> str:
    """`keywords` are what the framework passes to `connect` in the module named `driver`."""
    given = {name: value for name, value in keywords.items() if value not in (None, "")}
    if vendor == "postgresql":
        return _url("postgres", _postgres(driver, given))
    if vendor in ("mysql", "mariadb"):
        return _url("mysql", _mysql(driver, given))
    if vendor == "sqlite":
        return _beside(os.fspath(given.get("database", ":memory:")))
    raise _refuse(f"a {vendor} database cannot be a store")


def engine_store(engine: Any) -> str:
    """The store of an engine of SQLAlchemy's."""
    import inspect

    engine = getattr(engine, "sync_engine", engine)
    if not hasattr(engine, "pool"):
        raise _refuse("a connection takes part in transactions, so it cannot be a store")
    # `engine.url` lacks `connect_args`, which may name another host or ask for TLS. Only the
    # function that makes the pool's connections has those.
    connect = getattr(engine.pool, "_creator", None)
    held = inspect.getclosurevars(connect).nonlocals if inspect.isfunction(connect) else {}
    if "cparams" not in held or "dialect" not in held or engine.dialect.dispatch.do_connect:
        raise _refuse("this engine connects through a function of its own, which may lead anywhere")
    keywords = dict(held["cparams"])
    if engine.dialect.name == "sqlite":
        keywords.setdefault("database", held.get("cargs_tup", held.get("cargs"))[0])
    return store_of(engine.dialect.name, engine.dialect.driver, keywords)


def _refuse(cause: str) -> TickmintValueError:
    message = f"{cause}; give the URL of a server or the path of a file as the store"
    return TickmintValueError(message, "invalid_config", field="store")


def _beside(database: str) -> str:
    """A file beside SQLite's own, which stays locked while the application's transaction writes."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    if database.startswith("file:"):
        parts = urlsplit(database)
        database = ":memory:" if "mode=memory" in parts.query else url2pathname(parts.path)
    return "memory:" if database == ":memory:" else f"{os.path.realpath(database)}.tickmint"


def _postgres(driver: str, given: dict[str, Any]) -> dict[str, Any]:
    if "dbname" in given:
        given["database"] = given.pop("dbname")
    # asyncpg has its own names for these two.
    if isinstance(given.get("ssl"), str):
        given["sslmode"] = given.pop("ssl")
    settings = [
        "-c {}={}".format(name, value.replace("\\", "\\\\").replace(" ", "\\ "))
        for name, value in given.pop("server_settings", {}).items()
        if name in ("search_path", "role")
    ]
    if settings:
        given["options"] = " ".join([given.get("options", ""), *settings]).strip()
    is_located = given.keys() & {"host", "hostaddr", "service"} or any(
        os.environ.get(name) for name in ("PGHOST", "PGHOSTADDR", "PGSERVICE")
    )
    if not is_located and driver != "pg8000" and os.name == "posix":
        # libpq then uses a socket, in the one of these folders that it was built with.
        given["host"] = "/var/run/postgresql,/tmp"
    if "user" not in given and "service" not in given and not os.environ.get("PGSERVICE"):
        import getpass

        given["user"] = os.environ.get("PGUSER") or getpass.getuser()
    return given


def _mysql(driver: str, given: dict[str, Any]) -> dict[str, Any]:
    if "read_default_file" in given:
        path, group = given.pop("read_default_file"), given.pop("read_default_group", "client")
        given = {**_option_file(path, group), **given}
    for short, name in ("db", "database"), ("passwd", "password"):
        if short in given:
            given[name] = given.pop(short)
    if driver.lower() == "mysqldb":
        # MySQL's C library uses a socket for localhost, and for no other host.
        socket = given.pop("unix_socket", None) or os.environ.get("MYSQL_UNIX_PORT")
        if given.get("host", "localhost") == "localhost":
            socket = socket or next(filter(os.path.exists, _MYSQL_SOCKETS), None)
            given |= {"unix_socket": socket} if socket else {}

    ssl = given.pop("ssl") if isinstance(given.get("ssl"), dict) else {}
    given |= {f"ssl_{name}": ssl[name] for name in ("ca", "capath", "cert", "key") if ssl.get(name)}
    # Given an authority in `ssl`, PyMySQL checks the host's name too, and the C library does not.
    checks_name = given.pop("ssl_verify_identity", False) or (
        ssl.get("ca") and ssl.get("check_hostname", driver.lower() != "mysqldb")
    )
    checks_authority = given.pop("ssl_verify_cert", False) or "ssl_ca" in given
    if given.pop("ssl_disabled", False):
        given["ssl_mode"] = "disable"
    elif checks_name or checks_authority or ssl or "ssl_cert" in given:
        mode = "verify-full" if checks_name else "verify-ca" if checks_authority else "require"
        given.setdefault("ssl_mode", mode)
    return given


def _option_file(path: str, group: str) -> dict[str, str]:
    """What a my.cnf says about reaching the server."""
    import configparser

    parser = configparser.RawConfigParser(allow_no_value=True, strict=False)
    try:
        with open(os.path.expanduser(path), encoding="utf-8") as file:
            parser.read_file(file)
    except (OSError, UnicodeError, configparser.Error):
        # The parser's own message quotes a line, which may hold the password.
        raise _refuse(f"the option file {path} cannot be read") from None
    found = {}
    for section in filter(parser.has_section, ("client", group)):
        for name, value in parser.items(section):
            if name.startswith("!"):
                raise _refuse(f"the option file {path} includes other files")
            name = "unix_socket" if name == "socket" else name.replace("-", "_")
            is_wanted = name in ("host", "port", "unix_socket", "user", "password", "database")
            if value and (is_wanted or name.startswith("ssl_")):
                is_quoted = value[0] == value[-1] and value[0] in "'\""
                found[name] = value[1:-1] if is_quoted else value
    return found


def _url(scheme: str, given: dict[str, Any]) -> str:
    """Passes every plain keyword on, since the store refuses those that it must not pass over."""
    from urllib.parse import quote, urlencode

    parameters: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, list | tuple):
            parameters[name] = ",".join(map(str, value))
        elif isinstance(value, os.PathLike):
            parameters[name] = os.fspath(value)
        elif isinstance(value, str | bytes | int):
            parameters[name] = value
        elif name in ("ssl", "ssl_context", "password"):
            raise _refuse(f"the connection's {name} is an object, which only its driver can use")
    database = quote(parameters.pop("database", ""), safe="")
    return f"{scheme}:///{database}?{urlencode(parameters, quote_via=quote)}"
