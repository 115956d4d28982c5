"""Fields for Django REST framework, which write IDs as JSON strings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from rest_framework import serializers

from . import django
from ._json import id_from_json
from ._native import OrderFormat, OrderParser

__all__ = ["IdField", "ModelSerializer", "OrderNumberField"]

_Model = TypeVar("_Model", bound="Model")
if TYPE_CHECKING:
    from django.db.models import Model


class IdField(serializers.CharField):
    """An ID: an int in Python, and a string in JSON."""

    def __init__(self, **options: Any) -> None:
        # A model's integer field passes on its bounds, and `to_internal_value` has narrower ones.
        super().__init__(
            **{n: v for n, v in options.items() if n not in ("min_value", "max_value")}
        )

    def to_internal_value(self, data: object) -> Any:
        return django._validated(id_from_json, data)


class OrderNumberField(serializers.CharField):
    """An order number as people type it. `formats` are the templates that it may have."""

    def __init__(self, formats: Sequence[OrderFormat | str] = (), **options: Any) -> None:
        self.parser = OrderParser(*formats or [OrderFormat()])
        super().__init__(**options)

    def to_internal_value(self, data: object) -> str:
        return django._validated(self.parser.parse, data).text


class _RelatedIdField(serializers.PrimaryKeyRelatedField[_Model]):
    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=IdField(), **options)

    def to_representation(self, value: Any) -> str | None:
        return None if value.pk is None else str(value.pk)


class ModelSerializer(serializers.ModelSerializer[_Model]):
    """Uses the fields above for Tickmint's model fields, and for relations to them."""

    serializer_field_mapping = {  # noqa: RUF012 (the base class declares it)
        **serializers.ModelSerializer.serializer_field_mapping,
        django.SnowflakeField: IdField,
        django.OrderNumberField: OrderNumberField,
    }

    def build_standard_field(self, field_name: str, model_field: Any) -> Any:
        field, options = super().build_standard_field(field_name, model_field)
        if isinstance(model_field, django.OrderNumberField):
            options["formats"] = model_field.parser.formats
        return self._for_relation(field, options, model_field.related_model)

    def build_relational_field(self, field_name: str, relation_info: Any) -> Any:
        field, options = super().build_relational_field(field_name, relation_info)
        return self._for_relation(field, options, relation_info.related_model)

    def build_property_field(self, field_name: str, model_class: Any) -> Any:
        # A name such as order_id gives the key of a relation.
        for field in model_class._meta.concrete_fields:
            if field.attname == field_name and _has_snowflake_key(field.related_model):
                return IdField, {"read_only": True}
        return super().build_property_field(field_name, model_class)

    def _for_relation(self, field: type, options: dict[str, Any], model: Any) -> Any:
        is_ours = field is serializers.PrimaryKeyRelatedField and _has_snowflake_key(model)
        return _RelatedIdField if is_ours else field, options


def _has_snowflake_key(model: Any) -> bool:
    key = model and model._meta.pk
    return isinstance(key, django.SnowflakeField) or bool(
        key and _has_snowflake_key(key.related_model)
    )
