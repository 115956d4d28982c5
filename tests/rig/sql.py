"""PostgreSQL, pgbouncer, MySQL and MariaDB."""

import psycopg
import pymysql

from .process import BIN, PASSWORD, QUOTED_PASSWORD, UNPRIVILEGED, Server, eventually, run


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


class Postgres(Sql):
    scheme = "postgres"

    def __init__(self, folder, primary_port=None):
        super().__init__(folder)
        self.data = self.folder / "data"
        if primary_port:
            source = f"host=127.0.0.1 port={primary_port} user=root"
            run(BIN / "pg_basebackup", "-d", source, "-D", self.data, "-R", "-c", "fast", "-N")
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


class Pgbouncer(Sql):
    """In transaction mode, with a server of its own behind it."""

    scheme = "postgres"

    def __init__(self, folder):
        super().__init__(folder)
        self.postgres = Postgres(self.folder / "postgres")
        self.new_store, self.connect = self.postgres.new_store, self.postgres.connect
        (self.folder / "users").write_text(f'"app" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nadmin_users = app\n"
            "auth_type = scram-sha-256\nauth_file = users\nclient_tls_sslmode = allow\n"
            "client_tls_cert_file = server.pem\nclient_tls_key_file = server.key\n"
        )

    def command(self):
        return [*UNPRIVILEGED, "/usr/sbin/pgbouncer", "pgbouncer.ini"]

    def ready(self):
        self.postgres.start()
        return psycopg.connect(self.url("pgbouncer")).close() is None

    def kill(self):
        super().kill()
        self.postgres.kill()


class Mysql(Sql):
    scheme = "mysql"
    program = BIN / "mysqld"
    own_options = (
        "--mysqlx=0",
        "--gtid-mode=ON",
        "--enforce-gtid-consistency",
        "--performance-schema=OFF",
    )

    def __init__(self, folder):
        super().__init__(folder)
        self.options = ["--no-defaults", f"--datadir={self.folder / 'data'}", "--user=root"]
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

    def follow(self, primary, port):
        """Becomes a semi-synchronous replica of `primary`, which it reaches on `port`."""
        primary.sql(
            "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'",
            "SET GLOBAL rpl_semi_sync_source_enabled = 1",
            "SET GLOBAL rpl_semi_sync_source_timeout = 4294967295",
        )
        self.sql(
            "INSTALL PLUGIN rpl_semi_sync_replica SONAME 'semisync_replica.so'",
            "SET GLOBAL rpl_semi_sync_replica_enabled = 1, read_only = 1",
            f"CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {port}, "
            "SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1",
            "START REPLICA",
        )
        eventually(
            lambda: primary.sql("SHOW STATUS LIKE 'Rpl_semi_sync_source_clients'")[0][1] == "1"
        )

    def promote(self):
        self.sql("STOP REPLICA IO_THREAD")
        eventually(lambda: "has read all relay log" in str(self.sql("SHOW REPLICA STATUS")))
        self.sql("STOP REPLICA", "SET GLOBAL read_only = 0")


class Mariadb(Mysql):
    program = "/usr/sbin/mariadbd"
    own_options = ()

    def install(self):
        extras = ["--auth-root-authentication-method=normal", "--skip-test-db", "--force"]
        run("mariadb-install-db", *self.options, *extras)
