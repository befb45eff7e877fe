"""Made-up pages on a few subjects. None names its subject, so only their meaning and their likeness give it away."""

import random

from tests.support import page

WORDS = {
    "sky": "comet nebula galaxy planet orbit telescope eclipse meteor quasar supernova constellation asteroid moon",
    "baking": "dough yeast oven flour crust loaf sourdough butter pastry kneading icing biscuit muffin",
    "law": "judge verdict lawsuit attorney plaintiff appeal statute jury testimony defendant tribunal barrister bail",
    "football": "goalkeeper striker penalty league referee midfielder stadium offside tackle coach winger kickoff",
    "money": "mortgage dividend inflation bond interest savings pension loan equity banker credit investor taxes",
}
_SENTENCES = (
    "The {} and the {} were the reason for the {}.",
    "With a {} there is often a {}, and sometimes a {}.",
    "People ask about the {} because of the {} and its {}.",
)


def text_on(subject, number, mention=""):
    chance, words = random.Random(f"{subject} {number}"), WORDS[subject].split()
    sentences = [chance.choice(_SENTENCES).format(*chance.sample(words, 3)) for _ in range(5)]
    return " ".join([mention, *sentences]).strip()


def page_on(subject, number, mention=""):
    text = text_on(subject, number, mention)
    title = f"{WORDS[subject].split()[number % 12].title()} {number}"
    return f"<html lang=en><title>{title}</title><article><h1>{title}</h1><p>{text}</p></article></html>"


def serve_subjects(site, each, mention=""):
    """/sky/0 and so on, linked from the front page. Every other page on the sky begins with `mention`."""
    paths = [f"/{subject}/{number}" for number in range(each) for subject in WORDS]
    for path in paths:
        _, subject, number = path.split("/")
        site.pages[path] = page_on(subject, int(number), mention * (subject == "sky" and int(number) % 2))
    site.pages["/"] = page("front", *paths)
    return {site.url(path) for path in paths if "/sky/" in path}
