import argparse

from topicspider.command import PlainCommand


class Command(PlainCommand):
    usage = "CRAWL"
    summary = "Serve a crawl to an MCP client"
    description = "Speaks the Model Context Protocol over standard input and output. It never fetches or writes."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("crawl", help="a crawl's folder or PostgreSQL URL")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.results.mcp_server import make_server

        make_server(opts.crawl).run("stdio")
