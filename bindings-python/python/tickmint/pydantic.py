"""Types for Pydantic 2 and FastAPI. Both are strings in JSON."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic_core import (
    CoreSchema,
    PydanticCustomError,
    PydanticSerializationUnexpectedValue,
    core_schema,
)

from ._errors import TickmintError
from ._fields import Formats, id_from_json, parser_of
from ._native import signed_id

__all__ = ["Id", "OrderNumber"]


def _validator(read: Callable[[Any], object]) -> CoreSchema:
    def validate(value: object) -> object:
        try:
            return read(value)
        except TickmintError as error:
            context = {"position": error.position, "message": str(error)}
            raise PydanticCustomError(error.code, "{message}", context) from None

    return core_schema.no_info_plain_validator_function(validate)


def _write_id(value: object) -> str:
    if type(value) is not int:
        # A union then tries its other members.
        raise PydanticSerializationUnexpectedValue("an ID is an int")
    return str(value)


# They are classes, as FastAPI drops `Annotated` from a parameter that has a default of `Query()`.
if TYPE_CHECKING:
    Id = int
    OrderNumber = str
else:

    class Id(int):
        """Gives a plain int. It takes decimal text too, and refuses a float."""

        @classmethod
        def __get_pydantic_core_schema__(cls, _type: object, _handler: object) -> CoreSchema:
            writer = core_schema.plain_serializer_function_ser_schema(_write_id, when_used="json")
            return core_schema.json_or_python_schema(
                _validator(id_from_json), _validator(signed_id), serialization=writer
            )

        @classmethod
        def __get_pydantic_json_schema__(cls, _schema: object, _handler: object) -> object:
            return {
                "type": "string",
                "pattern": "^[0-9]{1,19}$",
                "examples": ["501393811046429599"],
            }

    class OrderNumber(str):
        """Takes a number as typed, and gives it as issued. A subclass may set other `formats`."""

        formats: Formats = ()

        @classmethod
        def __get_pydantic_core_schema__(cls, _type: object, _handler: object) -> CoreSchema:
            parser = parser_of(cls.formats)
            return _validator(lambda text: parser.parse(text).text)

        @classmethod
        def __get_pydantic_json_schema__(cls, _schema: object, _handler: object) -> object:
            templates = " or ".join(map(str, parser_of(cls.formats).formats))
            return {"type": "string", "description": f"An order number like {templates}"}
