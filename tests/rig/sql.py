"""PostgreSQL, pgbouncer, MySQL and MariaDB."""

import signal

import psycopg
import pymysql

from .process import BIN, CACHE, PASSWORD, QUOTED_PASSWORD, UNPRIVILEGED, Server, eventually, run


class Sql(Server):
    writes = (b"UPDATE",)

    def url(self, name, host="127.0.0.1", port=None, password=QUOTED_PASSWORD):
        return f"{self.scheme}://app:{password}@{host}:{port or self.port}/{name}"

    def sql(self, *statements, database=None):
        """Runs statements as the superuser, and returns the rows of the last."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def ready(self):
        return self.sql("SELECT 1")

    def marks(self, name):
        try:
            rows = self.sql("SELECT name, mark FROM tickmint_marks", database=name)
        except (psycopg.errors.UndefinedTable, pymysql.ProgrammingError):
            return {}
        return {key.decode() if isinstance(key, bytes) else key: mark for key, mark in rows}

    def drop(self, name):
        self.sql("DROP TABLE tickmint_marks", database=name)


def base_backup(port, target, *options):
    source = f"host=127.0.0.1 port={port} user=root"
    run(BIN / "pg_basebackup", "-d", source, "-D", target, "-c", "fast", "-N", *options)


class Postgres(Sql):
    scheme = "postgres"
    stop_signal = signal.SIGINT

    def __init__(self, folder, primary_port=None):
        super().__init__(folder)
        self.data = self.folder / "data"
        if primary_port:
            base_backup(primary_port, self.data, "-R")
            return
        run(*UNPRIVILEGED, BIN / "initdb", "-D", self.data, "-U", "root", "-N", "-A", "trust")
        rules = ["all root 127.0.0.1/32 trust", "replication root 127.0.0.1/32 trust"]
        rules += ["all all 127.0.0.1/32 scram-sha-256"]
        (self.data / "pg_hba.conf").write_text("".join(f"host {rule}\n" for rule in rules))

    def command(self):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "ssl": "on",
            "ssl_cert_file": self.folder / "server.pem",
            "ssl_key_file": self.folder / "server.key",
            # Nothing outside the data folder is left behind by a kill.
            "dynamic_shared_memory_type": "mmap",
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [*UNPRIVILEGED, BIN / "postgres", "-D", self.data, *options]

    def connect(self, database=None):
        return psycopg.connect(
            host="127.0.0.1",
            port=self.port,
            user="root",
            dbname=database or "postgres",
            autocommit=True,
        )

    def new_store(self):
        name = super().new_store()
        if name == "app0":
            self.sql(f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'")
        self.sql(f"CREATE DATABASE {name} OWNER app")
        return name

    def login(self, name):
        return "-d", f"host=127.0.0.1 port={self.port} user=root dbname={name}"

    def dump(self, name):
        return run(BIN / "pg_dump", *self.login(name), "--clean", "--if-exists")

    def load(self, name, dump):
        options = "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"
        run(BIN / "psql", *self.login(name), *options, input=dump)

    def replica(self, folder):
        return Postgres(folder, self.port)

    def fall_behind(self, primary):
        eventually(lambda: primary.sql("SELECT 1 FROM pg_stat_replication"))
        self.sql("ALTER SYSTEM SET primary_conninfo = ''", "SELECT pg_reload_conf()")
        eventually(lambda: not self.sql("SELECT 1 FROM pg_stat_wal_receiver"))

    def promote(self):
        self.sql("SELECT pg_promote()")


class Pooler(Sql):
    """pgbouncer in transaction mode, before the PostgreSQL on the port `target`."""

    scheme = "postgres"

    def __init__(self, folder, target):
        super().__init__(folder)
        (self.folder / "users").write_text(f'"app" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={target}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nadmin_users = app\n"
            "auth_type = scram-sha-256\nauth_file = users\nclient_tls_sslmode = allow\n"
            "client_tls_cert_file = server.pem\nclient_tls_key_file = server.key\n"
            # By default it would keep clients from a server that is back for 15 seconds.
            "server_login_retry = 1\n"
        )

    def command(self):
        return [*UNPRIVILEGED, "/usr/sbin/pgbouncer", "pgbouncer.ini"]

    def ready(self):
        return psycopg.connect(self.url("pgbouncer")).close() is None


class Pgbouncer(Pooler):
    """With a server of its own behind it."""

    def __init__(self, folder):
        self.postgres = Postgres(folder / "postgres")
        super().__init__(folder, self.postgres.port)
        self.new_store, self.connect = self.postgres.new_store, self.postgres.connect

    def ready(self):
        self.postgres.start()
        return super().ready()

    def kill(self):
        super().kill()
        self.postgres.kill()


class Mysql(Sql):
    scheme = "mysql"
    program = BIN / "mysqld"
    client = CACHE / "mysql-client/bin/mysql"
    dumper = CACHE / "mysql-client/bin/mysqldump"
    dump_options = ("--set-gtid-purged=OFF",)
    own_options = (
        "--mysqlx=0",
        "--gtid-mode=ON",
        "--enforce-gtid-consistency",
        "--performance-schema=OFF",
    )

    def __init__(self, folder):
        super().__init__(folder)
        self.options = ["--no-defaults", f"--datadir={self.folder / 'data'}", "--user=root"]
        # A server that starts deletes the temporary tables that it finds, whoever made them.
        self.options.append(f"--tmpdir={self.folder}")
        self.install()

    def install(self):
        run(self.program, *self.options, "--initialize-insecure")

    def command(self):
        files = {"ssl-ca": "ca.pem", "ssl-cert": "server.pem", "ssl-key": "server.key"}
        return [
            *(self.program, *self.options, *self.own_options, "--socket=socket"),
            *(f"--{name}={self.folder / file}" for name, file in files.items()),
            *("--bind-address=127.0.0.1", f"--port={self.port}", f"--server-id={self.port}"),
        ]

    def connect(self, database=None):
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, autocommit=True
        )

    def new_store(self):
        name = super().new_store()
        self.sql(
            f"CREATE USER IF NOT EXISTS app@localhost IDENTIFIED BY '{PASSWORD}'",
            f"CREATE DATABASE {name}",
            f"GRANT ALL ON {name}.* TO app@localhost",
        )
        return name

    def login(self, name):
        return "--no-defaults", "--host=127.0.0.1", f"--port={self.port}", "--user=root", name

    def dump(self, name):
        options = "--single-transaction", "--skip-comments", *self.dump_options
        return run(self.dumper, *self.login(name), *options)

    def load(self, name, dump):
        run(self.client, *self.login(name), input=dump)

    def replica(self, folder):
        return type(self)(folder)

    def replicate(self, port):
        self.sql(
            "SET GLOBAL read_only = 1",
            f"CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {port}, "
            "SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1",
            "START REPLICA",
        )

    def catch_up(self, primary):
        ((position,),) = primary.sql("SELECT @@gtid_executed")
        eventually(
            lambda: self.sql(f"SELECT WAIT_FOR_EXECUTED_GTID_SET('{position}', 1)") == [(0,)]
        )

    def fall_behind(self, primary):
        self.replicate(primary.port)
        self.catch_up(primary)
        self.sql("STOP REPLICA IO_THREAD")

    def follow(self, primary, port):
        """Becomes a semi-synchronous replica of `primary`, which it reaches on `port`."""
        primary.sql(
            "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'",
            "SET GLOBAL rpl_semi_sync_source_enabled = 1",
            "SET GLOBAL rpl_semi_sync_source_timeout = 4294967295",
        )
        self.sql(
            "INSTALL PLUGIN rpl_semi_sync_replica SONAME 'semisync_replica.so'",
            "SET GLOBAL rpl_semi_sync_replica_enabled = 1",
        )
        self.replicate(port)
        eventually(
            lambda: primary.sql("SHOW STATUS LIKE 'Rpl_semi_sync_source_clients'")[0][1] == "1"
        )

    def promote(self):
        self.sql("STOP REPLICA IO_THREAD")
        eventually(lambda: "has read all relay log" in str(self.sql("SHOW REPLICA STATUS")))
        self.sql("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = 0")


class Mariadb(Mysql):
    program = "/usr/sbin/mariadbd"
    client, dumper = "mariadb", "mariadb-dump"
    own_options = dump_options = ()

    def install(self):
        extras = ["--auth-root-authentication-method=normal", "--skip-test-db", "--force"]
        run("mariadb-install-db", *self.options, *extras)


class LoggingMariadb(Mariadb):
    """With the binary log that replicas need, which MariaDB does not keep by default."""

    own_options = ("--log-bin=binlog", "--log-slave-updates", "--sync-binlog=1")

    def replicate(self, port):
        self.sql(
            "SET GLOBAL read_only = 1",
            f"CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {port}, "
            "MASTER_USER = 'root', MASTER_USE_GTID = slave_pos",
            "START REPLICA",
        )

    def catch_up(self, primary):
        ((position,),) = primary.sql("SELECT @@gtid_binlog_pos")
        eventually(lambda: self.sql(f"SELECT MASTER_GTID_WAIT('{position}', 1)") == [(0,)])
