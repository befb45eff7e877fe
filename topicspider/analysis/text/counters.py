"""Figures that change from one request to the next and tell a reader nothing: counters, clocks and request ids."""

import re

LONGEST_LINE = 160  # in a paragraph, a count or a time is part of the story

_COUNT = r"\d[\d.,]*[km万]?"
_COUNTED = (
    r"(?:(?:page ?)?views?|hits|reads|likes|shares|comments?|(?:users?|visitors?|guests?) online|aufrufe|kommentare"
    r"|vues|commentaires|visitas|vistas|comentarios|visualizzazioni|visualizações|просмотр\w*|조회수?)"
)
_NAME = r"(?:(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m|utc|gmt|at|on)"
_MOMENT = rf"(?:[\s,:]|{_NAME}\b)*+\d(?:[\d\s,:./+tz年月日时分秒-]|{_NAME}\b)*+"
_HAS_DAY_OR_TIME = r"(?![\s:]*(?:(?:at|on) )?\d+(?:[.,]\d+)?\.?\s*$)"  # "Printed 1850" is a fact
_ENDS = r"(?=\W|$|(?<=[)）])|阅读|浏览|点击|评论|来源|作者)"  # "访问3个国家" is a sentence
_COUNTER = re.compile(
    # Only where nothing else is in the phrase: "The bill drew 12 comments" is a fact.
    rf"(?:^|(?<=[|·•,(\[]))\s*(?:{_COUNT} {_COUNTED}|{_COUNTED}:? ?\(?{_COUNT}\)?)\s*(?=$|[|·•,)\]])"
    rf"|(?:viewed|read|visited|accessed) {_COUNT} times|visitor (?:number|no\.|#) ?{_COUNT}"
    rf"|(?:阅读|浏览|点击|访问|评论|閲覧)(?:量|数|次数)?[:： (（]*(?>{_COUNT}[次)）]?){_ENDS}"
    rf"|{_COUNT} ?次(?:阅读|浏览|点击)"
    r"|(?:generated|rendered|served|loaded) in [\d.,]+ ?(?:ms|s|sec|seconds?|milliseconds)\b"
    r"(?:,? (?:with )?\d+ queries)?"
    r"|(?:^|(?<=posted )|(?<=updated ))\d+ (?:second|minute|min|hour|day)s? ago|\d+ ?(?:秒|分钟|小时|天)前(?!\w)"
    r"|(?:(?:^|(?<=page )|(?<=page was ))(?:generated|printed|retrieved|accessed|cached|last (?:updated|modified))"
    rf"|(?:current|server|local) time(?: is)?|it is now|today is|当前时间|打印时间){_HAS_DAY_OR_TIME}{_MOMENT}"
    r"|\b(?:request|ray|trace) ?(?:id:? ?[\w-]*\d[\w-]*|(?=\d*[a-f])[0-9a-f]*\d[0-9a-f]{2,}\b)"
)
_DIGIT = re.compile(r"\d")


def without_counters(line: str) -> str:
    """`line` is in lower case."""
    return _COUNTER.sub(" ", line) if len(line) <= LONGEST_LINE and _DIGIT.search(line) else line
