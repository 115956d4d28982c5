from django.db import migrations, models
from tickmint.django.operations import AlterUniqueField


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shop", "0001_initial")]
    operations = [
        AlterUniqueField("order", "id", models.BigAutoField(primary_key=True, serialize=False)),
    ]
