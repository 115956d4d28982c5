"""A project that `django-admin` starts in the working folder, with the app `orders`."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent

from rig.process import PASSWORD, run


def manage(*arguments):
    return run(sys.executable, "manage.py", *arguments)


def refusal(*arguments):
    done = subprocess.run([sys.executable, "manage.py", *arguments], capture_output=True, text=True)
    assert done.returncode != 0, done.stdout
    return done.stderr


def shell(code):
    Path("script.py").write_text("from orders.models import *\n" + dedent(code))
    return manage("shell", "-v0", "-c", "import runpy; runpy.run_path('script.py')").split()


def append(path, code):
    with open(path, "a") as file:
        print(dedent(code), file=file)


def configure(code):
    append("shop/settings.py", code)


def database_setting(server, name):
    engine = "postgresql" if server.scheme == "postgres" else "mysql"
    login = {"HOST": "127.0.0.1", "PORT": server.port, "USER": "app", "PASSWORD": PASSWORD}
    return {"ENGINE": f"django.db.backends.{engine}", "NAME": name, **login}


@functools.cache
def _new_project():
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "django", "startproject", "shop", ".", cwd=folder)
        return {path.relative_to(folder): path.read_text() for path in Path(folder).rglob("*.py")}


def start(models, server=None):
    """Returns the name of its database on `server`. With no server, it is on SQLite."""
    for folder in ("shop", "orders/migrations"):
        Path(folder).mkdir(parents=True)
    for path, text in _new_project().items():
        path.write_text(text)
    for package in ("orders", "orders/migrations"):
        Path(package, "__init__.py").touch()
    append("orders/models.py", models)
    configure("INSTALLED_APPS += ['orders']\nALLOWED_HOSTS = ['127.0.0.1', 'testserver']")
    if server is None:
        return None
    name = server.new_store()
    if server.scheme == "mysql":
        configure("import pymysql\npymysql.install_as_MySQLdb()")
    configure(f"DATABASES['default'] = {database_setting(server, name)}")
    return name


def migrate():
    shell("""
        from django.core.management import call_command
        call_command("makemigrations", interactive=False)
        call_command("migrate")
        call_command("makemigrations", check=True)
    """)


def allow_test_databases(server, name):
    if server.scheme == "postgres":
        server.sql("ALTER ROLE app CREATEDB")
    else:
        server.sql(f"GRANT ALL ON `test_{name}%`.* TO app@localhost")
