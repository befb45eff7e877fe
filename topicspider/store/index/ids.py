"""Reads many ids at once."""

import numpy as np

from topicspider.store.db.database import Database, Values


def id_array(db: Database, select: str, values: Values = ()) -> np.ndarray:
    """The one column of `select`. Joined by the database, it arrives several times faster than as rows."""
    joined = "group_concat(id)" if db.dialect == "sqlite" else "string_agg(id::text, ',')"
    listed = db.value(f"WITH found (id) AS ({select}) SELECT {joined} FROM found", values)
    return np.fromstring(listed or "", np.int64, sep=",")
