"""Tells the values that change while their row stays the same."""

import re
from collections.abc import Sequence

DATE = re.compile(
    r"\d{4}\s*[-/.年]\s*\d{1,2}\s*[-/.月]\s*\d{1,2}|\b\d{1,2}[-/.]\d{1,2}[-/.](?:19|20)?\d\d\b|\d\s*\w+ ago\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,? \d|\d{1,2}月\d{1,2}日|\d\s*(?:分钟|小时|天)前",
    re.IGNORECASE,
)
PRICE = re.compile(r"[$€£¥￥₹]\s?\d|\d\s?(?:[€元]|USD|EUR|GBP)")
_COUNT = re.compile(r"[\d.,]+k?\s*(?:[a-z]+s|[^\W\da-z]{1,3})|\d+[.,]\d+", re.IGNORECASE)  # 12 points, 3 评论, 4.50


def is_fleeting(values: Sequence[str]) -> bool:
    """Whether most are dates, prices or counts, which change while their rows stay the same."""
    fleeting = [
        one for one in values if len(one) <= 40 and (DATE.search(one) or PRICE.search(one) or _COUNT.fullmatch(one))
    ]
    return len(fleeting) > 0.5 * sum(map(bool, values))
