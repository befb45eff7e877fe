"""Serves `file:` URLs, but only from the folders that were given as seeds."""

import mimetypes
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scrapy import Request
from scrapy.http import Response

from topicspider.engine.component import Component
from topicspider.errors import Refused
from topicspider.wording.reasons import Reason


class SavedPages(Component):
    def process_request(self, request: Request) -> Response | None:
        if not request.url.startswith("file:"):
            return None
        try:
            path = _path_of(request.url).resolve()  # a symbolic link may lead anywhere
            if not any(path.is_relative_to(_path_of(folder)) for folder in self.run.scope.folders):
                raise Refused(Reason("outside_folder"))
            return self._read(request, path)
        except (OSError, ValueError):
            return Response(request.url, status=403)

    def _read(self, request: Request, path: Path) -> Response:
        if (path / "index.html").is_file():
            return Response(request.url, status=301, headers={"Location": f"{request.url.rstrip('/')}/index.html"})
        if not path.is_file():
            return Response(request.url, status=404)
        if 0 < (limit := self.settings.getint("DOWNLOAD_MAXSIZE")) < path.stat().st_size:
            raise Refused(Reason("too_large", megabytes=limit / 2**20))
        content_type = mimetypes.guess_type(path.name)[0] or ""
        return Response(request.url, body=path.read_bytes(), headers={"Content-Type": content_type})


def _path_of(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))
