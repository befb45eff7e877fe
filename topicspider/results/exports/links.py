"""The whole link graph, as a link map and as GraphML."""

from collections.abc import Iterator
from html import escape
from typing import IO

from topicspider.analysis.formats.xmltext import xml_safe
from topicspider.analysis.urls import host_of
from topicspider.results.exports.source import Source
from topicspider.results.graph import LinkGraph

_ATTRIBUTES = {
    "label": "string",
    "host": "string",
    "verdict": "string",
    "change": "string",
    "score": "double",
    "pagerank": "double",
}


def link_map(source: Source, file: IO[bytes]) -> int:
    count = 0
    for from_url, to_url in source.store.links.url_pairs():
        file.write(f"{from_url}\t{to_url}\n".encode())
        count += 1
    return count


def graphml(source: Source, file: IO[bytes]) -> int:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for name, kind in _ATTRIBUTES.items():
        file.write(f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'.encode())
    file.write(b'<graph edgedefault="directed">\n')
    file.writelines(node.encode() for node in _nodes(source))
    count = 0
    for from_url, to_url in source.store.links.url_pairs():
        file.write(f'<edge source="{escape(from_url)}" target="{escape(to_url)}"/>\n'.encode())
        count += 1
    file.write(b"</graph>\n</graphml>\n")
    return count


def _nodes(source: Source) -> Iterator[str]:
    links = LinkGraph.load(source.store)
    for start in range(0, len(links.ids), 1000):
        for url_id, page in source.store.graph.describe(links.ids[start : start + 1000].tolist()).items():
            values = {
                "label": page["title"] or page["url"],
                "host": host_of(page["url"]),
                "verdict": page["verdict"] or "unfetched",
                "change": page["change"],
                "score": page["score"],
                "pagerank": links.rank_of(url_id),
            }
            known = {name: escape(xml_safe(str(value))) for name, value in values.items() if value is not None}
            data = "".join(f'<data key="{name}">{value}</data>' for name, value in known.items())
            yield f'<node id="{escape(page["url"])}">{data}</node>\n'
