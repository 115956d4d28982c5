"""Model fields for Django, whose store is by default the project's own database.

The modules `admin`, `invoices`, `operations` and `urls` have the rest of the integration.
"""

from ._fields import OrderNumberField, SnowflakeField
from ._generators import generator, next_id, order_numbers

__all__ = ["OrderNumberField", "SnowflakeField", "generator", "next_id", "order_numbers"]

# Migrations name these by their modules, and outlive any arrangement of private ones.
for _public in (OrderNumberField, SnowflakeField, next_id):
    _public.__module__ = __name__
