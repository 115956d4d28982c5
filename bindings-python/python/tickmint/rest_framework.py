"""Fields for Django REST framework, which write IDs as JSON strings."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID

from rest_framework import serializers

from . import django
from ._fields import Formats, id_from_json
from ._native import PublicId
from .django._fields import validated

__all__ = ["IdField", "ModelSerializer", "OrderNumberField", "PublicIdField"]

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
        return validated(id_from_json, data)


class OrderNumberField(serializers.CharField):
    """An order number as people type it. `formats` and `older` are those of the model field."""

    def __init__(self, formats: Formats = (), *, older: str | None = None, **options: Any) -> None:
        self._reader = django.OrderNumberField(formats=formats, older=older)
        self.parser = self._reader.parser
        super().__init__(**options)

    def to_internal_value(self, data: object) -> str:
        number = self._reader.recognize(data) if isinstance(data, str) else None
        return number or validated(self.parser.parse, data).text


class PublicIdField(serializers.CharField):
    """An ID in Python, and one of `public`'s in JSON. With `uuid`, the ID is a UUID.

    For a relation, give it as the `pk_field` of a `PrimaryKeyRelatedField`.
    """

    _kwargs: dict[str, Any]

    def __init__(self, public: PublicId, *, uuid: bool = False, **options: Any) -> None:
        self.public, self.is_uuid = public, uuid
        super().__init__(**options)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        # A serializer copies its fields with their arguments, and a key is not to be copied.
        options = {name: value for name, value in self._kwargs.items() if name != "public"}
        return type(self)(self.public, **options)

    def to_internal_value(self, data: object) -> Any:
        return validated(self.public.decode_uuid if self.is_uuid else self.public.decode, data)

    def to_representation(self, value: int | str | UUID) -> str:
        return self.public.encode(value)


class _RelatedIdField(serializers.PrimaryKeyRelatedField[_Model]):
    def __init__(self, **options: Any) -> None:
        options.setdefault("pk_field", IdField())
        super().__init__(**options)

    def to_representation(self, value: Any) -> str | None:
        return None if value.pk is None else str(value.pk)


class _SlugIdField(serializers.SlugRelatedField[_Model]):
    def to_internal_value(self, data: object) -> _Model:
        return super().to_internal_value(str(validated(id_from_json, data)))

    def to_representation(self, value: Any) -> str:
        return str(super().to_representation(value))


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
            options |= {"formats": model_field.parser.formats, "older": model_field.older}
        return self._for_relation(field, options, model_field.related_model)

    def build_relational_field(self, field_name: str, relation_info: Any) -> Any:
        field, options = super().build_relational_field(field_name, relation_info)
        return self._for_relation(field, options, relation_info.related_model)

    def build_nested_field(self, field_name: str, relation_info: Any, nested_depth: int) -> Any:
        field: Any
        field, options = super().build_nested_field(field_name, relation_info, nested_depth)
        return type(field.__name__, (ModelSerializer,), {"Meta": field.Meta}), options

    def build_property_field(self, field_name: str, model_class: Any) -> Any:
        # A name such as order_id gives the key of a relation.
        fields = model_class._meta.concrete_fields
        if any(field.attname == field_name and _holds_ids(field) for field in fields):
            return IdField, {"read_only": True}
        return super().build_property_field(field_name, model_class)

    def _for_relation(self, field: type, options: dict[str, Any], model: Any) -> Any:
        if field is serializers.PrimaryKeyRelatedField and _holds_ids(model._meta.pk):
            return _RelatedIdField, options
        if field is serializers.SlugRelatedField and _holds_ids(
            model._meta.get_field(options["slug_field"])
        ):
            return _SlugIdField, options
        return field, options


def _holds_ids(field: Any) -> bool:
    return (
        _holds_ids(field.target_field)
        if field.is_relation
        else isinstance(field, django.SnowflakeField)
    )
