"""Types for Pydantic 2 and FastAPI. Both are strings in JSON."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, GetPydanticSchema, WithJsonSchema
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from ._errors import TickmintError
from ._json import id_from_json
from ._native import OrderFormat, OrderParser, signed_id

__all__ = ["Id", "OrderNumber", "OrderNumberOf"]


def _validator(read: Callable[[Any], object]) -> CoreSchema:
    def validate(value: object) -> object:
        try:
            return read(value)
        except TickmintError as error:
            context = {"position": error.position, "message": str(error)}
            raise PydanticCustomError(error.code, "{message}", context) from None

    return core_schema.no_info_plain_validator_function(validate)


def _id_schema(_type: object, _handler: GetCoreSchemaHandler) -> CoreSchema:
    return core_schema.json_or_python_schema(
        json_schema=_validator(id_from_json),
        python_schema=_validator(signed_id),
        serialization=core_schema.to_string_ser_schema(),
    )


#: An int in Python. It takes decimal text too, and refuses a float.
Id = Annotated[
    int,
    GetPydanticSchema(_id_schema),
    WithJsonSchema(
        {"type": "string", "pattern": "^[0-9]{1,19}$", "examples": ["501393811046429599"]}
    ),
]


class OrderNumberOf:
    """For `Annotated[str, OrderNumberOf(*formats)]`: an order number, however typed."""

    def __init__(self, *formats: OrderFormat | str) -> None:
        self._parser = OrderParser(*formats)

    def __get_pydantic_core_schema__(self, _type: object, _handler: object) -> CoreSchema:
        return _validator(lambda text: self._parser.parse(text).text)

    def __get_pydantic_json_schema__(self, _schema: object, _handler: object) -> dict[str, str]:
        templates = " or ".join(map(str, self._parser.formats))
        return {"type": "string", "description": f"An order number like {templates}"}


#: An order number of the default format.
OrderNumber = Annotated[str, OrderNumberOf(OrderFormat())]
