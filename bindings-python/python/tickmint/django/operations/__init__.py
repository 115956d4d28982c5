"""Migration operations for a table that is full and in use. They need `atomic = False`."""

from ._rows import Backfill, ReplaceKeys
from ._schema import AddUniqueField, AlterUniqueField

__all__ = ["AddUniqueField", "AlterUniqueField", "Backfill", "ReplaceKeys"]

# squashmigrations writes an operation's module into the migration.
for _public in (AddUniqueField, AlterUniqueField, Backfill, ReplaceKeys):
    _public.__module__ = __name__
