"""One process of a release of the shop. It places orders until its input ends.

It prints a line for each order, and any failure ends it.
"""

import sys
import threading
import time

import django

django.setup()

from django.db import transaction  # noqa: E402
from shop.models import Line, Order  # noqa: E402

reader = threading.Thread(target=sys.stdin.read, daemon=True)
reader.start()
while reader.is_alive():
    with transaction.atomic():
        # It takes its locks in the order opposite to a migration's, as a deadlock needs.
        Line.objects.exists()
        time.sleep(0.01)
        order = Order.objects.create(customer=sys.argv[1], total_cents=1250)
        Line.objects.create(order=order, item=sys.argv[1])
        order.tags.add(1)
    print(order.pk, flush=True)
    time.sleep(0.02)
