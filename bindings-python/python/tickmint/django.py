"""Model fields for Django. The setting `TICKMINT` holds the options of `Snowflake`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from django import forms
from django.conf import settings
from django.core import checks
from django.core.exceptions import ValidationError
from django.core.signals import setting_changed
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.dispatch import receiver

from . import _default
from ._errors import TickmintError
from ._fields import Formats, parser_of
from ._native import Snowflake, signed_id

__all__ = ["OrderNumberField", "SnowflakeField", "generator", "next_id"]

if TYPE_CHECKING:
    _BigIntegerField = models.BigIntegerField[int | str, int]
    _CharField = models.CharField[str, str]
else:
    _BigIntegerField, _CharField = models.BigIntegerField, models.CharField

_T = TypeVar("_T")
_made: dict[str, Snowflake] = {}


def generator() -> Snowflake:
    """The generator that `settings.TICKMINT` describes, or with no such setting the default one."""
    if not hasattr(settings, "TICKMINT"):
        return _default.generator()
    return _made.get("ids") or _made.setdefault("ids", Snowflake(**settings.TICKMINT))


def next_id() -> int:
    """The next ID of `generator()`. Migrations name this function."""
    return generator().next_id()


@receiver(setting_changed)
def _forget(setting: str, **_: object) -> None:
    if setting == "TICKMINT":
        _made.clear()


@checks.register()
def _check_setting(**_: object) -> list[checks.CheckMessage]:
    try:
        if hasattr(settings, "TICKMINT"):
            generator()
    except (TickmintError, TypeError) as error:
        return [checks.Error(f"TICKMINT: {error}", id="tickmint.E001")]
    return []


def _validated(read: Callable[[Any], _T], value: object) -> _T:
    try:
        return read(value)
    except TickmintError as error:
        raise ValidationError(str(error), code=error.code) from None


class SnowflakeField(_BigIntegerField):
    """A 64-bit column that gives each new object an ID: `SnowflakeField(primary_key=True)`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # A migration that adds the column gives all rows one default. Unique, that fails instead.
        unique = not options.get("primary_key")
        super().__init__(
            *arguments, **{"default": next_id, "editable": False, "unique": unique, **options}
        )

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, {"unique": False, **options, "editable": self.editable}

    def to_python(self, value: object) -> int | None:
        return None if value is None else _validated(signed_id, value)

    def get_prep_value(self, value: object) -> Any:
        # Django's own conversion would take a float, which has lost the ID's last digits.
        return super().get_prep_value(signed_id(value) if isinstance(value, float) else value)


class OrderNumberField(_CharField):
    """An order number, which forms, look-ups and `save` take as people type it.

    `formats` are the templates that it may have. The default is the default format alone.
    """

    def __init__(self, *arguments: Any, formats: Formats = (), **options: Any) -> None:
        self.parser = parser_of(formats)
        super().__init__(*arguments, **{"max_length": 128, **options})

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, {**options, "formats": list(map(str, self.parser.formats))}

    def to_python(self, value: object) -> str | None:
        if value is None or value == "":
            return None if value is None else ""
        return _validated(self.parser.parse, value).text

    def get_prep_value(self, value: object) -> Any:
        # A search for something that is no order number finds nothing, and does not fail.
        if isinstance(value, str) and not self.parser.is_valid(value):
            return value
        return self.to_python(value)

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        value = super().pre_save(model_instance, add)
        if isinstance(value, str):
            setattr(model_instance, self.attname, value := self.to_python(value))
        return value

    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        checked = self.to_python(value) if isinstance(value, str) else value
        return super().get_db_prep_save(checked, connection)

    def formfield(self, *arguments: Any, **options: Any) -> forms.Field | None:
        # The limit is on the number, and not on the blanks and dashes typed with it.
        options.setdefault("max_length", None)
        return super().formfield(*arguments, **options)
