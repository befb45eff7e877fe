"""A throw-away PostgreSQL server on a loopback port."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import free_port


def find_programs():
    """The folder that holds initdb, or None."""
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class PostgresqlServer:
    def __init__(self, programs, durable=False):
        self._durable = durable
        self._programs, self._port, self._numbers = programs, free_port(), itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="postgresql"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        try:
            self.start()
        except subprocess.CalledProcessError:  # another test took the port meanwhile
            self._port = free_port()
            self.start()

    def start(self):
        options = (
            f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync={self._durable}"
        )
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", self._folder / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def restart(self):
        self._run("pg_ctl", "restart", "--mode=fast", "--wait", "-l", self._folder / "log")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        import psycopg

        name, server = f"test{next(self._numbers)}", f"postgresql://tester@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *options):
        command = [self._programs / program, "-D", self._folder / "data", *options]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
