"""Records as a Parquet table."""

import json
from datetime import datetime
from typing import IO, Any

from topicspider.errors import UserError
from topicspider.results.exports.records import FIELDS
from topicspider.results.exports.source import Source
from topicspider.wording.messages import Message

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise UserError(Message("Parquet needs the extra: pip install '.[parquet]'")) from None

_TYPES = {
    **dict.fromkeys(("score", "pagerank"), pa.float64()),
    **dict.fromkeys(("depth", "link_count", "image_count", "status"), pa.int64()),
    **dict.fromkeys(("matched", "keywords", "images"), pa.list_(pa.string())),
    "fetched_at": pa.timestamp("ms", "UTC"),
}
_GROUP_CHARACTERS = 16_000_000  # a row group is held in memory
_ROW_CHARACTERS = 1000  # what a row is counted as, beside its text


def write(source: Source, file: IO[bytes]) -> int:
    types = {name: _TYPES.get(name, pa.string()) for name in FIELDS}
    types |= {name: _common_type(kinds) for name, kinds in source.further_columns().items()}
    schema, strings = pa.schema(types), [name for name in types if types[name] == pa.string()]
    rows: list[dict[str, Any]] = []
    count = size = 0
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for record in source.records():
            record["fetched_at"] = datetime.fromisoformat(record["fetched_at"])
            rows.append(record | {name: _as_string(record.get(name)) for name in strings})
            count, size = count + 1, size + len(record["text"] or "") + _ROW_CHARACTERS
            if size > _GROUP_CHARACTERS:
                writer.write_table(pa.Table.from_pylist(rows, schema))
                rows, size = [], 0
        if rows:
            writer.write_table(pa.Table.from_pylist(rows, schema))
    return count


def _common_type(kinds: set[type]) -> pa.DataType:
    plain = {(bool,): pa.bool_(), (int,): pa.int64(), (float,): pa.float64(), (int, float): pa.float64()}
    return next((column for these, column in plain.items() if set(these) == kinds), pa.string())


def _as_string(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
