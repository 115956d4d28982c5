from django.db import migrations, models
from django.utils import timezone


def key() -> tuple[str, "models.AutoField[int, int]"]:
    return "id", models.AutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    initial = True
    operations = [
        migrations.CreateModel("Tag", [key(), ("name", models.CharField(max_length=30))]),
        migrations.CreateModel(
            "Order",
            [
                key(),
                ("customer", models.CharField(max_length=100)),
                ("total_cents", models.IntegerField()),
                ("created_at", models.DateTimeField(default=timezone.now)),
                ("tags", models.ManyToManyField("shop.tag")),
            ],
        ),
        migrations.CreateModel(
            "Line",
            [
                key(),
                ("order", models.ForeignKey("shop.order", models.CASCADE)),
                ("item", models.CharField(max_length=100)),
            ],
        ),
    ]
