"""The bundled site's settings, on a data folder that lasts for one test run.

The developer's own variables are ignored. TEST_DATABASE_URL chooses the database.
"""

import atexit
import os
import shutil
import tempfile

_OURS = ("AUTOCOMPLETE_", "DATABASE_URL", "REDIS_", "SECRET_KEY", "ALLOWED_HOSTS", "WEB_THREADS")
_OURS_EXACTLY = ("DEBUG", "HTTPS", "HSTS_SECONDS", "TIME_ZONE", "LANGUAGE_CODE")


def _forget_variables() -> None:
    for name in list(os.environ):
        if name.startswith(_OURS) or name in _OURS_EXACTLY:
            del os.environ[name]


# Under /tmp, since a socket's path must be short.
_folder = tempfile.mkdtemp(prefix="autocomplete-", dir="/tmp")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
_forget_variables()
os.environ.update(
    AUTOCOMPLETE_DATA_DIR=_folder,
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL=f"unix://{_folder}/test.sock",
)

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASES  # noqa: E402

# Processes that tests start must not inherit this run's folder and Redis.
_forget_variables()

# A live server's threads must let go of the test database.
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# `Client.login` has no request to give it. tests/project tries the lockout on a real server.
AXES_ENABLED = False
# Otherwise each test client would list every static file first.
WHITENOISE_AUTOREFRESH = True
