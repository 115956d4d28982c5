from django.db import migrations, models
from tickmint.django.operations import AlterKey


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shop", "0001_initial")]
    operations = [
        AlterKey("order", "id", models.BigAutoField(primary_key=True, serialize=False)),
    ]
