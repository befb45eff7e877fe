"""Makes one SQLAlchemy URL of what a task says about its database, in SQLAlchemy's form or JDBC's."""

from pathlib import Path
from urllib.parse import quote

import certifi
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from topicspider.errors import UserError
from topicspider.tasks.spec.model import REFERENCE, TaskDatabase, reveal
from topicspider.wording.messages import Message

DRIVERS = {
    "sqlite": "sqlite",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_TRUE = ("true", "1", "yes", "")
_TLS_OPTIONS = ("sslmode", "sslrootcert", "sslcert", "sslkey")
_MYSQL_MODES = (
    *("disabled", "preferred", "required", "verify-ca", "verify-identity"),
    *("disable", "trust", "verify-full"),  # MariaDB's
)
_FORMS = Message("write it as sqlite:///FILE, postgresql://HOST/NAME, mysql://HOST/NAME or their jdbc: forms")


def database_url(database: TaskDatabase, folder: Path) -> URL:
    """The URL with its secrets filled in. A relative SQLite path starts at `folder`."""
    text = _revealed(database.url)
    is_jdbc = text.lower().startswith("jdbc:")
    try:
        url = make_url(_from_jdbc(text[len("jdbc:") :]) if is_jdbc else text)
    except (ArgumentError, ValueError):
        raise UserError(Message("the database's <url> is malformed: {cause}", cause=_FORMS)) from None
    if "@" in (url.host or ""):
        raise UserError(Message("the database's <url> is malformed: give a password that holds @ in <userpassword>"))
    url = url.set(drivername=_driver(url.drivername.lower(), database.driver.lower()))
    if url.get_backend_name() == "sqlite":
        if not url.database or url.database == ":memory:":
            raise UserError(Message("the database's <url> names no file: write it as sqlite:///FILE"))
        return url.set(database=str(folder / Path(url.database).expanduser()), query={} if is_jdbc else url.query)
    options = {name.lower(): str(value) for name, value in url.query.items()}
    url = url.set(
        username=reveal(database.username) or url.username or options.get("user"),
        password=reveal(database.password) or url.password or options.get("password"),
    )
    if is_jdbc:
        return url.set(query=_jdbc_options(text.split(":")[1].lower(), options, folder))
    return url.difference_update_query(["user", "password"])


def _revealed(url: str) -> str:
    credentials, at, rest = url.rpartition("@")
    credentials = REFERENCE.sub(lambda reference: quote(reveal(reference[0]), safe=""), credentials)
    address, mark, query = rest.partition("?")
    query = REFERENCE.sub(lambda reference: quote(reveal(reference[0]), safe=""), query)
    return credentials + at + reveal(address) + mark + query


def _from_jdbc(text: str) -> str:
    backend, _, rest = text.partition(":")
    if backend.lower() == "sqlite":
        return f"sqlite:///{rest.removeprefix('file:')}"
    return text if rest.startswith("//") else f"{backend}://localhost/{rest}"


def _driver(scheme: str, driver: str) -> str:
    """A Java class in <driver> says nothing that the URL does not; a Python module's name is used."""
    if "+" in scheme or not driver or "." in driver or driver in (*DRIVERS, "sqlite3"):
        return DRIVERS.get(scheme, scheme)
    return f"{DRIVERS.get(scheme, scheme).partition('+')[0]}+{driver.rpartition('+')[2]}"


def _jdbc_options(java_driver: str, options: dict[str, str], folder: Path) -> dict[str, str]:
    """Most JDBC options tune the Java driver. Those that choose a schema or demand TLS are carried over."""
    if java_driver.startswith("postgres"):
        kept = {name: value for name, value in options.items() if name in _TLS_OPTIONS}
        if "sslmode" in kept:
            kept["sslmode"] = kept["sslmode"].lower()
        elif options.get("ssl", "false").lower() in _TRUE:
            trusts_any = options.get("sslfactory") == "org.postgresql.ssl.NonValidatingFactory"
            kept["sslmode"] = "require" if trusts_any else "verify-full"
        if "currentschema" in options:
            kept["options"] = f"-csearch_path={options['currentschema']}"
        return kept
    mode = _mysql_tls_mode(java_driver, options)
    if not mode.startswith("verify"):
        return {"ssl_check_hostname": "false"} if mode in ("required", "trust") else {}  # PyMySQL then demands TLS
    authority = options.get("serversslcert", "")
    if authority.startswith(("classpath:", "-----BEGIN")):
        raise UserError(Message("serverSslCert must be the path of a certificate file"))
    file = str(folder / Path(authority).expanduser()) if authority else certifi.where()
    return {"ssl_ca": file, "ssl_check_hostname": str(mode != "verify-ca").lower()}


def _mysql_tls_mode(java_driver: str, options: dict[str, str]) -> str:
    """sslMode, as MySQL's and MariaDB's drivers spell it, or what their older options amount to."""

    def is_on(name: str) -> bool:
        return options.get(name, "no").lower() in _TRUE

    if mode := options.get("sslmode", "").lower().replace("_", "-"):
        if mode not in _MYSQL_MODES:
            raise UserError(Message("sslMode must be one of {modes}", modes=", ".join(_MYSQL_MODES)))
        return mode
    if "usessl" in options and not is_on("usessl"):
        return "disabled"
    if is_on("trustservercertificate"):
        return "trust"
    if is_on("verifyservercertificate"):
        return "verify-ca"
    is_demanded = java_driver == "mariadb" and is_on("usessl")
    if "serversslcert" in options or (is_demanded and "verifyservercertificate" not in options):
        return "verify-ca" if is_on("disablesslhostnameverification") else "verify-full"
    return "required" if is_demanded or is_on("requiressl") else "preferred"
