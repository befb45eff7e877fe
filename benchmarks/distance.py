"""A database as if it were on another machine."""

import asyncio
import contextlib
import threading
from urllib.parse import urlsplit


def at_a_distance(url, round_trip):
    """The same database through a relay, which adds so many seconds to each round trip."""
    server, loop = urlsplit(url), asyncio.new_event_loop()

    async def forward(reader, writer):
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 20):
                loop.call_later(round_trip / 2, writer.write, data)
        loop.call_later(round_trip, writer.close)

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(server.hostname, server.port)
        await asyncio.gather(forward(reader, far_writer), forward(far_reader, writer))

    relay = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return url.replace(f":{server.port}/", f":{relay.sockets[0].getsockname()[1]}/")
