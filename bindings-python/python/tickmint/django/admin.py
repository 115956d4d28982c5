"""What the admin needs beyond the fields' own look-ups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.contrib.admin.utils import (
    NotRelationField,
    get_fields_from_path,
    lookup_spawns_duplicates,
)
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Q

from ._fields import OrderNumberField

__all__ = ["ModelAdmin"]

if TYPE_CHECKING:
    _ModelAdmin = admin.ModelAdmin[Any]
else:
    _ModelAdmin = admin.ModelAdmin


class ModelAdmin(_ModelAdmin):
    """Also finds a number that was pasted with a label, and gives a copy a number of its own."""

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> tuple[Any, bool]:
        # Django looks for each word by itself, and so finds nothing for "Order #2310…".
        condition, may_repeat = Q(), False
        for name in self.get_search_fields(request):
            path = name.lstrip("^=@")
            try:
                field = get_fields_from_path(self.model, path)[-1]
            except (FieldDoesNotExist, NotRelationField):
                continue
            if isinstance(field, OrderNumberField) and (number := field.recognize(search_term)):
                condition |= Q(**{path: number})
                may_repeat |= lookup_spawns_duplicates(self.opts, path)
        if condition and (found := queryset.filter(condition)).exists():
            return found, may_repeat
        return super().get_search_results(request, queryset, search_term)

    def changeform_view(
        self, request: Any, object_id: str | None = None, *rest: Any, **named: Any
    ) -> Any:
        if object_id and "_saveasnew" in request.POST:
            original = self.get_object(request, admin.utils.unquote(object_id))
            request.POST = request.POST.copy()
            for field in self.opts.fields:
                if isinstance(field, OrderNumberField) and field.auto is not None:
                    typed = request.POST.get(field.name, "")
                    if field.recognize(typed) == getattr(original, field.attname, ""):
                        request.POST[field.name] = ""
        return super().changeform_view(request, object_id, *rest, **named)
