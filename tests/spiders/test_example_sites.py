"""A spider in spiders/sites has a fixture of its name: a page, its path, and the fields to expect of it."""

import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("name", sorted(folder.name for folder in FIXTURES.iterdir()))
def test_a_spider_reads_its_fixture(site, name):
    expected = json.loads((FIXTURES / name / "expected.json").read_text("utf-8"))
    site.pages = {expected["path"]: (FIXTURES / name / "page.html").read_text("utf-8")}
    [record] = site.crawl(spider=name, seeds=site.url(expected["path"]), depth=0, login="", username="").kept()
    assert {field: record[field] for field in expected["fields"]} == expected["fields"]
