"""A temporary PostgreSQL cluster on loopback, with default (durable) settings. Needs only the standard library.

    python postgres.py COMMAND...

runs a command with STUDIO_DATABASE_URL naming such a cluster.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import servers


@cache
def programs() -> Path:
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())


class Cluster:
    def __init__(self, folder: str) -> None:
        self.reserved = servers.ReservedPort()
        self.folder, self.port = folder, self.reserved.number
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self.run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")

    def run(self, program: str, *args: str) -> None:
        command = [programs() / program, "-D", self.folder, *args]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self, *settings: str) -> None:
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1 -N 200" + "".join(f" -c {s}" for s in settings)
        self.run("pg_ctl", "-w", "-l", f"{self.folder}/log", "-o", options, "start")

    def crash(self) -> None:
        self.run("pg_ctl", "-m", "immediate", "stop")

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://postgres:unused@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"d{uuid.uuid4().hex}"
        query(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)


def query(url: str, sql: str) -> str:
    """What psql prints: a line for each row, with `|` between its values."""
    return subprocess.check_output([programs() / "psql", url, "-qAtc", sql], text=True).strip()


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        made = Cluster(folder)
        made.start()
        try:
            yield made
        finally:
            if Path(folder, "postmaster.pid").exists():
                made.crash()


if __name__ == "__main__":
    with cluster() as temporary:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"STUDIO_DATABASE_URL": temporary.url()})
    sys.exit(status)
