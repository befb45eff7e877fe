"""All that can be said about a page's blocks without a model."""

import numpy as np

from topicspider.analysis.body.classifier.characters import Characters, Kind
from topicspider.analysis.body.classifier.names import page_clues
from topicspider.analysis.body.classifier.outline import BoxTree
from topicspider.analysis.body.classifier.terms import Terms
from topicspider.analysis.html.blocks import CODE_MARKS
from topicspider.analysis.html.document import Document

_TAG_GROUPS = (
    ("h1",), ("h2",), ("h3", "h4", "h5", "h6"), ("p",), ("li",), ("td", "th"), ("pre",), ("dt", "dd"),
    ("figcaption",), ("div",),
)  # fmt: skip
_TAG_GROUP = {tag: group for group, tags in enumerate(_TAG_GROUPS) for tag in tags}
_HEADING_GROUPS = 3
_COUNTED = [
    Kind.CAPITAL, Kind.DIGIT, Kind.LINE_BREAK, Kind.COMMA, Kind.STOP, Kind.COLON, Kind.QUOTE, Kind.BRACKET,
    Kind.CURRENCY, Kind.SEPARATOR, Kind.OTHER,
]  # fmt: skip
_ENDINGS = np.array([Kind.STOP, Kind.QUESTION, Kind.EXCLAMATION, Kind.COLON, Kind.QUOTE, Kind.BRACKET, Kind.DIGIT])
_LONGEST_SUMMARY = 1000
_MANY_BLOCKS = 20_000  # from here on, features are held at half precision to save memory


class BlockSurvey:
    """Arrays with a value for each block of a page that has some. `traits` has a row for each feature.

    The texts of `terms` are the blocks, then the page's title, then its description.
    """

    def __init__(self, document: Document) -> None:
        blocks = document.blocks
        texts = [block.text for block in blocks]
        characters = Characters(texts)
        title = document.meta.get("og:title") or document.title
        description = document.meta.get("description") or document.meta.get("og:description", "")
        summaries = [title[:_LONGEST_SUMMARY], description[:_LONGEST_SUMMARY]]
        # A few Chinese words in a language menu are not worth loading the segmenter.
        wide_share = characters.counts[Kind.WIDE_LETTER].sum() / characters.lengths.sum()

        self.outline = BoxTree(document.layout)
        self.terms = Terms(texts + summaries, may_be_chinese=wide_share > 0.01)
        self.clues = page_clues(document)
        self.size = characters.size
        self.link_share = np.array([block.link_chars for block in blocks]) / characters.lengths
        self.in_menu = np.array([block.in_menu for block in blocks])
        tag_group = np.array([_TAG_GROUP.get(block.tag, len(_TAG_GROUPS)) for block in blocks])
        self.is_heading = tag_group < _HEADING_GROUPS
        self.is_paragraph = tag_group == _TAG_GROUP["p"]
        self.is_cell = tag_group == _TAG_GROUP["td"]
        self.is_caption = tag_group == _TAG_GROUP["figcaption"]
        self.is_entry = self.is_cell | (tag_group == _TAG_GROUP["li"]) | (tag_group == _TAG_GROUP["dd"])
        code_marks = [mark.block for mark in document.layout.marks if mark.tag in CODE_MARKS]
        self.code = np.bincount(code_marks, minlength=len(blocks))[: len(blocks)] + (tag_group == _TAG_GROUP["pre"])
        self.html_length = document.html_length
        self.text_share = characters.lengths.sum() / document.html_length
        self.script_count = len(document.scripts)
        ends_sentence = (characters.last >= Kind.STOP) & (characters.last <= Kind.EXCLAMATION)
        self.images = np.diff([0, *(block.images_before for block in blocks)])

        numbers: dict[str, int] = {}
        self.first_copy = np.array([numbers.setdefault(text, index) for index, text in enumerate(texts)])
        self.is_repeat = self.first_copy < np.arange(len(blocks))
        in_title, title_covered = self._overlap(len(blocks))
        in_description, description_covered = self._overlap(len(blocks) + 1)
        likeness = in_title * title_covered + 0.5 * (tag_group == 0) + 0.15 * self.is_heading - 0.3 * self.link_share
        self.headline = int(np.argmax(likeness - 0.3 * self.in_menu))

        is_cut_short = (characters.last == Kind.ELLIPSIS) | (characters.before_last == Kind.ELLIPSIS)
        is_cut_short |= (characters.last == Kind.STOP) & (characters.before_last == Kind.STOP)
        top_headings = np.cumsum(tag_group == 0)  # some sites go straight on with the next story
        # As in "Read also: <a>Another story</a>".
        self.is_lead_in = (characters.counts[Kind.COLON] > 0) & (self.link_share > 0.5) & (self.link_share < 0.97)
        own = [
            np.log(self.size), self.link_share, self.in_menu, ends_sentence, is_cut_short,
            characters.first == Kind.LETTER, characters.first == Kind.DIGIT, characters.first > Kind.DIGIT,
            np.log1p(self.images), np.log1p(np.append(self.images[1:], 0)),
            self.is_repeat, np.log(np.bincount(self.first_copy)[self.first_copy]),
            self.link_share > 0, self.link_share > 0.9, self.is_lead_in, self.code > 0,
            in_title, title_covered, in_description, description_covered,
            np.arange(len(blocks)) == self.headline, np.arange(len(blocks)) < self.headline,
            top_headings > top_headings[self.headline],
        ]  # fmt: skip
        shares = np.sqrt(np.divide(characters.counts[_COUNTED], self.size, dtype=np.float32))
        endings = characters.last == _ENDINGS[:, None]
        tags = tag_group == np.arange(len(_TAG_GROUPS))[:, None]
        kind = np.float32 if len(blocks) < _MANY_BLOCKS else np.float16
        self.traits: np.ndarray = np.concatenate(
            [np.array(own, kind), shares, endings, tags, self.outline.enclosures()], dtype=kind
        )

    def _overlap(self, summary: int) -> tuple[np.ndarray, np.ndarray]:
        """The share of each block's words that are in the text `summary`, and roughly the share of it that they are."""
        terms = self.terms
        is_in_summary = np.zeros(len(terms.distinct))
        is_in_summary[terms.term[terms.text == summary]] = 1
        shared = terms.sums(is_in_summary)[:-2]
        return shared / np.maximum(terms.lengths[:-2], 1), np.minimum(shared / max(terms.lengths[summary], 1), 1)
