"""Finding one chapter of a real manual, on a site that gives little away.

Every URL becomes a hash, every link says "more" after the words that were its anchor, and every page
begins with the same unmarked menu of 60 pages. A crawl starts at the manual's front page. Its figure is
the share of the chapter found within the chapter's size plus 30 pages. The keywords are model-written.

Usage: python -m benchmarks.harvest_manuals [DOCS]   (default /usr/share/doc, with Debian's packages
python3.11-doc, openjdk-17-doc and debian-handbook)
"""

import hashlib
import html
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

from benchmarks.harvest import report
from benchmarks.harvest_simulation import Trial

MENU_SIZE = 60
EXTRA_PAGES = 30

PYTHON = {
    "internet": "internet, protocol, HTTP, URL, server, FTP, SMTP, cookie, web, client",
    "markup": "XML, HTML, markup, parser, DOM, SAX, element, tag",
    "concurrency": "concurrency, thread, process, parallel, lock, queue, scheduler, subprocess",
    "tk": "Tk, tkinter, GUI, widget, window, dialog, button, font",
    "filesys": "file, directory, path, filename, glob, temporary file, copy",
    "debug": "debugger, profiler, trace, breakpoint, timing, traceback, audit",
}
JAVA = {
    "java.sql/": "SQL, database, JDBC, query, result set, transaction, driver, table, column",
    "java.desktop/javax/sound/": "sound, audio, MIDI, mixer, synthesizer, sequencer, playback",
    "java.base/java/time/": "date, time, calendar, duration, instant, time zone, chronology, temporal",
    "java.desktop/javax/print/": "print, printer, print job, media, paper, page, copies",
    "java.base/java/security/": "security, key, certificate, signature, digest, cryptographic, permission",
    "java.naming/": "naming, directory, LDAP, JNDI, context, binding, lookup",
}
HANDBOOK = {
    "en-US": {
        "security": "security, firewall, intrusion, SELinux, AppArmor, attack, compromised",
        "network-services": "mail server, web server, FTP, NFS, Samba, proxy, LDAP, SIP",
        "workstation": "desktop, graphical, browser, email, office suite, X11, GNOME, KDE",
    },
    "zh-CN": {
        "security": "安全, 防火墙, 入侵, 攻击, 监控, 访问控制",
        "network-services": "邮件服务器, 网页服务器, 文件服务器, 代理, 目录, 实时通信",
        "workstation": "桌面, 图形界面, 浏览器, 电子邮件, 办公套件, 工作站",
    },
}

_LINK = re.compile(r"<a\s[^>]*?href\s*=\s*[\"']?([^\"'#>]*)[^>]*>(.*?)</a\s*>", re.DOTALL | re.IGNORECASE)
_TITLE = re.compile(r"<title[^>]*>([^<—(]*)")


class Manual:
    def __init__(self, folder: Path, more: str = "more") -> None:
        if not folder.is_dir():
            sys.exit(f"{folder} is missing")
        self.folder, self._more = folder, more
        paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.html"))
        self.urls = {path: f"http://manual.example/{hashlib.sha256(path.encode()).hexdigest()[:12]}" for path in paths}
        self._paths = {url: path for path, url in self.urls.items()}
        self._menu = "".join(
            f'<li><a href="{self.urls[path]}">{html.escape(self._title(path))}</a></li>'
            for path in random.Random(0).sample(paths, MENU_SIZE)
        )

    def read(self, path: str) -> str:
        return (self.folder / path).read_text("utf-8")

    def html_of(self, url: str) -> str:
        path = self._paths[url]

        def disguise(link: re.Match[str]) -> str:
            target = self.urls.get(urljoin(path, link[1])) if link[1] else None
            return f'{link[2]} <a href="{target}">{self._more}</a>' if target else link[2]

        page = re.sub(r"<(?:iframe|area|link)\b[^>]*>", "", _LINK.sub(disguise, self.read(path)))
        return re.sub(r"<body[^>]*>", lambda body: f"{body[0]}<div><ul>{self._menu}</ul></div>", page, count=1)

    def trial(self, name: str, keywords: str, chapter: list[str]) -> Trial:
        wanted = frozenset(self.urls[path] for path in chapter)
        return Trial(name, self.html_of, keywords, self.urls["index.html"], wanted, len(wanted) + EXTRA_PAGES)

    def chapter_under(self, top: str) -> list[str]:
        """The page `top`, and those that name it as the one above them."""
        above = re.compile(f'href="{Path(top).name}" accesskey="U"|rel="up" href="{top}"')
        siblings = (path for path in self.urls if Path(path).parent == Path(top).parent)
        return [top, *(path for path in siblings if above.search(self.read(path)))]

    def _title(self, path: str) -> str:
        title = _TITLE.search(self.read(path))
        return html.unescape(title[1]) if title else ""


def manual_trials(docs: Path) -> Iterator[Trial]:
    python = Manual(docs / "python3.11/html")
    for chapter, keywords in PYTHON.items():
        yield python.trial(f"Python: {chapter}", keywords, python.chapter_under(f"library/{chapter}.html"))
    java = Manual(docs / "openjdk-17-doc/api")
    for folder, keywords in JAVA.items():
        yield java.trial(
            f"Java: {Path(folder).name}", keywords, [path for path in java.urls if path.startswith(folder)]
        )
    for language, chapters in HANDBOOK.items():
        handbook = Manual(docs / "debian-handbook/html" / language, "更多" if language == "zh-CN" else "more")
        for chapter, keywords in chapters.items():
            yield handbook.trial(f"Debian {language}: {chapter}", keywords, handbook.chapter_under(f"{chapter}.html"))


if __name__ == "__main__":
    report(list(manual_trials(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/doc"))))
