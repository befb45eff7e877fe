"""Finds a page's main text."""

from dataclasses import dataclass, replace

import numpy as np

from topicspider.analysis.body.classifier.choice import choose
from topicspider.analysis.body.classifier.model import Model, shipped_model
from topicspider.analysis.body.classifier.survey import BlockSurvey
from topicspider.analysis.html.document import Document
from topicspider.analysis.html.stubs import is_empty_shell
from topicspider.analysis.markdown import render_text

KEYWORD_COUNT = 10
_TITLE_WEIGHT, _DESCRIPTION_WEIGHT = 2, 1


@dataclass(slots=True)
class Body:
    """The main text, the indexes of its blocks in `Document.blocks`, and its top terms by TF-IDF."""

    text: str
    blocks: list[int]
    keywords: list[str]


def find_body(document: Document, model: Model | None = None) -> Body:
    """The text is empty only if the page has none at all, or is a shell that scripts have yet to fill."""
    if not document.blocks:
        return Body("", [], [])
    model = model or shipped_model()
    numbered = model.lexicon.read(BlockSurvey(document))
    if document.embedded:
        is_main = np.arange(len(document.blocks)) >= document.embedded.start
    else:
        is_main = choose(numbered.survey, *model.judge(numbered))
    chosen = np.flatnonzero(is_main).tolist()
    if is_empty_shell(document, chosen):
        return Body("", [], [])
    text_weights = np.append(is_main, (_TITLE_WEIGHT, _DESCRIPTION_WEIGHT))
    keywords = numbered.survey.terms.keywords(numbered.idf, text_weights, KEYWORD_COUNT)
    return Body(render_text(document, chosen), chosen, keywords)


def chosen_body(document: Document, body: Body, text: str) -> Body:
    """The body as it is scored when a site's own spider has chosen `text` in its place."""
    paragraphs = set(text.split("\n\n"))
    blocks = [index for index, block in enumerate(document.blocks) if block.text in paragraphs]
    return replace(body, blocks=blocks, text=body.text if blocks else text)
