"""Reads a data set: a folder of `*.jsonl.xz` files with one record a line."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from topicspider.errors import UserError


def read_shards(folder: Path) -> Iterator[dict[str, Any]]:
    shards = sorted(folder.glob("*.jsonl.xz"))
    if not shards:
        raise UserError(f"no *.jsonl.xz files in {folder}")
    for shard in shards:
        with lzma.open(shard, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)
