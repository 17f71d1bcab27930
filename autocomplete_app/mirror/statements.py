"""Which rows an INSERT, UPDATE or DELETE of the ORM writes.

`update`, the bulk methods, related managers and cascades send no signal that names their rows.
They all pass Django's SQL compilers, as a save does, so the mirror listens there. Triggers would
see raw SQL too, but need a migration on each of the site's tables, and stay in one database.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from typing import Any

from django.db.models import IntegerField, Max, Model, QuerySet, constants, lookups
from django.db.models.expressions import Col
from django.db.models.sql import AND, Query, compiler

from ..db import chunks


def _is_plain(value: object) -> bool:
    return value is not None and not hasattr(value, "resolve_expression")


class Statement:
    """Call `rows_before`, run it, and call `rows_after`. Both may name more than it writes."""

    def __init__(self, sql: Any, *args: Any, **kwargs: Any) -> None:
        self._query = sql.query
        self.model: type[Model] = sql.query.model._meta.concrete_model
        self.using: str = sql.using
        self._rows: list[Any] = []

    def rows_before(self) -> list[Any]:
        """The primary keys of the stored rows that it is about to change or delete."""
        named = self._named_rows()
        self._rows = list(self._matching().values_list("pk", flat=True)) if named is None else named
        return self._rows

    def rows_after(self, result: Any) -> list[Any]:
        """The primary keys of the rows that it has added or changed."""
        return []

    def only_counts(self) -> bool:
        """Whether it only steps counters, as `update(views=F("views") + 1)` does."""
        return False

    def _named_rows(self) -> list[Any] | None:
        """A save names its row, which spares a query."""
        where, own = self._query.where, (self.model._meta.db_table, self.model._meta.pk)
        for test in where.children if where.connector == AND and not where.negated else ():
            is_naming = isinstance(test, lookups.Exact | lookups.In) and isinstance(test.lhs, Col)
            if is_naming and (test.lhs.alias, test.lhs.target) == own:
                is_list = isinstance(test, lookups.In) and _is_plain(test.rhs)
                if all(map(_is_plain, values := list(test.rhs) if is_list else [test.rhs])):
                    return values
        return None

    def _matching(self) -> QuerySet[Any]:
        query = self._query.chain(klass=Query)
        query.select_for_update, query.distinct, query.distinct_fields = False, False, ()
        return QuerySet(self._query.model, query, self.using).order_by()


class Delete(Statement):
    pass


class Update(Statement):
    def rows_before(self) -> list[Any]:
        # The primary keys that it gives to stored rows.
        self._new_keys: list[Any] = []
        for field, _model, value in self._query.values:
            if field.primary_key and _is_plain(value):
                self._new_keys.append(getattr(value, "pk", value))
            elif field.primary_key and value is not None:
                self._new_keys += self._matching().values_list(value, flat=True)
        return super().rows_before()

    def rows_after(self, result: Any) -> list[Any]:
        return [*self._rows, *self._new_keys]

    def only_counts(self) -> bool:
        def steps(field: Any, value: Any) -> bool:
            parts = value.flatten() if hasattr(value, "flatten") else ()
            read = {part.target for part in parts if isinstance(part, Col)}
            return isinstance(field, IntegerField) and read == {field}

        values = self._query.values
        return bool(values) and all(steps(field, value) for field, _model, value in values)


class Insert(Statement):
    def __init__(self, sql: Any, returning_fields: Sequence[Any] | None = None) -> None:
        super().__init__(sql)
        self._returning, self._highest = list(returning_fields or ()), None
        self._table = self.model._base_manager.using(self.using).order_by()

    def rows_before(self) -> list[Any]:
        pk, query = self.model._meta.pk, self._query
        if isinstance(pk, IntegerField) and pk not in self._returning and pk not in query.fields:
            # With `ignore_conflicts`, and on MySQL, the database does not say which ids it gave.
            self._highest = self._table.aggregate(highest=Max("pk", default=0))["highest"]
        if query.on_conflict == constants.OnConflict.UPDATE:
            for fields in self._unique_fields():
                for rows in chunks(query.objs):
                    alike = {
                        f"{f.attname}__in": [getattr(r, f.attname) for r in rows] for f in fields
                    }
                    self._rows += self._table.filter(**alike).values_list("pk", flat=True)
        return self._rows

    def _unique_fields(self) -> list[Sequence[Any]]:
        """Each set of fields by which a row may replace a stored one. MySQL is told of none."""
        if self._query.unique_fields:
            return [self._query.unique_fields]
        meta = self.model._meta
        together = [*meta.unique_together, *(rule.fields for rule in meta.total_unique_constraints)]
        alone = [[field] for field in self._query.fields if field.unique]
        return [*alone, *([*map(meta.get_field, names)] for names in together)]

    def rows_after(self, result: Any) -> list[Any]:
        pk = self.model._meta.pk
        if pk in self._returning:
            added = [row[self._returning.index(pk)] for row in result if row]
        elif self._highest is not None:
            added = list(self._table.filter(pk__gt=self._highest).values_list("pk", flat=True))
        else:
            added = [getattr(row, pk.attname) for row in self._query.objs]
        return [*self._rows, *filter(_is_plain, added)]


# Is given a statement, and the function that runs it. Returns that function's result.
Listener = Callable[[Statement, Callable[[], Any]], Any]


@cache
def listen(is_watched: Callable[[type[Model]], bool], listener: Listener) -> None:
    """Pass the listener each statement that writes to a watched model's table."""

    def wrap(kind: Any, method: str, statement: Callable[..., Statement]) -> None:
        execute = getattr(kind, method)

        @wraps(execute)
        def wrapper(sql: Any, *args: Any, **kwargs: Any) -> Any:
            # One of these methods may call another.
            if not is_watched(sql.query.model) or hasattr(sql, "is_mirrored"):
                return execute(sql, *args, **kwargs)
            sql.is_mirrored = True
            return listener(statement(sql, *args, **kwargs), partial(execute, sql, *args, **kwargs))

        setattr(kind, method, wrapper)

    wrap(compiler.SQLInsertCompiler, "execute_sql", Insert)
    wrap(compiler.SQLDeleteCompiler, "execute_sql", Delete)
    for method in ("execute_sql", "execute_returning_sql"):  # The second is from Django 6.
        if hasattr(compiler.SQLUpdateCompiler, method):
            wrap(compiler.SQLUpdateCompiler, method, Update)
