"""Print how many commits a second so many processes can stamp, under the one row's lock."""

import os
import sys
import time
from multiprocessing import get_context

import django

SECONDS = 5


def stamp_between(start: float) -> int:
    """Each change is committed and then stamped, as an edit is. Nothing is sent to Redis."""
    from django.db import connection

    from autocomplete_app.models import Change
    from autocomplete_app.sync import log

    insert = f"INSERT INTO {Change._meta.db_table} (title_id, picked) VALUES (1, true)"
    count = 0
    with connection.cursor() as cursor:
        time.sleep(max(0, start - time.time()))
        while time.time() < start + SECONDS:
            cursor.execute(insert)
            log.stamp()
            count += 1
    return count


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    django.setup()
    processes = int(sys.argv[1])
    with get_context("fork").Pool(processes) as pool:
        print(sum(pool.map(stamp_between, [time.time() + 2] * processes, 1)) / SECONDS)
