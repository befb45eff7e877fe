"""The `topicspider` command: Scrapy's, with this project's settings, from any folder."""

import os

from scrapy.cmdline import execute


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "topicspider.settings"
    execute()


if __name__ == "__main__":
    main()
