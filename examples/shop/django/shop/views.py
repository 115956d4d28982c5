import json

from django.core.exceptions import BadRequest
from django.db import transaction
from django.forms import modelform_factory
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_GET, require_POST
from tickmint import OrderFormat, TickmintError

from .models import INVOICE_FORMAT, ORDER_FORMAT, Invoice, InvoiceCounter, Order

OrderForm = modelform_factory(Order, fields=["customer", "total_cents"])


def show(order: Order, status: int = 200) -> JsonResponse:
    # JavaScript would round an ID that came as a number.
    body = {"id": str(order.id), "number": order.number, "customer": order.customer}
    return JsonResponse({**body, "total_cents": order.total_cents}, status=status)


def refuse(error: object, status: int = 400) -> JsonResponse:
    return JsonResponse({"error": error}, status=status)


@require_POST
def create(request: HttpRequest) -> JsonResponse:
    try:
        form = OrderForm(dict(json.loads(request.body)))
    except (TypeError, ValueError):
        raise BadRequest("the body must be a JSON object") from None
    return show(form.save(), status=201) if form.is_valid() else refuse(form.errors)


@require_GET
def find(request: HttpRequest, number: str) -> JsonResponse:
    try:
        OrderFormat(ORDER_FORMAT).parse(number)
    except TickmintError as error:
        return refuse(str(error))
    order = Order.objects.filter(number=number).first()
    return show(order) if order else refuse("there is no such order", status=404)


@require_POST
@transaction.atomic
def invoice(request: HttpRequest, number: str) -> JsonResponse:
    order = get_object_or_404(Order, number=number)
    made = Invoice.objects.create(order=order, number=InvoiceCounter.next_number(INVOICE_FORMAT))
    return JsonResponse({"id": str(made.id), "number": made.number}, status=201)


urlpatterns = [
    path("orders", create),
    path("orders/<number>", find),
    path("orders/<number>/invoice", invoice),
]
