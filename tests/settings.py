"""The bundled site's settings, on a data folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="autocomplete-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ.update(
    AUTOCOMPLETE_DATA_DIR=_folder, SECRET_KEY="tests", REDIS_URL=f"unix://{_folder}/test.sock"
)

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASES  # noqa: E402

# Processes that tests start must not inherit this run's folder and Redis.
for _name in ("AUTOCOMPLETE_DATA_DIR", "SECRET_KEY", "REDIS_URL"):
    del os.environ[_name]

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
