"""Changes to a table's columns that leave old processes able to insert."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from django.db import migrations

from .._counters import lift_counter, lower_counter, resume_counter
from .._fields import OrderNumberField
from ._references import related_fields
from ._steps import check_not_atomic, run_step


def _alter(editor: Any, model: Any, tables: list[str], change: Callable[[], object]) -> None:
    """Makes `change` to `tables` all at once, and leaves the counter of `model` clear of IDs."""
    connection = editor.connection

    def step() -> None:
        if connection.vendor == "postgresql":
            editor.execute(f"LOCK TABLE {', '.join(map(editor.quote_name, tables))}")
        change()
        # SQLite rebuilds a table to alter it, and leaves some of its indexes for later.
        while connection.vendor == "sqlite" and editor.deferred_sql:
            editor.execute(editor.deferred_sql.pop(0), None)
        if getattr(model._meta.pk, "keep_counter", False):
            for sql in lift_counter(model, connection):
                editor.execute(sql, None)

    if connection.features.can_rollback_ddl:
        run_step(editor, step)
    else:
        step()


class AlterUniqueField(migrations.AlterField):
    """`AlterField` for a primary key or a column of numbers, while others write to the table.

    It changes the foreign keys with it, and takes their locks without making a transaction fail.
    """

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        check_not_atomic(self, schema_editor)
        connection = schema_editor.connection
        model = to_state.apps.get_model(app_label, self.model_name)
        if not self.allow_migrate_model(connection.alias, model):
            return
        old = from_state.apps.get_model(app_label, self.model_name)._meta.get_field(self.name)
        new = model._meta.get_field(self.name)
        is_taken_over = isinstance(new, OrderNumberField) and not isinstance(old, OrderNumberField)
        if is_taken_over and not schema_editor.collect_sql:
            _check_numbers(old, new, connection.alias)
        is_resized = old.rel_db_type(connection) != new.rel_db_type(connection)
        fields = [new, *related_fields(new)] if is_resized else [new]
        tables = [field.model._meta.db_table for field in fields if field.model._meta.managed]
        alter_field = super().database_forwards

        def change() -> None:
            is_same_key = old.primary_key and new.primary_key and old.column == new.column
            if connection.vendor == "mysql" and is_same_key and not is_resized:
                _modify_in_mysql(schema_editor, model, old, new)
            else:
                alter_field(app_label, schema_editor, from_state, to_state)
            if _has_counter(new) and not _has_counter(old):
                for sql in resume_counter(model, connection):
                    schema_editor.execute(sql, None)
            if is_resized and new.get_internal_type() in ("AutoField", "SmallAutoField"):
                for sql in lower_counter(model, connection):
                    schema_editor.execute(sql, None)

        _alter(schema_editor, model, list(dict.fromkeys(tables)), change)


def _check_numbers(old: Any, new: OrderNumberField, alias: str) -> None:
    """A row whose number the field refuses could not be saved, nor found if it is rewritten."""
    values = old.model._base_manager.using(alias).order_by().values_list(old.attname, flat=True)
    texts = (str(value) for value in values.iterator() if value not in (None, ""))
    if strays := list(islice((text for text in texts if new.recognize(text) != text), 5)):
        raise ValueError(
            f"{old.model._meta.model_name}.{old.name} holds {', '.join(map(repr, strays))}, which "
            "the new field would refuse or rewrite; correct such rows, or widen `older` in the "
            "model and in this migration"
        )


def _modify_in_mysql(editor: Any, model: Any, old: Any, new: Any) -> None:
    """Adds or drops the counter. Django would drop every foreign key for it, and copy its table."""
    kind = new.db_type(editor.connection)
    if (kind, new.db_comment) == (old.db_type(editor.connection), old.db_comment):
        return
    (change, values), _ = editor._alter_column_type_sql(model, old, new, kind, None, None)
    editor.execute("SET foreign_key_checks = 0")
    try:
        editor.execute(f"ALTER TABLE {editor.quote_name(model._meta.db_table)} {change}", values)
    finally:
        editor.execute("SET foreign_key_checks = 1")


def _has_counter(field: Any) -> bool:
    return bool(field.get_internal_type().endswith("AutoField"))


class AddUniqueField(migrations.AddField):
    """`AddField` for a field with `null=True` and `unique=True`, which starts empty in every row.

    On PostgreSQL it builds the indexes while others write. If it is cut off, it can be run again.
    """

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        check_not_atomic(self, schema_editor)
        editor, connection = schema_editor, schema_editor.connection
        model = to_state.apps.get_model(app_label, self.model_name)
        field, table = model._meta.get_field(self.name), model._meta.db_table
        if not (field.null and field.unique) or field.is_relation:
            raise ValueError(
                f"{self.model_name}.{self.name} must be a plain field with unique=True, and with "
                "null=True for as long as old processes insert rows without it"
            )
        if not self.allow_migrate_model(connection.alias, model):
            return
        _, _, arguments, options = field.deconstruct()
        options["default"] = None
        if connection.vendor == "postgresql":
            options |= {"unique": False, "db_index": False}
        empty = type(field)(*arguments, **options)
        empty.set_attributes_from_name(self.name)
        empty.model = model
        if editor.collect_sql or not _has_column(connection, table, field.column):
            before = from_state.apps.get_model(app_label, self.model_name)
            _alter(editor, model, [table], lambda: editor.add_field(before, empty))
        if connection.vendor == "postgresql":
            _index_concurrently(editor, model, field)

    def database_backwards(
        self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any
    ) -> None:
        model = from_state.apps.get_model(app_label, self.model_name)
        if self.allow_migrate_model(schema_editor.connection.alias, model):
            field, table = model._meta.get_field(self.name), model._meta.db_table
            _alter(schema_editor, model, [table], lambda: schema_editor.remove_field(model, field))


def _has_column(connection: Any, table: str, column: str) -> bool:
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, table)
    return any(each.name == column for each in columns)


def _index_concurrently(editor: Any, model: Any, field: Any) -> None:
    """Makes the constraint and the index for LIKE that `AddField` would, under Django's names."""
    table, column = model._meta.db_table, editor.quote_name(field.column)
    quoted = editor.quote_name(table)

    def build(kind: str, suffix: str, operators: str = "") -> str:
        name: str = editor.quote_name(editor._create_index_name(table, [field.column], suffix))
        # A build that was cut off leaves an index that is not valid.
        editor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")
        editor.execute(f"CREATE {kind} CONCURRENTLY {name} ON {quoted} ({column}{operators})")
        return name

    if not editor.collect_sql and editor._constraint_names(
        model, [field.column], unique=True, index=False
    ):
        return
    if editor._create_like_index_sql(model, field):
        kind = "text" if field.db_type(editor.connection) == "text" else "varchar"
        build("INDEX", "_like", f" {kind}_pattern_ops")
    name = build("UNIQUE INDEX", "_uniq")
    sql = f"ALTER TABLE {quoted} ADD CONSTRAINT {name} UNIQUE USING INDEX {name}"
    run_step(editor, lambda: editor.execute(sql))
