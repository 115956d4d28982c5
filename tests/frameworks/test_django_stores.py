"""Which store a Django project gets, in service and under each test runner."""

import os
import sys

import pytest
import tickmint
from django_project import (
    allow_test_databases,
    append,
    configure,
    database_setting,
    manage,
    migrate,
    refusal,
    shell,
    start,
)
from rig.expect import blocks
from rig.process import run

(MODELS,) = blocks("django.md", "Models", "python")
DRAW = """
    import tickmint
    from tickmint.django import next_id, order_numbers
    for draw in (next_id, lambda: order_numbers().next_number(business=1, region=0)):
        try: print(bool(draw()))
        except tickmint.TickmintError as error: print(error.code)
"""


def test_the_default_database_is_a_store_that_others_share(folder, database):
    name = start(MODELS, database)
    authority = str(database.folder / "ca.pem")
    options = {"sslmode": "verify-full", "sslrootcert": authority}
    if database.scheme == "mysql":
        options = {"ssl": {"ca": authority}, "init_command": "SET sql_mode='STRICT_TRANS_TABLES'"}
    configure(f"DATABASES['default'] |= {{'HOST': 'localhost', 'OPTIONS': {options}}}")
    migrate()
    (number,) = shell("""
        from django.db import transaction
        from tickmint.django import order_numbers
        with transaction.atomic():
            Order.objects.create()
            print(order_numbers("N{serial:4}", "notes").next_number())
            transaction.set_rollback(True)
    """)
    with tickmint.OrderNumbers(
        store=database.url(name), name="notes", format="N{serial:4}"
    ) as other:
        assert other.next_number() > number == "N0001"
    assert any(key.startswith("snowflake/default/") for key in database.marks(name))


def test_an_alias_its_schema_and_its_role_are_followed(folder, servers):
    server = servers("postgres")
    default, other = start(MODELS, server), server.new_store()
    role = f"owner_{other}"
    setup = f"CREATE ROLE {role} ROLE app", f"CREATE SCHEMA sales AUTHORIZATION {role}"
    server.sql(*setup, database=other)
    options = {"options": "-c search_path=sales,public", "assume_role": role}
    configure(f"DATABASES['ids'] = {database_setting(server, other) | {'OPTIONS': options}}")
    configure(blocks("django.md", "Settings", "python")[0].replace('"default",', '"ids",'))
    assert shell(DRAW) == ["True", "True"]
    query = "SELECT schemaname, tableowner FROM pg_tables WHERE tablename = 'tickmint_marks'"
    assert server.sql(query, database=other) == [("sales", role)]
    assert server.marks(default) == {}


@pytest.mark.parametrize(
    ("setting", "variables", "outcome"),
    [
        ("", {"TICKMINT_STORE": "own.db"}, "True True"),
        ("TICKMINT = {'name': 'orders'}", {"TICKMINT_STORE": "own.db"}, "True True"),
        ("import tickmint; tickmint.configure(store='own.db')", {}, "True True"),
        ("", {"TICKMINT_WORKER": "3"}, "True invalid_config"),
        ("TICKMINT = {'worker': 3}", {}, "True invalid_config"),
        ("", {"TICKMINT_STORE": ""}, "invalid_config invalid_config"),
        ("TICKMINT = {'name': 'orders'}", {}, "invalid_config invalid_config"),
        ("TICKMINT = {'store': None}", {}, "invalid_config invalid_config"),
        ("TICKMINT = {'store': 'default'}", {}, "invalid_config invalid_config"),
    ],
)
def test_a_project_that_chose_a_store_never_moves_to_its_database(
    folder, monkeypatch, setting, variables, outcome
):
    start(MODELS)
    configure(setting)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert shell(DRAW) == outcome.split()
    assert (folder / "own.db").exists() == (outcome == "True True")
    assert not (folder / "db.sqlite3.tickmint").exists()
    assert not (folder / "default").exists()


def test_wrong_settings_fail_the_check(folder):
    start(MODELS)
    for setting, message in [
        ({"worker": 5000}, "(tickmint.E001) TICKMINT: worker is 5000; use 0 to 1023"),
        ({"database": "ids"}, "(tickmint.E001) TICKMINT: DATABASES has no alias 'ids'"),
        ({"layout": "twitter"}, 'add "database": "default"'),
        ({"order_numbers": {"default": {"zone": "Mars"}}}, "orders.Order.number: (tickmint.E003)"),
    ]:
        configure(f"TICKMINT = {setting}")
        assert message in refusal("check")


def test_what_only_looks_like_a_test_keeps_the_real_store(folder):
    start(MODELS)
    shell(
        "from django.test.utils import setup_test_environment\nsetup_test_environment()\nif True:"
        + DRAW
    )
    assert (folder / "db.sqlite3.tickmint").exists()


SEED = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial")]
    operations = [
        migrations.RunPython(lambda apps, _: apps.get_model("orders.Order").objects.create())]
"""
TESTS = """
from django.test import SimpleTestCase, TestCase
from freezegun import freeze_time
from tickmint.django import generator, next_id
from tickmint.testing import follow_time
from .models import Order

AT_IMPORT = next_id()

class Plain(SimpleTestCase):
    def test_an_id_needs_no_database(self):
        drawn = [next_id()]
        for _ in range(2):
            with self.settings(TICKMINT={"worker": 7, "test": {"max_lead_ms": 10}}):
                drawn += generator().next_ids(10_000)
                assert generator().layout.decode(drawn[-1]).worker == 7
        assert len(set(drawn)) == 20_001

class First(TestCase):
    def test_orders_do_not_meet_the_one_from_the_migration(self):
        with self.assertNumQueries(1):
            Order.objects.bulk_create(Order() for _ in range(30))
        assert Order.objects.count() == 31

class Second(First):
    @classmethod
    def setUpTestData(cls):
        follow_time()
        cls.addClassCleanup(follow_time, False)

    def test_values_follow_a_frozen_time(self):
        for day in ("2025-03-01", "2021-07-04"):
            with freeze_time(day):
                order = Order.objects.create()
            assert str(generator().layout.decode(order.id).datetime.date()) == day
            assert order.number.startswith(day[2:].replace("-", ""))
"""


@pytest.mark.parametrize("has_own_store", [False, True], ids=["database", "file"])
def test_no_runner_touches_a_real_store_or_leaves_anything_behind(folder, servers, has_own_store):
    server = servers("postgres")
    name = start(MODELS, server)
    allow_test_databases(server, name)
    manage("makemigrations")
    append("orders/migrations/0002_seed.py", SEED)
    append("orders/test_orders.py", TESTS)
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "shop.settings"}
    pytest_django = (
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:hypothesispytest",
        "-p",
        "no:schemathesis",
        "orders",
    )
    if has_own_store:
        configure("TICKMINT = {'store': 'real.db'}")
        manage("test", "--keepdb")
        manage("test", "--keepdb")
        assert "4 passed" in run(*pytest_django, env=environment)
    else:
        manage("test", "orders.test_orders.Plain")
        manage("test", "--parallel", "2")
        spawning = "import multiprocessing\nmultiprocessing.set_start_method('spawn', force=True)"
        configure(spawning)
        manage("test", "--parallel", "2")
        assert "4 passed" in run(*pytest_django, "-n", "2", env=environment)
    assert server.marks(name) == {}
    assert not (folder / "real.db").exists()
    assert server.sql(f"SELECT datname FROM pg_database WHERE datname LIKE 'test_{name}%'") == []


@pytest.mark.parametrize(
    "setting",
    [
        "os.environ |= {'TICKMINT_STORE': 'own.db', 'TICKMINT_WORKER': '3'}",
        "os.environ |= {'TICKMINT_STORE': 'own.db', 'TICKMINT_WORKER': '3'}; TICKMINT = {}",
        "tickmint.configure(store='own.db', worker=3); TICKMINT = {'order_numbers': {}}",
    ],
)
def test_the_fields_do_not_compete_with_the_default_generator_for_its_worker(folder, setting):
    start(MODELS)
    configure(f"import os, tickmint\n{setting}")
    shell("""
        import tickmint, tickmint.django
        ids = [draw() for draw in (tickmint.next_id, tickmint.django.next_id) * 20_000]
        assert ids == sorted(set(ids))
    """)
