from datetime import timedelta

from django.db import migrations
from django.db.models import Q
from django.db.models.functions import Now
from tickmint.django.operations import Backfill, ReplaceKeys

SETTLED = Q(created_at__lt=Now() - timedelta(hours=1))


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("shop", "0003_ids_and_numbers")]
    operations = [
        Backfill("order", "number", at="created_at"),
        ReplaceKeys("order", at="created_at", keep_in="old_id", where=SETTLED),
    ]
