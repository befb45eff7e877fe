"""The classes that stock.xml names."""

import json
from pathlib import Path


class JsonItems:
    def read(self, page):
        return json.loads(page.html)["items"]


class JsonLines:
    def __init__(self, database):
        self.path = Path(database.url)

    def publish(self, values):
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(values, ensure_ascii=False), file=file)
