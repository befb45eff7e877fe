import argparse
import os
import webbrowser
from pathlib import Path

from topicspider.command import PlainCommand

PASSWORD_VARIABLE = "TOPICSPIDER_CONSOLE_PASSWORD"


class Command(PlainCommand):
    usage = "[CRAWL or FOLDER] [--port N] [--host ADDRESS]"
    summary = "Open the web console: start, watch, search, review and publish crawls"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("place", nargs="?", default=".", help="a crawl, or a folder of them (default: this one)")
        parser.add_argument("--port", type=int, help="0 takes any free one (default: 8750, if it is free)")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
        parser.add_argument(
            "--allow-host", action="append", default=[], metavar="NAME", help="a name by which browsers may reach it"
        )
        parser.add_argument("--folder", type=Path, help="for a PostgreSQL crawl: where tasks, lists and logs go")
        parser.add_argument("--open", action="store_true", help="open it in the browser")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.console import create_app
        from topicspider.console.access import Access
        from topicspider.console.server import Server
        from topicspider.console.services.workspace import Workspace

        overrides = dict(pair.split("=", 1) for pair in opts.set)  # every crawl that it starts gets them too
        workspace = Workspace.at(opts.place, opts.folder, overrides, self.settings.getlist("TOPIC_ALLOW_NETWORKS"))
        server = Server(opts.host, opts.port)
        password = os.environ.pop(PASSWORD_VARIABLE, "")  # no crawl inherits it
        access = Access(password, [opts.host, *opts.allow_host], server.is_public, server.port)
        app = create_app(workspace, access)
        address = server.address if password else f"{server.address}?token={access.token}"
        print(f"The console for {workspace.label} is at\n\n  {address}\n")
        if server.is_public:
            print("Other machines can reach it, without encryption: put it behind an HTTPS proxy.")
        print("Ctrl-C closes it. Crawls that it started go on.", flush=True)
        if opts.open:
            webbrowser.open(address)
        server.run(app)
