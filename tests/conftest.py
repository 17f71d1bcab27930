import shutil
import subprocess
import time

import pytest
import redis
from django.conf import settings


@pytest.fixture(scope="session")
def redis_server():
    url = settings.CACHES["autocomplete"]["LOCATION"]
    options = ["--port", "0", "--save", "", "--unixsocket", url.removeprefix("unix://")]
    process = subprocess.Popen([shutil.which("valkey-server"), *options], stdout=subprocess.DEVNULL)
    client = redis.Redis.from_url(url)
    for _ in range(500):
        try:
            client.ping()
            break
        except redis.ConnectionError:
            time.sleep(0.02)
    yield client
    process.kill()
    process.wait()


@pytest.fixture
def app(transactional_db, redis_server):
    """An empty install on a real database and Redis, where commits really happen."""
    redis_server.flushall()
