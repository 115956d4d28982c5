from django.db import migrations, models
from tickmint.django import OrderNumberField, SnowflakeField


class Migration(migrations.Migration):
    dependencies = [("shop", "0005_finish")]
    operations = [
        migrations.CreateModel(
            "InvoiceCounter",
            [
                (
                    "first_number",
                    models.CharField(max_length=128, primary_key=True, serialize=False),
                ),
                ("last_serial", models.BigIntegerField()),
            ],
            options={"db_table": "invoice_counter"},
        ),
        migrations.CreateModel(
            "Invoice",
            [
                ("id", SnowflakeField(auto=True, primary_key=True, serialize=False)),
                ("number", OrderNumberField(formats=["INV-{YYYY}-{serial:6}"], unique=True)),
                ("order", models.ForeignKey("shop.order", models.PROTECT)),
            ],
        ),
    ]
