import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest
from sqlalchemy import create_engine, make_url, text

MARIADB_PASSWORD = "p@ss/w:rd#1"


def program(name):
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/usr/libexec"]))


@pytest.fixture(scope="session")
def mariadb_server():
    """A throw-away server on a loopback port; yields the URL of a user who may do anything."""
    pymysql = pytest.importorskip("pymysql")
    if not program("mariadbd") or not program("mariadb-install-db"):
        pytest.skip("MariaDB's server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:  # tmp_path can be too long for a socket's name
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        options += [f"--user={getpass.getuser()}"] if os.geteuid() == 0 else []
        subprocess.run([program("mariadb-install-db"), *options, "--skip-test-db"], check=True, capture_output=True)
        Path(folder, "init.sql").write_text(
            f"GRANT ALL ON *.* TO 'shop'@'127.0.0.1' IDENTIFIED BY '{MARIADB_PASSWORD}';\n"
        )
        options += [f"--port={port}", "--bind-address=127.0.0.1", "--skip-name-resolve", f"--socket={folder}/socket"]
        options += [f"--init-file={folder}/init.sql", f"--log-error={folder}/log", "--character-set-server=utf8mb4"]
        server = subprocess.Popen([program("mariadbd"), *options], stderr=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + 90
            while True:
                try:
                    pymysql.connect(host="127.0.0.1", port=port, user="shop", password=MARIADB_PASSWORD).close()
                    break
                except pymysql.OperationalError:
                    assert server.poll() is None and time.monotonic() < deadline, Path(folder, "log").read_text()
                    time.sleep(0.2)
            yield make_url(f"mysql+pymysql://shop@127.0.0.1:{port}").set(password=MARIADB_PASSWORD)
        finally:
            server.kill()
            server.wait()


class UsersDatabase:
    """Where a task publishes."""

    def __init__(self, url):
        self.url = url
        self.engine = create_engine(url)

    @property
    def typed_url(self):
        return self.url.set(drivername=self.url.get_backend_name()).render_as_string(hide_password=False)

    def sql(self, statement):
        with self.engine.begin() as connection:
            result = connection.execute(text(statement))
            return sorted(map(tuple, result), key=str) if result.returns_rows else []


@pytest.fixture
def sqlite_database(tmp_path):
    database = UsersDatabase(make_url(f"sqlite:///{tmp_path}/collected.db"))
    yield database
    database.engine.dispose()


@pytest.fixture(params=["sqlite", "postgresql", "mysql"])
def any_database(request, tmp_path):
    if request.param == "sqlite":
        url = make_url(f"sqlite:///{tmp_path}/collected.db")
    elif request.param == "postgresql":
        url = make_url(request.getfixturevalue("postgresql_url")).set(drivername="postgresql+psycopg")
    else:
        server = UsersDatabase(request.getfixturevalue("mariadb_server"))
        url = server.url.set(database=f"shop_{uuid.uuid4().hex}")
        server.sql(f"CREATE DATABASE {url.database}")
        server.engine.dispose()
    database = UsersDatabase(url)
    yield database
    database.engine.dispose()
