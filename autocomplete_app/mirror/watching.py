"""Find the keys of the rows that a site's write may have changed."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from django.apps import apps
from django.core.exceptions import FieldDoesNotExist
from django.db.models import ManyToManyField, ManyToManyRel, Model, QuerySet, signals

from ..db import chunks
from . import deferred, statements
from .reconcile import is_reading
from .registry import Registration, registrations, steps
from .statements import Delete, Statement

logger = logging.getLogger(__name__)

# Asking `dependents` about one instance costs about as much as checking so many rows.
_ROWS_PER_INSTANCE = 20

# From the primary keys of rows that a statement writes, the keys of the rows that they affect.
FindKeys = Callable[[Sequence[Any], Statement], list[str]]
FindRows = Callable[[Any], QuerySet[Any] | None]


class Watch(NamedTuple):
    registration: Registration
    model: type[Model]
    # Asked about the rows as they are before a write, and again as they are after it.
    find: FindKeys


# By the concrete model of the table that is written.
_watches: dict[Any, list[Watch]] = {}


def register(registration: Registration) -> None:
    """Start mirroring, in place of any earlier registration of the same source."""
    if apps.models_ready:
        _watch(registration)
    registrations[registration.source] = registration


def unregister(source: str) -> None:
    _unwatch(source)
    del registrations[source]


def connect() -> None:
    """Watch what was registered while models were still loading."""
    for registration in registrations.values():
        _watch(registration)


def family(model: type[Model]) -> list[type[Model]]:
    """A write names the class that was used, which may be a proxy, a child or a parent."""
    others = (other for other in apps.get_models() if _is_in_family(other, model))
    return list(dict.fromkeys([model, *others]))


def _is_in_family(other: type[Model], model: type[Model]) -> bool:
    return issubclass(other, model._meta.concrete_model or model) or issubclass(model, other)


def _watch(registration: Registration) -> None:
    registration.check_fields()
    own = partial(_keys_by_lookup, registration, "pk")
    watches = [Watch(registration, registration.model, own), *_related_watches(registration)]
    for model, find in registration.dependents.items():
        keys = partial(_dependent_keys, registration, model, find)
        watches.append(Watch(registration, model, keys))
        for sender in family(model):
            signals.pre_delete.connect(_before_deletion, sender)
    _unwatch(registration.source)
    for watch in watches:
        for table in {model._meta.concrete_model for model in family(watch.model)}:
            _watches.setdefault(table, []).append(watch)
    statements.listen(_is_watched, _mirror_statement)
    deferred.wait_for_saves(_is_watched)


def _unwatch(source: str) -> None:
    for watches in _watches.values():
        watches[:] = [watch for watch in watches if watch.registration.source != source]


def _related_watches(registration: Registration) -> Iterator[Watch]:
    seen = set()
    for path in (*registration.forward_paths(), *registration.related):
        model, near = registration.model, "pk"
        for step in steps(path):
            try:
                field = model._meta.get_field(step)
            except FieldDoesNotExist:
                field = None
            if field is None or not isinstance(field.related_model, type):
                raise registration.mistake(f"related={path!r} names no relation")
            far = f"{near.removesuffix('pk')}{step}__pk"
            if far not in seen:
                seen.add(far)
                find = partial(_keys_by_lookup, registration, far)
                yield Watch(registration, field.related_model, find)
                if isinstance(field, ManyToManyField | ManyToManyRel):
                    yield _link_watch(registration, near, field)
                elif field.many_to_many:
                    yield from _foreign_link_watches(registration, near, model, field)
            model, near = field.related_model, far


def _link_watch(registration: Registration, near: str, field: Any) -> Watch:
    """For the table behind a many-to-many field, whose own side the lookup `near` reaches."""
    if isinstance(field, ManyToManyField):
        through: Any = field.remote_field.through
        side = field.m2m_field_name()
    else:
        through, side = field.through, field.field.m2m_reverse_field_name()

    def find(pks: Sequence[Any], statement: Statement) -> list[str]:
        links = through._base_manager.using(statement.using).values_list(f"{side}__pk", flat=True)
        ends = {end for some in chunks(pks) for end in links.filter(pk__in=some)}
        return _keys_by_lookup(registration, near, list(ends - {None}), statement)

    return Watch(registration, through, find)


def _foreign_link_watches(
    registration: Registration, near: str, model: type[Model], field: Any
) -> Iterator[Watch]:
    """For another library's field, such as django-taggit's, whose links the model can reach."""
    through = getattr(field, "through", None)
    if through is None:
        return
    for links in model._meta.get_fields():
        if links.one_to_many and links.related_model == through:
            lookup = f"{near.removesuffix('pk')}{links.name}__pk"
            yield Watch(registration, through, partial(_keys_by_lookup, registration, lookup))


def _keys_by_lookup(
    registration: Registration, lookup: str, pks: Sequence[Any], statement: Statement
) -> list[str]:
    """Of the registered model's rows that reach these through the lookup."""
    if lookup == "pk" and registration.key.primary_key:
        return [str(registration.key.to_python(pk)) for pk in pks]
    rows = registration.model._base_manager.using(statement.using).order_by()
    found = (rows.filter(**{f"{lookup}__in": some}) for some in chunks(pks))
    return [key for some in found for key in registration.keys_of(some)]


def _dependent_keys(
    registration: Registration,
    model: type[Model],
    find: FindRows,
    pks: Sequence[Any],
    statement: Statement,
) -> list[str]:
    if isinstance(statement, Delete) and not model._meta.auto_created:
        return []  # `_before_deletion` has asked. A many-to-many link gets no such signal.
    table = registration.table()
    if len(pks) > deferred.MAX_INLINE and len(pks) * _ROWS_PER_INSTANCE > table.count():
        return registration.keys_of(table)
    # A tree counts each new page in its parent, which would mirror all its siblings each time.
    # So where a counter of the model itself has many dependents, the rolling check sees to them.
    is_bounded = _is_in_family(statement.model, registration.model) and statement.only_counts()
    keys = []
    for some in chunks(pks):
        for instance in model._base_manager.using(statement.using).filter(pk__in=some):
            rows = _dependents(find, instance, statement.using)
            if rows is not None and not (is_bounded and rows[deferred.MAX_INLINE :].exists()):
                keys += registration.keys_of(rows)
    return keys


def _dependents(find: FindRows, instance: Model, using: str) -> QuerySet[Any] | None:
    rows = find(instance)
    return None if rows is None else rows.using(using).order_by()


def _before_deletion(sender: type[Model], instance: Model, using: str, **_: Any) -> None:
    """By the time of its own DELETE, a cascade has removed what leads to its dependents."""
    for registration in registrations.values():
        for model, find in registration.dependents.items():
            if not _is_in_family(sender, model):
                continue
            with _logging_failure(registration.source):
                if (rows := _dependents(find, instance, using)) is not None:
                    deferred.note(registration, registration.keys_of(rows), using)


def _is_watched(model: type[Model]) -> bool:
    return bool(_watches.get(model._meta.concrete_model)) and not is_reading.get()


def _mirror_statement(statement: Statement, run: Callable[[], Any]) -> Any:
    watches, label = _watches[statement.model], statement.model._meta.label
    found: list[tuple[Registration, list[str]]] = []

    def look(pks: Sequence[Any]) -> None:
        for watch in watches if pks else ():
            with _logging_failure(watch.registration.source):
                found.append((watch.registration, watch.find(pks, statement)))

    with _logging_failure(label):
        look(statement.rows_before())
    result = run()
    with _logging_failure(label):
        look(statement.rows_after(result))
    for registration, keys in found:
        deferred.note(registration, keys, statement.using)
    deferred.flush_on_commit(statement.using)
    return result


@contextmanager
def _logging_failure(name: str) -> Iterator[None]:
    """Mirroring never raises into the site's write."""
    try:
        yield
    except Exception:
        logger.exception("A change to %s is left to the worker's rolling check.", name)
