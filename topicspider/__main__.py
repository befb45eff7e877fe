"""The `topicspider` command: Scrapy's, with this project's settings, from any folder."""

import difflib
import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import entry_points

import scrapy.commands
from scrapy.cmdline import execute

from topicspider import __version__, commands
from topicspider.wording.terminal import print_any_character

_HELP = """topicspider {version}: collects the web's pages on a topic.

  topicspider crawl topic -a seeds=https://example.org/ -a about="your topic" -a out=crawls/mine
  topicspider search crawls/mine "your question"

Commands
{commands}

`topicspider COMMAND -h` lists a command's options. Scrapy's other commands work too."""


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "topicspider.settings"
    print_any_character()
    name = next((word for word in sys.argv[1:] if not word.startswith("-")), "help")
    if sys.argv[1:] in (["--version"], ["version"]):
        print(f"topicspider {__version__} (Scrapy {scrapy.__version__})")
    elif name == "help":
        print(_help())
    else:
        _check_command(name)
        execute()


def _help() -> str:  # Scrapy's own tells people to call `scrapy`, which outside a project lacks our commands
    ours = {name: import_module(f"{commands.__name__}.{name}").Command() for name in _names_in(commands.__path__)}
    lines = [f"  {name:<11} {command.short_desc()}" for name, command in ours.items()]
    return _HELP.format(version=__version__, commands="\n".join(lines))


def _check_command(name: str) -> None:
    known = {*_names_in([*commands.__path__, *scrapy.commands.__path__]), *entry_points(group="scrapy.commands").names}
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {close[0]}?" if close else "`topicspider -h` lists them"
        print(f"error: there is no command {name!r}: {hint}", file=sys.stderr)
        sys.exit(2)


def _names_in(folders: list[str]) -> list[str]:
    return [module.name for module in pkgutil.iter_modules(folders)]


if __name__ == "__main__":
    main()
