"""A field's queryset stays in SQL, where every web process finds it. The page only names it."""

import io
import logging
import pickle
from collections.abc import KeysView, ValuesView
from datetime import timedelta
from typing import Any

import django
from django.apps import apps
from django.db import Error
from django.db.models import Model
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from ..db import atomic
from ..models import FieldLookup

logger = logging.getLogger(__name__)

# A row is kept so long after its last use, which is noted at most once in `_NOTED_EVERY`.
_KEPT = timedelta(days=1)
_NOTED_EVERY = timedelta(hours=1)


def _bare(model: type[Model], pk: Any) -> Model:
    return model(pk=pk)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # A condition remembers the row that it was given, such as a user with a password hash.
        if isinstance(value, Model):
            return _bare, (value._meta.model, value.pk)
        if isinstance(value, type) and issubclass(value, Model) and value._meta.auto_created:
            return _model, (value._meta.label,)
        return (list, ([*value],)) if isinstance(value, KeysView | ValuesView) else NotImplemented


def _model(label: str) -> type[Model]:
    return apps.get_model(label)


def _digest(content: bytes) -> str:
    """Only this site and this Django can have made what it names, so that is safe to unpickle."""
    salt = f"autocomplete.field {django.__version__}"
    return salted_hmac(salt, content, algorithm="sha256").hexdigest()


def store(value: object) -> str:
    """Returns the name by which to `load` it. Equal values share a row."""
    _Pickler(file := io.BytesIO()).dump(value)
    content = file.getvalue()
    digest, now = _digest(content), timezone.now()
    try:
        if not FieldLookup.objects.filter(digest=digest, used_at__gt=now - _NOTED_EVERY).exists():
            with atomic():
                FieldLookup.objects.bulk_create(
                    [FieldLookup(digest=digest, content=content, used_at=now)],
                    update_conflicts=True,
                    unique_fields=["digest"],
                    update_fields=["used_at"],
                )
                FieldLookup.objects.filter(used_at__lt=now - _KEPT).delete()
    except Error as error:  # The form works without its list.
        logger.warning("A form field will list nothing (%s).", type(error).__name__)
    return digest


def load(digest: str) -> Any:
    """None if it is no longer kept."""
    row = FieldLookup.objects.filter(digest=digest).first()
    if not (row and constant_time_compare(digest, _digest(bytes(row.content)))):
        return None
    if row.used_at < timezone.now() - _NOTED_EVERY:
        FieldLookup.objects.filter(digest=digest).update(used_at=timezone.now())
    return pickle.loads(row.content)
