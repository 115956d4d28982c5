from django.db import migrations
from tickmint.django import OrderNumberField, SnowflakeField
from tickmint.django.operations import AlterUniqueField, Backfill, ReplaceKeys

FORMATS = ["SO-{YYMMDD}-{shop:2}{serial:6}{luhn}"]


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shop", "0004_old_orders")]
    operations = [
        Backfill("order", "number", at="created_at"),
        ReplaceKeys("order", at="created_at", keep_in="old_id"),
        AlterUniqueField(
            "order", "id", SnowflakeField(auto=True, primary_key=True, serialize=False)
        ),
        AlterUniqueField(
            "order", "number", OrderNumberField(formats=FORMATS, auto={"shop": 1}, unique=True)
        ),
    ]
