"""The model fields."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from django import forms
from django.core import checks
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connections, models, router
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from .._errors import TickmintError
from .._fields import Formats, parser_of
from .._native import OrderNumbers, signed_id
from . import _lookups
from ._counters import id_bounds, lift_counter
from ._generators import next_id, order_numbers
from ._testing import test_run

if TYPE_CHECKING:
    _BigIntegerField = models.BigIntegerField[int | str, int]
    _CharField = models.CharField[str, str]
else:
    _BigIntegerField, _CharField = models.BigIntegerField, models.CharField

_T = TypeVar("_T")
#: The values of a template's own fields, or a function of the object that returns them.
Auto = Mapping[str, int] | Callable[[Any], Mapping[str, int]]


def validated(read: Callable[[Any], _T], value: object) -> _T:
    try:
        return read(value)
    except TickmintError as error:
        raise ValidationError(str(error), code=error.code) from None


def _not_yet() -> None:
    """If its key has a default, Django inserts a new object, and does not first try an update."""


class SnowflakeField(_BigIntegerField):
    """A 64-bit column that gives each new object an ID: `SnowflakeField(primary_key=True)`.

    Args:
        auto: Draws the ID on insert, like an auto-increment key, and not when the object is made.
        keep_counter: Keeps the database's counter on a primary key, for old processes that use it.
    """

    def __init__(
        self, *arguments: Any, auto: bool = False, keep_counter: bool = False, **options: Any
    ) -> None:
        self.auto, self._keep_counter = auto, keep_counter
        self._is_counter_misplaced = keep_counter and not options.get("primary_key")
        default = _not_yet if auto else next_id
        unique = not options.get("primary_key")
        super().__init__(
            *arguments, **{"default": default, "editable": False, "unique": unique, **options}
        )

    @property
    def keep_counter(self) -> bool:
        # A table of history, such as django-simple-history's, copies the key as a plain column.
        return self._keep_counter and self.primary_key

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        options = {"unique": False, **options, "editable": self.editable}
        if self.default is _not_yet:
            del options["default"]
        options |= {flag: True for flag in ("auto", "keep_counter") if getattr(self, flag)}
        return name, path, arguments, options

    def check(self, **options: Any) -> list[checks.CheckMessage]:
        found = super().check(**options)
        if self._is_counter_misplaced:
            found.append(
                checks.Error("keep_counter needs a primary key", obj=self, id="tickmint.E002")
            )
        return found

    def has_default(self) -> bool:
        # A migration would draw one ID, even for sqlmigrate, and write it into every row.
        in_migration = hasattr(self, "model") and self.model.__module__ == "__fake__"
        return super().has_default() and not (in_migration and self.default is next_id)

    def get_default(self) -> Any:
        return next_id() if self.default is next_id else super().get_default()

    def get_pk_value_on_save(self, instance: models.Model) -> Any:
        return next_id() if self.auto else self.get_default()

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        value = super().pre_save(model_instance, add)
        if self.auto and value is None:
            if not add:
                # A backfill may have given the row its ID since the object was read.
                return models.F(self.attname)
            setattr(model_instance, self.attname, value := next_id())
        if add and self.keep_counter and not model_instance._state.adding:
            self._check_not_replaced(value, model_instance._state.db)
        return value

    def _check_not_replaced(self, key: Any, alias: str | None) -> None:
        """Django inserts an object whose row it cannot find, which here would make a second row."""
        rows = self.model._base_manager.using(alias)
        if int(key) not in id_bounds() and not rows.filter(pk=key).exists():
            raise DatabaseError(
                f"{self.model._meta.label} {key} was deleted or given a new key after this object "
                "was read; read it again"
            )

    def get_internal_type(self) -> str:
        # The schema editor keeps a counter for this type, and drops it for any other.
        return "BigAutoField" if self.keep_counter else "BigIntegerField"

    def rel_db_type(self, connection: BaseDatabaseWrapper) -> str | None:
        return models.BigIntegerField().db_type(connection)

    def to_python(self, value: object) -> int | None:
        return None if value is None else validated(signed_id, value)

    def get_prep_value(self, value: object) -> Any:
        # Django's own conversion would take a float, which has lost the ID's last digits.
        return super().get_prep_value(signed_id(value) if isinstance(value, float) else value)

    def get_db_prep_value(
        self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> Any:
        value = value if prepared else self.get_prep_value(value)
        return connection.ops.adapt_integerfield_value(value, "BigIntegerField")


@receiver(post_migrate)
def _lift_counters(app_config: Any, using: str, apps: Any = None, **_: object) -> None:
    """Django's own operations leave the counter low, and SQLite lowers it as it alters a table."""
    for model in apps.get_models() if apps else ():
        meta = model._meta
        is_moving = meta.app_label == app_config.label and getattr(meta.pk, "keep_counter", False)
        if is_moving and meta.can_migrate(using) and router.allow_migrate_model(using, model):
            with connections[using].cursor() as cursor:
                for sql in lift_counter(model, connections[using]):
                    cursor.execute(sql)


class OrderNumberField(_CharField):
    """An order number, which forms, look-ups and `save` take as people type it.

    Args:
        formats: The templates that it may have. The default is the default format alone.
        auto: Draws a number of the first template on insert, unless the object has one. It is the
            values of the template's own fields, or a function of the object that returns them.
        series: The name of the generator that `auto` draws from.
        older: A regular expression for numbers from before Tickmint, which are kept as they are.
    """

    def __init__(
        self,
        *arguments: Any,
        formats: Formats = (),
        auto: Auto | bool | None = None,
        series: str = "default",
        older: str | None = None,
        **options: Any,
    ) -> None:
        self.parser, self.series, self.older = parser_of(formats), series, older
        self.auto: Auto | None = {} if auto is True else None if auto is False else auto
        self._older = None if older is None else re.compile(older)
        self._in_test_database: dict[object, tuple[OrderNumbers, set[str]]] = {}
        if self.auto is not None:
            options.setdefault("blank", options.setdefault("editable", False))
        super().__init__(*arguments, **{"max_length": 128, **options})

    def deconstruct(self) -> tuple[str, str, Sequence[Any], dict[str, Any]]:
        name, path, arguments, options = super().deconstruct()
        options["formats"] = list(map(str, self.parser.formats))
        # A migration cannot name a lambda or a local function.
        if self.auto is not None and "<" not in getattr(self.auto, "__qualname__", ""):
            options |= {"auto": self.auto, "editable": self.editable, "blank": self.blank}
        if self.series != "default":
            options["series"] = self.series
        if self.older is not None:
            options["older"] = self.older
        return name, path, arguments, options

    def check(self, **options: Any) -> list[checks.CheckMessage]:
        found = super().check(**options)
        try:
            if self.auto is not None:
                self.generator()
        except (TickmintError, TypeError) as error:
            found.append(checks.Error(str(error), obj=self, id="tickmint.E003"))
        return found

    def generator(self) -> OrderNumbers:
        """The generator that `auto` draws from."""
        return order_numbers(self.parser.formats[0], self.series)

    def recognize(self, typed: str) -> str | None:
        """The number as it is stored, or None if the text is no number."""
        older = self._as_older(typed)
        return older or (self.parser.parse(typed).text if self.parser.is_valid(typed) else None)

    def _as_older(self, typed: str) -> str | None:
        if self._older is None:
            return None
        trimmed = typed.strip().removeprefix("#").lstrip()
        return next(filter(self._older.fullmatch, (typed, trimmed, trimmed.upper())), None)

    def to_python(self, value: object) -> str | None:
        if value is None or value == "":
            return None if value is None else ""
        older = self._as_older(value) if isinstance(value, str) else None
        return older or validated(self.parser.parse, value).text

    def get_prep_value(self, value: object) -> Any:
        # A search for something that is no order number finds nothing, and does not fail.
        return self.recognize(value) or value if isinstance(value, str) else self.to_python(value)

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        value = super().pre_save(model_instance, add)
        if self.auto is not None and value in (None, ""):
            if not add:
                # A backfill may have given the row its number since the object was read.
                return models.F(self.attname)
            setattr(model_instance, self.attname, value := self._draw(model_instance, self.auto))
        elif isinstance(value, str):
            setattr(model_instance, self.attname, value := self.to_python(value))
        return value

    def _draw(self, instance: models.Model, auto: Auto) -> str:
        numbers, fields = self.generator(), auto(instance) if callable(auto) else auto
        taken = () if test_run() is None else self._found_in_tests(numbers, instance)
        while (number := numbers.next_number(**fields)) in taken:
            pass
        return number

    def _found_in_tests(self, numbers: OrderNumbers, instance: models.Model) -> set[str]:
        """Numbers that a test's store cannot know of, from --keepdb or a parallel run's parent."""
        connection = connections[router.db_for_write(self.model, instance=instance)]
        place = self.model, connection.alias
        reader, taken = self._in_test_database.get(place, (None, set()))
        # A test may only use the databases that it names, and those are open.
        is_usable = connection.connection is not None and router.allow_migrate_model(
            connection.alias, self.model
        )
        if reader is not numbers and is_usable:
            column, table = map(
                connection.ops.quote_name, (str(self.column), self.model._meta.db_table)
            )
            # The driver's own cursor keeps the query out of assertNumQueries.
            with contextlib.closing(connection.connection.cursor()) as cursor:
                cursor.execute(f"SELECT {column} FROM {table}")
                taken = {number for (number,) in cursor.fetchall()}
            self._in_test_database[place] = numbers, taken
        return taken

    def get_db_prep_save(self, value: Any, connection: BaseDatabaseWrapper) -> Any:
        checked = self.to_python(value) if isinstance(value, str) else value
        return super().get_db_prep_save(checked, connection)

    def formfield(self, *arguments: Any, **options: Any) -> forms.Field | None:
        # The limit is on the number, and not on the blanks and dashes typed with it.
        options.setdefault("max_length", None)
        return super().formfield(*arguments, **options)


for _lookup in (_lookups.IContains, _lookups.IExact, _lookups.IStartsWith):
    OrderNumberField.register_lookup(_lookup)
