import pytest

from topicspider.analysis.urls.robots import MAX_BYTES, RobotsRules, robots_text

URL = "http://site.test/private/a"


def rules(text, agent="topicspider"):
    return RobotsRules(text.replace("|", "\n"), agent)


@pytest.mark.parametrize("name", ["topicspider", "TopicSpider", "topicspider/0.1 (a crawler)", "topicspider* # ours"])
def test_our_own_group_displaces_the_general_one(name):
    assert rules(f"User-agent: *|Disallow: /|User-agent: {name}|Disallow:").allows(URL)


@pytest.mark.parametrize("name", ["topic", "t", "spider", "topicspider-news", "topicspider2", "topic spider", ""])
def test_a_group_for_a_similar_name_does_not(name):
    assert not rules(f"User-agent: *|Disallow: /|User-agent: {name}|Allow: /").allows(URL)
    assert rules(f"User-agent: *|Allow: /public|User-agent: {name}|Disallow: /").allows(URL)


@pytest.mark.parametrize("between", ["Crawl-delay: 5", "Sitemap: /map.xml", "Content-Signal: search=yes", "", "# a"])
def test_only_a_rule_ends_a_group(between):
    assert not rules(f"User-agent: topicspider|{between}|User-agent: other|Disallow: /private").allows(URL)
    assert rules(f"User-agent: topicspider|Disallow:|{between}|User-agent: other|Disallow: /private").allows(URL)


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("User-agent: *|Crawl-delay: 5|User-agent: other|Crawl-delay: 900|Disallow: /a", 5),
        ("User-agent: other|Crawl-delay: 900|User-agent: *|Disallow: /a", 0),
        ("User-agent: *|User-agent: other|Disallow: /a|Crawl-delay: 2.5", 2.5),
        ("User-agent: *|Disallow: /a|User-agent: other|Crawl-delay: 900", 0),
    ],
)
def test_a_delay_is_for_the_agents_above_it(text, delay):
    assert rules(text).crawl_delay == delay


def test_groups_are_merged_and_sitemaps_belong_to_none():
    found = rules(
        "Disallow: /b|User-agent: topicspider|Dissallow: /private|User-agent: other|Disallow: /|Sitemap: /map.xml"
        "|user agent : TOPICSPIDER|Allow: /private/a$"
    )
    assert [found.allows(url) for url in (URL, f"{URL}2", "http://site.test/b")] == [True, False, True]
    assert found.sitemaps == ["/map.xml"]


def test_a_whole_user_agent_header_is_known_by_its_product():
    text = "User-agent: crawler|Allow: /|User-agent: Mozilla|Allow: /|User-agent: skybot|Disallow: /"
    assert not rules(text, "Mozilla/5.0 (compatible; SkyBot/1.0; a crawler)").allows(URL)


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_the_limit_cuts_no_rule_in_half(end):
    start = b"#" * (MAX_BYTES - 9) + end
    assert robots_text(start + b"Allow: /public" + end) == start.decode()
    assert robots_text(start + b"Allow: /").endswith("Allow: /")
