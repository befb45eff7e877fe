"""Pages in one minute with default settings, on hosts of which many are slow or dead, beside Scrapy tuned for that.

    python -m benchmarks.wide [SECONDS]

Hosts answer after 0.1 to 2 s. One in ten accepts a connection and says nothing, and one in ten refuses it.
"""

import asyncio
import contextlib
import functools
import itertools
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.support import environment, page, scrapy_command
from topicspider.net.sockets import most_connections

HOSTS = 800
PLAIN_SPIDER = Path(__file__).with_name("plain_spider.py").resolve()
BROAD = {"CONCURRENT_REQUESTS": 100, "DOWNLOAD_DELAY": 1, "DOWNLOAD_DELAY_JITTER": 0, "DOWNLOAD_TIMEOUT": 15}
BROAD |= {"RETRY_ENABLED": 0, "ROBOTSTXT_OBEY": 1, "TELNETCONSOLE_ENABLED": 0, "REMOTE_CONTROL_ENABLED": 0}


async def answer(host, times, reader, writer):
    with contextlib.suppress(OSError, asyncio.IncompleteReadError), contextlib.closing(writer):
        if host % 10 == 3:
            await reader.read()
        while True:
            path, body = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode(), b""
            if path != "/robots.txt":
                times.append(time.monotonic())
                body = page((host, path), *(f"/{n}" for n in random.Random(path).sample(range(500), 20))).encode()
            await asyncio.sleep(0.1 + 1.9 * random.Random(host).random() ** 3)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % len(body) + body)


def serve():
    """The seeds, each host's times of requests, and the sockets, which must be kept."""
    loop, asked = asyncio.new_event_loop(), [[] for _ in range(HOSTS)]
    sockets = [socket.socket() for _ in range(HOSTS)]
    for host, one in enumerate(sockets):
        one.bind((f"127.0.{2 + host // 250}.{1 + host % 250}", 0))
        if host % 10 != 7:
            loop.run_until_complete(asyncio.start_server(functools.partial(answer, host, asked[host]), sock=one))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return ",".join("http://{}:{}/".format(*one.getsockname()) for one in sockets), asked, sockets


def measure(name, words, seconds, env=None):
    seeds, asked, _sockets = serve()
    with tempfile.TemporaryDirectory() as folder:
        command = scrapy_command(*words, "-a", f"seeds={seeds}", "--nolog")
        process = subprocess.Popen(command, cwd=folder, env=environment(env))
        time.sleep(seconds)
        process.kill()
        peak_mb = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    hasty = sum(later - earlier < 0.9 for times in asked for earlier, later in itertools.pairwise(times))
    print(f"{name:12}{sum(map(len, asked))} pages, {hasty} within 0.9 s of their host's last, {peak_mb:.0f} MB")


def main(seconds=60):
    most_connections()  # raises the limit on open files
    ours = ["crawl", "topic", "-a", "keywords=harbour, bridge", "-a", "max_pages=0", "-s", "TOPIC_MODEL=auto"]
    measure("topicspider", ours, float(seconds))
    settings = [word for name, value in BROAD.items() for word in ("-s", f"{name}={value}")]
    plain = ["runspider", PLAIN_SPIDER, "-a", "work=links", *settings]
    measure("Scrapy", plain, float(seconds), {"SCRAPY_SETTINGS_MODULE": ""})


if __name__ == "__main__":
    main(*sys.argv[1:])
