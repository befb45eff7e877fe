"""Lets a subclass's callbacks yield what they like, while every leased URL still gets its one page item."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request
from scrapy.http import Response

from topicspider.analysis.links import Link
from topicspider.analysis.urls import normalise
from topicspider.component import Component
from topicspider.items import PageItem


class OnePageItem(Component):
    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        for one in self._completed(response, [one async for one in result]):
            yield one

    def _completed(self, response: Response, output: list[Any]) -> Iterator[Any]:
        page = next((one for one in output if isinstance(one, PageItem)), None)
        lease = response.meta.get("lease")
        if lease and page is None:
            output.append(page := self.spider.read(response))
        elif lease and page and not page.visit.lease:  # built by hand
            page.visit, page.parent, page.depth = self.spider.read(response).visit, lease.parent, lease.depth
        for one in output:
            if not isinstance(one, Request):
                continue
            if page and self._is_plain_link(one):
                with contextlib.suppress(ValueError):
                    page.visit.links.append(Link(normalise(one.url)))
            else:
                one.meta.pop("lease", None)
                one.meta.setdefault("parent", lease.url if lease else response.url)
                yield one
        yield from (one for one in output if not isinstance(one, Request))

    def _is_plain_link(self, request: Request) -> bool:
        """Whether the frontier can hold the request, which then survives a crash and obeys the scope and the budget."""
        is_plain = request.method == "GET" and not (
            request.meta or request.cb_kwargs or request.headers or request.cookies
        )
        return is_plain and request.url.startswith("http") and request.callback in (None, self.spider.parse)
