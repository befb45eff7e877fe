import argparse
import json
import re
import sys
from pathlib import Path

from topicspider.command import PlainCommand
from topicspider.errors import UserError
from topicspider.wording.terminal import plain

_TYPES = {".htm": "text/html", ".html": "text/html", ".md": "text/markdown"}
_FIELDS = ("title", "author", "published", "source", "language")
_FILE_NAME = re.compile(r"[./~]|[^/]*\.(?:x?html?|txt|pdf)$|[^./:]*(?:/|$)", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Command(PlainCommand):
    usage = "FILE|URL [options]"
    summary = "Print one page's main text and fields"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("page", help="a saved page, an address, or - for standard input")
        parser.add_argument("--url", help="the address that a saved page came from, for its links and its source")
        formats = parser.add_mutually_exclusive_group()
        for name, meaning in (("json", "JSON"), ("markdown", "the text as Markdown"), ("text", "the text alone")):
            formats.add_argument(f"--{name}", dest="format", action="store_const", const=name, help=f"print {meaning}")

    def work(self, opts: argparse.Namespace) -> None:
        from topicspider.analysis.extraction import extract_document
        from topicspider.analysis.formats.conversion import to_html
        from topicspider.analysis.html.document import Document, Unreadable
        from topicspider.analysis.urls.seeds import typed_url

        body, content_type, url = self._load(opts.page)
        url = typed_url(opts.url) if opts.url else url
        try:
            html = to_html(body, content_type, url)
            page = extract_document(Document(html.text, url, html.encoding))
        except Unreadable as error:
            raise UserError(f"cannot read {opts.page}: {error}") from None
        fields = {name: getattr(page, name) for name in _FIELDS}
        if opts.format == "json":
            record = fields | {"keywords": page.keywords, "images": page.images, "text": page.text}
            print(json.dumps({"url": url} | record, ensure_ascii=False, indent=2))
            return
        if not page.text:
            if frames := [plain(link.url) for link in page.document.links if link.is_frame]:
                raise UserError(f"{opts.page} has no text of its own; try one of its frames: {' '.join(frames[:5])}")
            raise UserError(f"{opts.page} has no text; if scripts build it, crawl it with -a render=auto")
        if opts.format is None:
            _print_fields(fields | {"keywords": ", ".join(page.keywords)})
        print(_CONTROL.sub("", page.markdown if opts.format == "markdown" else page.text))

    def _load(self, name: str) -> tuple[bytes, str, str | None]:
        """The body, its content type and its address."""
        from topicspider.analysis.urls.seeds import typed_url
        from topicspider.fetch import fetch

        path = Path(name)
        try:
            if name == "-":
                return sys.stdin.buffer.read(), "", None
            if "://" not in name and (path.exists() or _FILE_NAME.match(name)):
                return path.read_bytes(), _TYPES.get(path.suffix.lower(), ""), None
        except OSError as error:
            raise UserError(f"cannot read {name}: {error.strerror}") from None
        page = fetch(typed_url(name), settings=self.settings)
        return page.body, page.content_type, page.url


def _print_fields(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value:
            print(f"{name + ':':11}{plain(value)}")
    print()
