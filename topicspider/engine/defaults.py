"""The settings of a topic crawl. A project, a spider or `-s` can override any of them."""

from typing import Any

from topicspider.net.client import DOWNLOAD_DEFAULTS

DEFAULTS: dict[str, Any] = {
    **DOWNLOAD_DEFAULTS,
    "SCHEDULER": "topicspider.engine.scheduler.Scheduler",
    "ITEM_PROCESSOR": "topicspider.pipelines.chain.PipelineChain",
    "LOG_LEVEL": "INFO",
    "DEFAULT_DROPITEM_LOG_LEVEL": "DEBUG",
    "FEED_EXPORT_ENCODING": "utf-8",
    "CONCURRENT_REQUESTS": 0,  # see places.py
    # Politeness
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": "topicspider",
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0,  # a delay is a minimum
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0,
    "AUTOTHROTTLE_MAX_DELAY": 10,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2,
    # Safety
    "DOWNLOAD_WARNSIZE": 0,
    "DNS_TIMEOUT": 20,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # Pages
    "RETRY_HTTP_CODES": [408, 429, *range(500, 600)],
    "CONCURRENT_ITEMS": 1,  # Scrapy starts this many tasks for every response, and a page is one item
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "TOPIC_PART_WEIGHTS": {},
    "TOPIC_MARKDOWN": False,
    "TOPIC_LIVE_PROGRESS": False,
    "TOPIC_READERS": "auto",
    "TOPIC_MODEL": "auto",
    "TOPIC_DATABASE_PATIENCE": 3600,
    # Rendering
    "TOPIC_BROWSER": None,
    "TOPIC_RENDER_PAGES": 4,
    "TOPIC_RENDER_SITES": [],
    "TOPIC_RENDER_TIMEOUT": 30,
}

# Added to Scrapy's *_BASE settings, so that a project's components run beside these.
COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOAD_HANDLERS": {
        "http": "topicspider.engine.handler.GuardedHandler",
        "https": "topicspider.engine.handler.GuardedHandler",
        "data": None,
        "file": None,
        "ftp": None,
        "s3": None,
    },
    "DOWNLOADER_MIDDLEWARES": {
        "topicspider.middlewares.downloader.own_requests.OwnRequests": 30,
        "topicspider.middlewares.downloader.rules.AddressRules": 40,
        "topicspider.middlewares.downloader.robots.Robots": 100,
        "topicspider.middlewares.downloader.readers.Readers": 110,
        "topicspider.middlewares.downloader.session_ids.HiddenSessionIds": 430,
        "topicspider.middlewares.downloader.render.Render": 440,
        "topicspider.middlewares.downloader.login.Login": 450,
        "topicspider.middlewares.downloader.formats.Formats": 520,
        "topicspider.middlewares.downloader.redirects.HttpRedirects": 600,
        "topicspider.middlewares.downloader.cookies.Cookies": 700,
        "topicspider.middlewares.downloader.folder.SavedPages": 740,
        "topicspider.middlewares.downloader.rules.AddressGuard": 760,
        "topicspider.middlewares.downloader.own_requests.OwnRequestBudget": 765,
        "topicspider.middlewares.downloader.politeness.Politeness": 770,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        "topicspider.middlewares.spider.output.CopiedPages": 0,
        "topicspider.middlewares.spider.pages.UnbuiltPages": 390,
        "topicspider.middlewares.spider.pages.Frames": 400,
        "topicspider.middlewares.spider.outlinks.FollowedLinks": 410,
        "topicspider.middlewares.spider.pages.SoftRedirects": 420,
        "topicspider.middlewares.spider.output.OnePageItem": 430,
        "topicspider.middlewares.spider.output.UnlimitedDepth": 900,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    },
    "ITEM_PIPELINES": {
        "topicspider.pipelines.walls.WallPipeline": 90,
        "topicspider.pipelines.sessions.SessionIdPipeline": 95,
        "topicspider.pipelines.body.BodyPipeline": 100,
        "topicspider.pipelines.body.SitePipeline": 110,
        "topicspider.pipelines.relevance.RelevancePipeline": 120,
        "topicspider.pipelines.about.AboutPipeline": 125,
        "topicspider.pipelines.crop.CropPipeline": 130,
        "topicspider.pipelines.dedupe.DedupePipeline": 140,
        "topicspider.pipelines.priority.PriorityPipeline": 160,
        "topicspider.pipelines.linkgraph.LinkGraphPipeline": 180,
        "topicspider.pipelines.revisits.RevisitPipeline": 190,
        "topicspider.pipelines.commit.CommitPipeline": 800,
        "topicspider.pipelines.publish.PublishPipeline": 820,
        "topicspider.pipelines.commit.KeptPipeline": 850,
    },
    "EXTENSIONS": {
        "topicspider.extensions.search_seeds.SearchSeeds": 90,
        "topicspider.extensions.usual_sitemaps.UsualSitemaps": 95,
        "topicspider.extensions.outlook.QueueOutlook": 98,
        "topicspider.extensions.progress.Progress": 100,
        "topicspider.extensions.indexing.Indexing": 102,
        "topicspider.extensions.subscriptions.Deliveries": 105,
        "topicspider.extensions.summary.Summary": 110,
    },
    "FEED_EXPORTERS": {"csv": "topicspider.results.exports.feeds.SpreadsheetExporter"},
}
