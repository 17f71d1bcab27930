"""An install that lasts for one benchmark, whatever the environment says."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings


@contextmanager
def temporary_install() -> Iterator[None]:
    """Import the app's modules inside this, since they need Django to be set up."""
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        for name in list(os.environ):
            if name.startswith(("AUTOCOMPLETE_", "REDIS_", "DATABASE_URL", "TIME_ZONE")):
                del os.environ[name]
        os.environ.update(DJANGO_SETTINGS_MODULE="project.settings", AUTOCOMPLETE_DATA_DIR=folder)
        settings.DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
        django.setup()
        from autocomplete_app.index.redis import connection
        from project import stores

        # On a busy machine, a slow reply must not pass for an outage and change a result.
        connection.QUICK = connection.PATIENT
        stores.migrate()
        with stores.redis():
            yield
