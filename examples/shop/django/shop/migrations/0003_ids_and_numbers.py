from django.db import migrations, models
from tickmint.django import OrderNumberField, SnowflakeField
from tickmint.django.operations import AddUniqueField, AlterUniqueField

FORMATS = ["SO-{YYMMDD}-{shop:2}{serial:6}{luhn}"]


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shop", "0002_wide_key")]
    operations = [
        AddUniqueField(
            "order",
            "number",
            OrderNumberField(formats=FORMATS, auto={"shop": 1}, null=True, unique=True),
        ),
        AddUniqueField(
            "order", "old_id", models.BigIntegerField(editable=False, null=True, unique=True)
        ),
        AlterUniqueField(
            "order",
            "id",
            SnowflakeField(auto=True, keep_counter=True, primary_key=True, serialize=False),
        ),
    ]
