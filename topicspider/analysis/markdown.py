"""Sets any choice of a page's blocks as plain text or as Markdown."""

from collections.abc import Iterable

from topicspider.analysis.document import Document


def render_text(document: Document, chosen: Iterable[int]) -> str:
    return "\n\n".join(document.blocks[index].text for index in sorted(set(chosen)))


def render_markdown(document: Document, chosen: Iterable[int]) -> str:
    return render_text(document, chosen)
