"""Plain SQL for the few statements that run for every frame or driver. Elsewhere, use the ORM.

The ORM takes some ten times longer to compile such a statement than the database takes to run it,
which for a frame adds up to more than the analysis. Columns still come from the models, and a
`where` is a constant with `%s` for each parameter. No signal is sent.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BinaryField, DateTimeField, JSONField, Model

Row = TypeVar("Row", bound=Model)


def fetch(sql: str, *parameters: object) -> list[tuple]:
    """As the driver gives them, so only for numbers and text."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, _adapted(parameters))
        return cursor.fetchall()


def select(
    model: type[Row], where: str, *parameters: object, defer: str = "", lock: bool = False
) -> list[Row]:
    database = connections[DEFAULT_DB_ALIAS]
    sql, names, converters = _selection(model, defer)
    # A plain FOR UPDATE can deadlock with whoever adds a row that refers to this one.
    locking = " FOR NO KEY UPDATE" if lock and database.features.has_select_for_update else ""
    found = []
    for row in map(list, fetch(f"{sql} WHERE {where}{locking}", *parameters)):
        for index, convert, column in converters:
            row[index] = convert(row[index], column, database)
        found.append(model.from_db(DEFAULT_DB_ALIAS, names, row))
    return found


def first(model: type[Row], where: str, *parameters: object, **options: Any) -> Row | None:
    return next(iter(select(model, where, *parameters, **options)), None)


def among(model: type[Row], ids: Collection[int], defer: str = "") -> list[Row]:
    listed = ", ".join(f"{id:d}" for id in ids)
    return select(model, f"{model._meta.pk.column} IN ({listed})", defer=defer) if ids else []


def update(model: type[Model], where: str, *parameters: object, **values: object) -> int:
    """Returns how many rows matched."""
    database = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [model._meta.get_field(name) for name in values]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    saved = [field.get_db_prep_save(values[field.name], database) for field in fields]
    with database.cursor() as cursor:
        sql = f"UPDATE {model._meta.db_table} SET {changes} WHERE {where}"
        cursor.execute(sql, [*saved, *_adapted(parameters)])
        return cursor.rowcount


def put(rows: Sequence[Model]) -> None:
    """Insert rows of one model, or replace those whose primary key is given and taken."""
    if not rows:
        return
    sql, table = _inserting(rows)
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.executemany(sql, table)


def insert(row: Model) -> None:
    """Insert one new row, and give it its id."""
    sql, (values,) = _inserting([row])
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(f"{sql} RETURNING id", values)
        row.pk, row._state.adding = cursor.fetchall()[0][0], False


def _inserting(rows: Sequence[Model]) -> tuple[str, list[list]]:
    database = connections[DEFAULT_DB_ALIAS]
    sql, values_of, special = _insertion(type(rows[0]))
    table = [list(values_of(row)) for row in rows]
    for index, field in special:
        for values in table:
            values[index] = field.get_db_prep_save(values[index], database)
    return sql, table


def _adapted(parameters: Sequence[Any]) -> list[Any]:
    adapt = connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value
    return [adapt(value) if isinstance(value, datetime) else value for value in parameters]


@cache
def _selection(model: type[Model], defer: str) -> tuple[str, list[str], list[tuple]]:
    database, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields = [field for field in meta.concrete_fields if field.name != defer]
    columns = [field.get_col(field.model._meta.db_table) for field in fields]
    listed = ", ".join(f'{column.alias}."{column.target.column}"' for column in columns)
    joins = "".join(
        f" JOIN {parent._meta.db_table} ON id = {link.column}"
        for parent, link in meta.parents.items()
        if link
    )
    converters = [
        (index, convert, column)
        for index, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    names = [field.attname for field in fields]
    return f"SELECT {listed} FROM {meta.db_table}{joins}", names, converters


@cache
def _insertion(model: type[Model]) -> tuple[str, attrgetter, list[tuple]]:
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = [f'"{field.column}"' for field in fields]
    slots = ", ".join("%s" for _ in fields)
    sql = f"INSERT INTO {meta.db_table} ({', '.join(columns)}) VALUES ({slots})"
    if not meta.auto_field:
        changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
        sql += f" ON CONFLICT ({meta.pk.column}) DO UPDATE SET {changes}"
    kinds = BinaryField | DateTimeField | JSONField
    special = [(index, field) for index, field in enumerate(fields) if isinstance(field, kinds)]
    return sql, attrgetter(*(field.attname for field in fields)), special
