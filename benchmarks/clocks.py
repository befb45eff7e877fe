"""CPU time, which other work on the machine hardly disturbs."""

import time
from pathlib import Path


def cpu_clock(store):
    """Counts this process and its PostgreSQL backend, which must be on this machine, running Linux."""
    if store.db.dialect == "sqlite":
        return time.process_time
    store.db.execute("SET max_parallel_workers_per_gather = 0")  # their time would not be counted
    backend = Path(f"/proc/{store.db.value('SELECT pg_backend_pid()')}/schedstat")
    return lambda: time.process_time() + int(backend.read_text().split()[0]) / 1e9
