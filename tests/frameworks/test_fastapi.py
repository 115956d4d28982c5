"""The FastAPI application of docs/frameworks.md, and the Pydantic and SQLAlchemy types."""

import asyncio
import json
import sys
import uuid
from typing import Annotated

import fastapi
import pydantic
import pytest
import sqlalchemy as sa
import tickmint
from rig.expect import assert_distinct, blocks
from rig.process import run
from rig.web import post_many, request, serving
from tickmint import OrderFormat
from tickmint.pydantic import Id, OrderNumber, Public
from tickmint.sqlalchemy import IdType, OrderNumberType

ID, NUMBER = 501393811046429599, "2310151401000012342"


def test_alembic_bulk_inserts_and_uvicorn_never_repeat(folder, servers, monkeypatch):
    server = servers("postgres")
    database = server.new_store()
    url = server.url(database).replace("postgres:", "postgresql+psycopg:")
    monkeypatch.setenv("DATABASE_URL", url)
    (folder / "app.py").write_text(
        *blocks("frameworks.md", "SQLAlchemy, Pydantic and FastAPI", "python")
    )
    alembic = [sys.executable, "-m", "alembic"]
    run(*alembic, "init", "migrations")
    (folder / "migrations/env.py").write_text(
        "from alembic import context\nimport app\nwith app.engine.begin() as connection:\n"
        "    context.configure(connection, target_metadata=app.Base.metadata)\n"
        "    context.run_migrations()\n"
    )
    run(*alembic, "revision", "--autogenerate")
    (revision,) = folder.glob("migrations/versions/*.py")
    revision.write_text(revision.read_text() + "\nimport tickmint.sqlalchemy\n")
    run(*alembic, "upgrade", "head")
    run(*alembic, "check")
    bulk = """from app import *; import sqlalchemy
rows = [{"number": number} for number in numbers.next_numbers(5000, business=1, region=0)]
with Session(engine) as session, session.begin(): session.execute(sqlalchemy.insert(Order), rows)"""
    run(sys.executable, "-c", bulk)

    with serving("uvicorn app:app --port {port} --workers 4 --no-access-log") as port:
        orders = post_many(port, "/orders", 600)
        number = orders[0]["number"]
        assert request(port, "GET", f"/orders/{number[:8]}%20{number[8:]}") == (200, orders[0])
        (error,) = request(port, "GET", "/orders/23101514O1000012342")[1]["detail"]
        assert (error["type"], error["ctx"]["position"]) == ("bad_character", 8)
        schema = request(port, "GET", "/openapi.json")[1]["components"]["schemas"]["OrderOut"]
    assert [field["type"] for field in schema["properties"].values()] == ["string", "string"]
    stored = [str(key) for (key,) in server.sql("SELECT id FROM orders", database=database)]
    assert len(stored) == 5600
    assert {order["id"] for order in orders} < set(stored)
    assert_distinct(stored + [order["number"] for order in orders])


def test_an_id_is_an_int_in_python_and_a_string_in_json():
    adapter = pydantic.TypeAdapter(list[Id | None])
    assert adapter.validate_python([ID, f" {ID}\n", None]) == [ID, ID, None]
    assert adapter.validate_json(f'["{ID}", 7]') == [ID, 7]
    assert (adapter.dump_python([ID]), adapter.dump_json([ID])) == ([ID], b'["%d"]' % ID)
    for mode in ("validation", "serialization"):
        assert pydantic.TypeAdapter(Id).json_schema(mode=mode)["type"] == "string"
    for wrong in (float(ID), 7.0, True, -1, 2**63, "", "5.01394E+17", b"7"):
        with pytest.raises(pydantic.ValidationError):
            adapter.validate_python([wrong])
    with pytest.raises(pydantic.ValidationError, match="as a string"):
        adapter.validate_json(f"[{ID}]")


def test_an_id_leaves_the_other_members_of_a_union_alone():
    adapter = pydantic.TypeAdapter(list[Id | list[Id] | bool | dict])
    assert adapter.dump_json([5, [5], True, {"a": 5}]) == b'["5",["5"],true,{"a":5}]'


def test_parameters_with_a_default_of_fastapis_are_checked():
    app = fastapi.FastAPI()

    @app.get("/{number}")
    def find(number: OrderNumber = fastapi.Path(), key: Id = fastapi.Query()): ...  # noqa: B008

    (number,), (key,) = app.routes[-1].dependant.path_params, app.routes[-1].dependant.query_params
    assert number.validate(f"#{NUMBER}")[0] == NUMBER
    assert [number.validate("1")[1][0]["type"], key.validate("-5")[1][0]["type"]] == [
        "bad_length",
        "bad_character",
    ]


def test_an_order_number_may_have_several_formats():
    class Either(OrderNumber):
        formats = ("SO{serial:4}", "SO{serial:6}")

    adapter = pydantic.TypeAdapter(Either)
    assert [adapter.validate_python(text) for text in ("so 0042", "so-000042")] == [
        "SO0042",
        "SO000042",
    ]
    for wrong in ("SO00042", 42, "{message}"):
        with pytest.raises(pydantic.ValidationError):
            adapter.validate_python(wrong)


def test_columns_take_typed_text_and_refuse_floats():
    columns = sa.Column("id", IdType()), sa.Column("number", OrderNumberType(str(OrderFormat())))
    table = sa.Table("orders", sa.MetaData(), *columns)
    key, number = table.c
    with sa.create_engine("sqlite://").begin() as connection:
        table.create(connection)
        connection.execute(table.insert(), {"id": str(ID), "number": "2310 1514 0100 0012 342"})
        for condition, count in [
            (key == str(ID), 1),
            (key > -1, 1),
            (key / 2.0 > 1.5, 1),
            (key.like("50%"), 1),
            (number.in_([f"#{NUMBER}", "mistyped"]), 1),
            (number.like("2310%"), 1),
            (number == "2310151401000012324", 0),
        ]:
            assert (
                connection.execute(table.select().where(condition)).all() == [(ID, NUMBER)] * count
            )
        for statement in (
            table.select().where(key == float(ID)),
            table.select().where(key.between(1, float(ID))),
            table.insert().values(number="2310151401000012324"),
            table.update().values(number="2310151401000012324"),
        ):
            with pytest.raises(sa.exc.StatementError, match="Tickmint"):
                connection.execute(statement)


def call(app, path, body=None):
    """Sends JSON to an application, and returns the status and the JSON of the answer."""
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps(body).encode()}

    async def send(message):
        sent.append(message)

    headers = [(b"content-type", b"application/json")]
    scope = {
        "type": "http",
        "method": "POST",
        "path": path,
        "query_string": b"",
        "headers": headers,
    }
    asyncio.run(app(scope, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"])


def test_fastapi_refuses_a_json_number_that_may_have_been_rounded():
    app = fastapi.FastAPI()

    class Basket(pydantic.BaseModel):
        items: list[Id]

        @pydantic.model_validator(mode="wrap")
        @classmethod
        def wrapped(cls, value, handler):
            return handler(value)

    @app.post("/basket", response_model=Basket)
    async def echo(basket: Basket):
        return {"items": [*basket.items, *Basket(items=[ID]).items]}

    @app.post("/one")
    def one(key: Annotated[Id, fastapi.Body(embed=True)]) -> Id:
        return key

    assert call(app, "/basket", {"items": [2**53 - 1]}) == (
        200,
        {"items": [str(2**53 - 1), str(ID)]},
    )
    assert call(app, "/one", {"key": str(ID)}) == (200, str(ID))
    for path, body in ("/basket", {"items": [2**53]}), ("/one", {"key": ID}):
        status, answer = call(app, path, body)
        assert (status, "as a string" in answer["detail"][0]["msg"]) == (422, True)


def test_a_request_gives_a_public_id_and_never_the_id_itself():
    exec(*blocks("frameworks.md", "Public IDs in Pydantic", "python"), {"__name__": __name__})
    app, public = fastapi.FastAPI(), tickmint.PublicId("ord", key="5a" * 32)
    order_id, shown = Annotated[int, Public(public)], public.encode(7)

    class Link(pydantic.BaseModel):
        order: order_id
        user: Annotated[uuid.UUID, Public(tickmint.PublicId("usr"))] | None = None

    @app.post("/{key}", response_model=Link)
    def link(key: order_id, body: Link):
        assert key == body.order == 7
        return {"order": key, "user": body.user}

    sent = {"order": shown, "user": "usr_01h455vb4pex5vsknk084sn02q"}
    assert call(app, f"/{shown}", sent) == (200, sent)
    assert Link(**sent).user == uuid.UUID("01890a5d-ac96-774b-bcce-b302099a8057")
    for path, order in (
        ("/7", shown),
        (f"/{shown}", 7),
        (f"/{shown}", "7"),
        (f"/{shown}", shown[:-1]),
    ):
        assert call(app, path, {"order": order})[0] == 422
    with pytest.raises(pydantic.ValidationError, match="must be a string"):
        Link.model_validate_json('{"order": 7}')
    assert app.openapi()["components"]["schemas"]["Link"]["properties"]["order"]["type"] == "string"
