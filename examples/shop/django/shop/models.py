from django.db import models
from django.utils import timezone
from tickmint.django import OrderNumberField, SnowflakeField
from tickmint.django.invoices import GaplessCounter

ORDER_FORMAT = "SO-{YYMMDD}-{shop:2}{serial:6}{luhn}"
INVOICE_FORMAT = "INV-{YYYY}-{serial:6}"


class Tag(models.Model):
    name = models.CharField(max_length=30)


class Order(models.Model):
    id = SnowflakeField(primary_key=True, auto=True)
    number = OrderNumberField(formats=[ORDER_FORMAT], auto={"shop": 1}, unique=True)
    old_id = models.BigIntegerField(null=True, unique=True, editable=False)
    customer = models.CharField(max_length=100)
    total_cents = models.IntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    tags = models.ManyToManyField(Tag)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    item = models.CharField(max_length=100)


class InvoiceCounter(GaplessCounter):
    class Meta:
        db_table = "invoice_counter"


class Invoice(models.Model):
    id = SnowflakeField(primary_key=True, auto=True)
    number = OrderNumberField(formats=[INVOICE_FORMAT], unique=True)
    order = models.ForeignKey(Order, models.PROTECT)
