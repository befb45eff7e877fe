"""What the converting processes share: a file on standard input, and HTML or a reason on standard output."""

import sys
from collections.abc import Callable, Mapping
from html import escape

from topicspider.analysis.html.limits import Unreadable
from topicspider.wording.reasons import dump_reason

MAX_MEMORY_BYTES = 600 * 2**20
MAX_CPU_SECONDS = 60


def serve(convert: Callable[[bytes], str]) -> int:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))  # even if the crawler is killed
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        output, status = convert(sys.stdin.buffer.read()), 0
    except Unreadable as cause:
        output, status = dump_reason(cause.reason), 1
    sys.stdout.buffer.write(output.encode(errors="replace"))
    return status


def as_page(content: str, title: str, meta: Mapping[str, str | None], after: str = "") -> str:
    """`content` and `after` are HTML."""
    tags = "".join(f'<meta name="{name}" content="{escape(value)}">' for name, value in meta.items() if value)
    head = f"<title>{escape(title)}</title>{tags}"
    return f"<!doctype html><html><head>{head}</head><body><article>{content}</article>{after}</body></html>"
