import argparse
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from scrapy.commands import genspider

from topicspider.command import BaseCommand
from topicspider.wording.terminal import command

_TEMPLATE = "site"
_OWN_SPIDERS = "topicspider.spiders.sites"


class Command(BaseCommand, genspider.Command):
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
        is_ours = (opts.dump or opts.template) == _TEMPLATE and not opts.list
        if is_ours and not Path(self.templates_dir, f"{_TEMPLATE}.tmpl").exists():
            self.settings.set("TEMPLATES_DIR", str(files("topicspider")), "cmdline")  # Scrapy looks in its spiders/
        package = self.settings["NEWSPIDER_MODULE"]
        folder = Path(import_module(package).__path__[0] if package else "")
        before = set(folder.glob("*.py"))
        super().run(args, opts)
        if opts.list:
            print(f"  {_TEMPLATE}")
        for path in set(folder.glob("*.py")) - before:
            print(f"Run it: {command('crawl', args[0]) if package else command('runspider', path.name)}")
