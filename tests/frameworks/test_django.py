"""A project that `django-admin` starts, with the code of docs/django.md, on real servers."""

import json
from textwrap import dedent

import pytest
from django_project import (
    allow_test_databases,
    append,
    configure,
    manage,
    migrate,
    refusal,
    shell,
    start,
)
from footprint import left_alone
from rig.expect import assert_distinct, blocks
from rig.web import post_many, request, serving

URLS = """
from rest_framework import routers, viewsets
from orders.serializers import Line, LineSerializer, Order, OrderSerializer

class Orders(viewsets.ModelViewSet):
    queryset, serializer_class = Order.objects.all(), OrderSerializer

class Lines(viewsets.ModelViewSet):
    queryset, serializer_class = Line.objects.all(), LineSerializer

router = routers.SimpleRouter(trailing_slash=False)
router.register("orders", Orders)
router.register("lines", Lines)
urlpatterns = router.urls
"""


# The models and the first migration of a project that followed the docs of version 0.1.0.
RELEASED_MODELS = """
from django.db import models
from tickmint import OrderNumbers
from tickmint.django import OrderNumberField, SnowflakeField

numbers = OrderNumbers(store="ids.db")

def next_number():
    return numbers.next_number(business=1, region=0)

class Order(models.Model):
    id = SnowflakeField(primary_key=True)
    number = OrderNumberField(default=next_number, unique=True)
"""
RELEASED_MIGRATION = """
import orders.models
import tickmint.django
from django.db import migrations

class Migration(migrations.Migration):
    operations = [migrations.CreateModel("Order", [
        ("id", tickmint.django.SnowflakeField(
            default=tickmint.django.next_id, editable=False, primary_key=True, serialize=False,
            unique=False)),
        ("number", tickmint.django.OrderNumberField(
            default=orders.models.next_number, max_length=128, unique=True,
            formats=["{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}"])),
    ])]
"""


@pytest.fixture
def server(request, servers):
    return servers(getattr(request, "param", "postgres"))


@pytest.fixture
def project(folder, server):
    """Gives the name of its database. Its numbers may also be typed in."""
    (models,) = blocks("django.md", "Models", "python")
    name = start(models.replace("unique=True", "unique=True, editable=True"), server)
    append("orders/serializers.py", *blocks("django.md", "Django REST framework", "python"))
    (folder / "shop/urls.py").write_text(URLS)
    migrate()
    return name


@pytest.mark.parametrize(
    "setting",
    [
        "",
        "TICKMINT = {'store': 'ids.db'}",
        "TICKMINT = {'worker': 7, 'order_numbers': {'default': {'database': 'default'}}}",
    ],
    ids=["database", "file", "worker"],
)
def test_bulk_create_and_gunicorn_never_repeat(project, folder, setting):
    configure(setting)
    values = shell("""
        Order.objects.bulk_create(Order() for _ in range(5000))
        for row in Order.objects.values_list("id", "number"): print(*row)
    """)
    # With --preload, the master has then drawn before it forks.
    with (folder / "shop/wsgi.py").open("a") as wsgi:
        wsgi.write("from django.db import connection\nfrom orders.models import Order\n")
        wsgi.write("for _ in range(100): Order.objects.create()\nconnection.close()\n")
    for flag in ("", "--preload"):
        with serving(f"gunicorn shop.wsgi -b 127.0.0.1:{{port}} -w 4 --threads 2 {flag}") as port:
            orders = post_many(port, "/orders", 300)
        values += [order[name] for order in orders for name in ("id", "number")]
    assert len(values) == 2 * 5600
    assert {type(value) for value in values} == {str}
    assert_distinct(values)


def test_the_api_takes_typed_numbers_and_writes_ids_as_strings(project):
    with serving("gunicorn shop.wsgi -b 127.0.0.1:{port}") as port:

        def post(path, **body):
            return request(port, "POST", path, json.dumps(body))

        _, order = post("/orders", number=" #2310 1514 0100 0012 342")
        assert order["number"] == "2310151401000012342"
        assert "exists" in post("/orders", number="2310-1514-0100-0012-342")[1]["number"][0]
        assert "check digit" in post("/orders", number="2310151401000012324")[1]["number"][0]
        assert post("/orders", number=2310151401000012342)[0] == 400
        _, line = post("/lines", order=order["id"])
        assert line["order"] == order["id"]
        assert request(port, "GET", f"/orders/{order['id']}")[1]["line_set"] == [line["id"]]
        for wrong in (int(order["id"]), float(order["id"]), True, "x", "-1", "9" * 20):
            assert post("/lines", order=wrong)[0] == 400


def test_forms_look_ups_and_saving_take_numbers_as_typed(project):
    shell("""
        import pytest
        from django.core.exceptions import ValidationError
        from django.forms import modelform_factory
        from django.test import override_settings
        from tickmint.django import generator
        from tickmint.rest_framework import ModelSerializer

        form = modelform_factory(Order, fields="__all__")
        assert list(form().fields) == ["number"]
        order = form({"number": "2310 1514 0100 0012 342"}).save()
        assert Order.objects.get(number="#23101514-01000012342", id=str(order.id)) == order
        assert Order.objects.filter(number__startswith="2310").count() == 1
        assert Order.objects.filter(number="mistyped").count() == 0
        assert form({"number": "2.31015E+18"}).has_error("number", "spreadsheet_damage")
        with pytest.raises(ValidationError):
            Order.objects.create(number="2310151401000012324")
        with pytest.raises(ValueError, match="float"):
            Order.objects.get(id=float(order.id))

        class Keys(ModelSerializer):
            class Meta:
                model, fields = Line, ["pk", "order_id"]
        line = Line.objects.create(order=order)
        assert Keys(line).data == {"pk": str(line.id), "order_id": str(order.id)}

        saved = Order.objects.create(number="2310 1514 0100 0000 016")
        assert saved.number == "2310151401000000016"

        with override_settings(TICKMINT={"store": "memory:", "worker": 5}):
            assert generator().layout.decode(Line.objects.create(order=order).id).worker == 5
    """)


def test_nested_objects_and_every_kind_of_relation_have_ids_as_strings(project, folder):
    with (folder / "orders/models.py").open("a") as models:
        models.write(
            dedent("""
            class Shop(models.Model):
                public = SnowflakeField()
                orders = models.ManyToManyField(Order)
            class Till(models.Model):
                line = models.OneToOneField(Line, models.CASCADE, primary_key=True)
                shop = models.ForeignKey(Shop, models.CASCADE, to_field="public")
        """)
        )
    migrate()
    shell(r"""
        import json, re
        from tickmint.rest_framework import ModelSerializer
        order, shop = Order.objects.create(), Shop.objects.create()
        shop.orders.add(order)
        till = Till.objects.create(shop=shop, line=Line.objects.create(order=order))
        for levels in (2, 1, 0):
            class Tills(ModelSerializer):
                class Meta:
                    model, fields, depth = Till, ["line", "shop", "shop_id"], levels
            text = json.dumps(Tills(till).data)
            assert str(shop.public) in text and not re.search(r'[^"\d]\d{15}', text), text
        for sent, is_valid in (str(shop.public), True), (shop.public, False):
            assert Tills(till, {"shop": sent}, partial=True).is_valid() == is_valid
    """)


def test_a_migration_cannot_give_existing_rows_one_id(project, folder):
    shell("Line.objects.bulk_create(Line(order=Order.objects.create()) for _ in range(2))")
    with (folder / "orders/models.py").open("a") as models:
        models.write("    public_id = SnowflakeField()\n")
    manage("makemigrations", "--noinput")
    configure("TICKMINT = {'store': 'unused.db'}")
    assert "DEFAULT" not in manage("sqlmigrate", "orders", "0002")
    assert "contains null values" in refusal("migrate")
    assert not (folder / "unused.db").exists()


def test_a_project_from_the_first_release_goes_on_as_it_was(folder):
    start(RELEASED_MODELS)
    configure("TICKMINT = {'store': 'ids.db'}")
    append("orders/migrations/0001_initial.py", RELEASED_MIGRATION)
    migrate()
    assert len(list(folder.glob("orders/migrations/0*.py"))) == 1
    shell("""
        from django.db.migrations.loader import MigrationLoader
        from django.db.migrations.writer import MigrationWriter

        order = Order()
        assert order.id > 2**53 and len(order.number) == 19
        order.save()
        assert MigrationLoader(None).project_state().apps.get_model("orders.Order")().id > order.id
        written = MigrationWriter.serialize(Order._meta.pk)[0]
        assert written.startswith("tickmint.django.SnowflakeField(default=tickmint.django.next_id")
    """)
    assert not (folder / "db.sqlite3.tickmint").exists()


def test_values_are_drawn_on_insert_and_never_before(folder):
    start("""
        from django.db import models
        from tickmint.django import OrderNumberField, SnowflakeField

        class Order(models.Model):
            id = SnowflakeField(primary_key=True, auto=True)
            public = SnowflakeField(auto=True, null=True)
            shop = models.IntegerField(default=7)
            number = OrderNumberField(
                formats="SO-{shop:2}-{serial:4}", auto=lambda order: {"shop": order.shop},
                older=r"A/\\d+", null=True, unique=True)
            refund = OrderNumberField(formats="RE-{serial:7}", auto=True, series="refunds")
    """)
    migrate()
    shell("""
        import os, pytest
        from django.core.exceptions import ValidationError
        from django.core.management import call_command
        from django.db import connection, transaction
        from django.forms import modelform_factory
        from django.test.utils import CaptureQueriesContext
        from tickmint.rest_framework import OrderNumberField as Serialized

        form = modelform_factory(Order, fields="__all__")
        assert list(form().fields) == ["shop"] and str(form()) and form({"shop": 1}).is_valid()
        Order().full_clean()
        call_command("sqlmigrate", "orders", "0001")
        assert Order().pk is None and not os.path.exists("db.sqlite3.tickmint")

        # SQLite's own file is locked from the first write on.
        with transaction.atomic():
            connection.cursor().execute("DELETE FROM orders_order")
            lost = Order.objects.create()
            transaction.set_rollback(True)
        with CaptureQueriesContext(connection) as queries:
            (first := Order()).save()
        assert [query["sql"].split()[0] for query in queries] == ["INSERT"]
        assert (lost.number, first.number) == ("SO-07-0001", "SO-07-0002")
        assert first.refund == "RE-0000002"
        made = Order.objects.bulk_create([Order(shop=1), Order(shop=2), Order(number="A/17")])
        assert [order.number for order in made] == ["SO-01-0001", "SO-02-0001", "A/17"]
        assert len({value for order in made for value in (order.id, order.public)} - {None}) == 6
        assert Order.objects.get(number=" #a/17 ") == made[2]
        assert Serialized(older=r"A/\\d+").run_validation("a/17") == "A/17"
        with pytest.raises(ValidationError):
            Order.objects.create(number="B/17")

        # An object that was read before a backfill must not undo it.
        Order.objects.filter(pk=first.pk).update(number=None, public=None)
        stale = Order.objects.get(pk=first.pk)
        first.save()
        stale.save()
        stale.refresh_from_db()
        assert (stale.number, stale.public) == (first.number, first.public)
    """)


ADMIN_CHECKS = """
import re
from django.contrib.auth.models import User
from django.test import Client

client = Client()
client.force_login(User.objects.create_superuser("clerk"))

def submit(path, **changes):
    page = client.get(path).content.decode()
    inputs = re.findall(r'<input type="(?:hidden|text)" name="([^"]+)"(?: value="([^"]*)")?', page)
    answer = client.post(path, dict(inputs) | changes)
    assert answer.status_code == 302, re.findall("errorlist.*", answer.content.decode())

submit("/admin/orders/order/add/", **{"line_set-0-item": "tea"})
first = Order.objects.get()
submit(f"/admin/orders/order/{first.pk}/change/")
submit(f"/admin/orders/order/{first.pk}/change/", _saveasnew="1")
assert [order.number[-7:-1] for order in Order.objects.order_by("id")] == ["000001", "000002"]
assert [order.line_set.get().item for order in Order.objects.all()] == ["tea", "tea"]

Order.objects.create(number="2310151401000012342")
Order.objects.create(number="SO-2310-77")

def search(typed):
    page = client.get("/admin/orders/order/", {"q": typed}).content.decode()
    shown = re.findall(r'name="_selected_action" value="(\\d+)"', page)
    return [order.number for order in Order.objects.filter(pk__in=shown)]

for typed in ["2310 1514 0100 0012 342", "# 2310-1514-0100-0012-342", "0100-0012", *LABELLED,
              "2310151401000012342".translate({48 + n: 0xFF10 + n for n in range(10)})]:
    assert search(typed) == ["2310151401000012342"], typed
for typed in ["so231077", "so 2310 77", "SO-2310", "so2310"]:
    assert search(typed) == ["SO-2310-77"], typed
assert search("2310151401000012324") == search("%") == search("@") == []
"""


@pytest.mark.parametrize("is_ours", [False, True], ids=["Django's", "Tickmint's"])
def test_the_admin_adds_copies_and_finds_orders(folder, server, is_ours):
    (models,), (admin,) = (
        blocks("django.md", "Models", "python"),
        blocks("django.md", "The admin", "python"),
    )
    formats = "formats=['{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}', 'SO-{YYMM}-{serial:2}']"
    models = models.replace("unique=True", f"unique=True, editable={is_ours}, {formats}")
    start(models + "    item = models.CharField(max_length=9)", server if is_ours else None)
    if is_ours:
        admin = admin.replace('readonly_fields = ("number",)', "")
    else:
        admin = admin.replace("(ModelAdmin)", "(admin.ModelAdmin)")
    inline = "class Lines(admin.TabularInline):\n    model = Line\nOrderAdmin.inlines = [Lines]"
    append("orders/admin.py", f"{admin}from .models import Line\n{inline}")
    migrate()
    labelled = ["Order #2310151401000012342"] * is_ours
    shell(f"LABELLED = {labelled}\n{ADMIN_CHECKS}")


def test_public_ids_in_urls_and_serializers(folder):
    start(*blocks("django.md", "Models", "python"))
    append("orders/urls.py", *blocks("django.md", "Public IDs", "python"))
    configure("PUBLIC_ID_KEY = '5a' * 32\nROOT_URLCONF = 'orders.urls'")
    migrate()
    shell("""
        import uuid
        from django.test import Client
        from django.urls import reverse
        from orders.urls import *

        order = Order.objects.create()
        shown = public.encode(order.id)
        assert reverse("receipt", args=[order.id]) == f"/receipts/{shown}"
        for typed in (shown, shown.upper()):
            assert Client().get(f"/receipts/{typed}").json() == {"id": shown}
        mistyped = shown[:-1] + ("0" if shown[-1] != "0" else "1")
        for wrong in (mistyped, order.id, "usr" + shown[3:], PublicId("ord").encode(order.id)):
            assert Client().get(f"/receipts/{wrong}").status_code == 404
            assert not RefundSerializer(data={"order": wrong}).is_valid()
        refund = RefundSerializer(data={"order": shown})
        assert refund.is_valid() and refund.validated_data == {"order": order}
        assert refund.data == {"order": shown}

        key, users = uuid.uuid4(), PublicId("usr")
        converter, field = public_id_converter(users, uuid=True)(), PublicIdField(users, uuid=True)
        assert converter.to_python(converter.to_url(str(key))) == key
        assert field.run_validation(field.to_representation(key)) == key
    """)


@pytest.mark.parametrize("server", ["postgres", "mysql", "mariadb"], indirect=True)
def test_migrations_flush_and_the_test_runner_leave_the_store_alone(project, server):
    allow_test_databases(server, project)
    append(
        "orders/tests.py",
        """
        from django.test import TransactionTestCase
        from .models import Order

        class Flushed(TransactionTestCase):
            def test_an_order_is_saved(self):
                print("saved", Order.objects.create().id)
    """,
    )
    with left_alone(server, project, server.url(project)):
        marks = server.marks(project)
        assert "No changes" in manage("makemigrations", "--check")
        manage("flush", "--noinput")
        assert "saved" in manage("test", "--noinput")
        manage("migrate", "orders", "zero")
        assert server.marks(project) == marks
