"""Runs inside `manage.py shell` for `Site.run`: one expression a line in, its value out."""

import sys
import traceback
from ast import literal_eval

from django.contrib.auth.models import User
from django.db import close_old_connections

from autocomplete_app import models, sync

names = {**vars(models), "sync": sync, "User": User}
for line in sys.stdin:
    try:
        value = eval(literal_eval(line), names)
        reply = ("", value if isinstance(value, int | float | str | list | dict) else None)
    except Exception:
        reply = (traceback.format_exc(), None)
    close_old_connections()
    print(ascii(reply), flush=True)
