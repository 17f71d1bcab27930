"""`python -m tests.on_postgres [ARGUMENTS]` runs pytest on a PostgreSQL of its own."""

import os
import subprocess
import sys

from tests.servers import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        environment = {**os.environ, "TEST_DATABASE_URL": server.url}
        run = subprocess.run([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment)
    sys.exit(run.returncode)
