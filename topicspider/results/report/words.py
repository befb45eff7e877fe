"""The words of the report and its figures, in English and Chinese."""

_CHINESE = {
    "Crawl report": "抓取报告",
    "Nothing yet": "暂无数据",
    "Harvest over time": "收获率的变化",
    "The share of fetched pages that were kept, as the crawl went on.": "随着抓取的进行，被保留的网页所占的比例。",
    "Verdicts": "判定结果",
    "What became of each URL.": "每个网址的处理结果。",
    "Scores": "相关度分布",
    "Pages by relevance. Those at or above the threshold are kept.": "各相关度的网页数。达到阈值的网页被保留。",
    "Keywords": "关键词",
    "How many kept pages have each keyword.": "含有各关键词的已保留网页数。",
    "Hosts": "主机",
    "Kept pages, out of all URLs with an outcome.": "已保留的网页数与已处理的网址数。",
    "Link graph": "链接图",
    "The best pages, those that led to them, and their main links.": "最相关的网页、引出它们的网页及主要链接。",
    "Best pages": "最相关的网页",
    "Errors and refusals": "错误与跳过",
    "Broken links": "失效链接",
    "None": "无",
    "pages fetched": "已抓取网页",
    "harvest rate": "收获率",
    "hosts": "主机",
    "links": "链接",
    "still queued": "待抓取",
    "recent pages": "最近的网页",
    "all so far": "累计",
    "score": "相关度",
    "threshold": "阈值",
    "not kept": "未保留",
    "on": "出现于",
    "kept": "已保留",
    "irrelevant": "不相关",
    "duplicate": "重复",
    "merged": "已合并",
    "redirect": "重定向",
    "skipped": "已跳过",
    "failed": "失败",
}


def say(english: str, language: str) -> str:
    return _CHINESE[english] if language.startswith("zh") else english
