"""Every export, as a download."""

import io
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from flask import abort, request, send_file
from flask.typing import ResponseReturnValue

from topicspider.console.context import crawl, crawl_views, store
from topicspider.console.language import _, language
from topicspider.console.screens import crawl_screen
from topicspider.results.exports import FORMATS, export_to
from topicspider.results.report import report
from topicspider.tasks.review import write_records

views = crawl_views("downloads")

_EXTRAS = {"parquet": ("pyarrow", "parquet")}  # a format's module, and the extra that installs it


@views.get("/export")
def index() -> str:
    known = {
        "csv": (_("Spreadsheet"), _("One row a page, for Excel, Numbers or LibreOffice.")),
        "markdown": (_("Documents"), _("One Markdown file a page, for notes or a language model.")),
        "html": (_("Saved pages"), _("The pages as their sites sent them.")),
        "jsonl": ("JSON Lines", _("One record a line, for programs.")),
        "chunks": (_("Passages"), _("One passage a line, with its headings and link, for retrieval.")),
        "json": ("JSON", _("All records in one list.")),
        "parquet": ("Parquet", _("A table for pandas, Polars or DuckDB.")),
        "warc.gz": (_("Web archive"), _("The format that libraries and replay tools use.")),
        "warc": (_("Web archive"), _("The same, not compressed.")),
        "graphml": (_("Link graph"), _("For Gephi, Cytoscape or NetworkX.")),
        "linkmap": (_("Link map"), _("One link a line, as plain text.")),
    }
    names = sorted(FORMATS, key=lambda name: [*known, name].index(name))
    formats = [(name, FORMATS[name].suffix, *known.get(name, (name, ""))) for name in names]
    missing = {name: extra for name, (module, extra) in _EXTRAS.items() if not find_spec(module)}
    return crawl_screen("downloads.html", "export", formats=formats, missing=missing)


@views.get("/export/report")
def whole_report() -> ResponseReturnValue:
    return _sent(io.BytesIO(report(store(), language()).encode()), "-report.html")


@views.get("/export/records.<any(csv, jsonl):suffix>")
def records(suffix: str) -> ResponseReturnValue:
    with tempfile.TemporaryDirectory(dir=crawl().folder, ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"records.{suffix}")
        write_records(store().tasks, path)
        return _sent(path.open("rb"), f"-{path.name}")


@views.get("/export/file")
def download() -> ResponseReturnValue:
    """Written whole before it is sent, so that a failure is a message and never half a file."""
    chosen = FORMATS.get(request.args.get("format", "")) or abort(404)
    file = tempfile.TemporaryFile(dir=crawl().folder)  # noqa: SIM115 - the server closes it once it is sent
    try:
        export_to(store(), file, chosen, "all" in request.args)
        file.seek(0)
    except BaseException:
        file.close()
        raise
    return _sent(file, chosen.suffix)


def _sent(file: IO[bytes], ending: str) -> ResponseReturnValue:
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=crawl().name + ending)
