import asyncio
import socket
import threading
from types import SimpleNamespace

import pytest
from scrapy.exceptions import CannotResolveHostError

from topicspider.net.resolver import Resolver


def test_a_name_does_not_queue_behind_dead_ones_and_each_is_asked_once():
    asked, give_up = [], threading.Event()

    def addresses(host):
        asked.append(host)
        if host != "live.test":
            give_up.wait(60)
            raise socket.gaierror("no answer")
        return ["127.0.0.1"]

    async def look_up():
        resolver = Resolver(SimpleNamespace(addresses=addresses), 60)
        dead = asyncio.gather(*(resolver.addresses(f"d{n % 80}.test") for n in range(160)), return_exceptions=True)
        await asyncio.sleep(0.3)
        assert await asyncio.wait_for(resolver.addresses("live.test"), 20) == ["127.0.0.1"]
        give_up.set()
        assert {type(error) for error in await dead} == {CannotResolveHostError}
        with pytest.raises(CannotResolveHostError):
            await resolver.addresses("d0.test")

    asyncio.run(look_up())
    assert len(asked) == 81
