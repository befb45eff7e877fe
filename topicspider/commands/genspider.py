import argparse
from importlib.resources import files
from pathlib import Path
from typing import Any

from scrapy.commands import genspider

from topicspider.wording.terminal import command

_TEMPLATE = "site"
_OWN_SPIDERS = "topicspider.spiders.sites"


class Command(genspider.Command):
    """Scrapy's command, with the template `site`. That is the default, except in a project of the user's own."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        assert self.settings is not None
        if self.settings["NEWSPIDER_MODULE"] == _OWN_SPIDERS:
            parser.set_defaults(template=_TEMPLATE)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        checkout = Path(str(files("topicspider"))).parent
        is_in_checkout = (checkout / "scrapy.cfg").is_file() and Path.cwd().is_relative_to(checkout)
        if self.settings["NEWSPIDER_MODULE"] == _OWN_SPIDERS and not is_in_checkout:
            self.settings.set("NEWSPIDER_MODULE", "", "cmdline")  # into this folder, never into an installed package
        super().run(args, opts)

    def _genspider(self, module: str, name: str, *args: Any) -> Path:
        path = super()._genspider(module, name, *args)
        assert self.settings is not None
        how = ("crawl", name) if self.settings["NEWSPIDER_MODULE"] else ("runspider", path.name)
        print(f"Run it: {command(*how)}")
        return path

    def _find_template(self, template: str) -> Path | None:
        if template == _TEMPLATE and not Path(self.templates_dir, f"{_TEMPLATE}.tmpl").exists():
            template = str(files("topicspider.spiders") / f"{_TEMPLATE}.tmpl")
        return super()._find_template(template)

    def _list_templates(self) -> None:
        super()._list_templates()
        print(f"  {_TEMPLATE}")
