"""From each block's chance of being main text to the set that is kept.

The network judges blocks one by one. These rules keep whole what a reader takes as one thing.
"""

import numpy as np

from topicspider.analysis.body.classifier.names import HIDDEN
from topicspider.analysis.body.classifier.outline import REMARKS
from topicspider.analysis.body.classifier.survey import BlockSurvey

_MOSTLY_LINKS = 0.7
_SHORT = 60  # letters
_SENTENCE = 40
_CODE_DENSITY = 1.5 / 1000  # pieces of code a letter
_LEAN_TEXT_SHARE, _LEAN_SCRIPTS = 0.2, 10
_SMALL_PAGE = 3000  # characters of HTML


def choose(survey: BlockSurvey, chance: np.ndarray, page_kind: str) -> np.ndarray:
    """Whether each block is kept. At least one is."""
    kept = chance >= _threshold(survey.size, chance)
    is_manual = _is_manual(survey)
    keeps_area = is_manual and page_kind != "forum"  # between a forum's posts stand names and counts
    if keeps_area:
        kept |= _text_area(survey, kept)
    kept |= _rest_of_units(survey, kept) | _fellow_paragraphs(survey, kept, chance)
    if (page_kind == "article" or keeps_area) and not _is_about_code(survey):
        kept &= ~_asides(survey, kept, chance)
    if is_manual:
        return kept
    if page_kind == "article":
        kept &= ~_trimmings(survey, kept)
    return kept & ~_second_copies(survey, kept)


def _threshold(size: np.ndarray, chance: np.ndarray) -> float:
    """The expected F1 is highest at a threshold of half of it. A page without a clear text gets a low one."""
    order = np.argsort(-chance, kind="stable")
    right = (chance * size)[order].cumsum()
    best_f1 = (2 * right / (size[order].cumsum() + right[-1] + 1e-9)).max()
    return min(best_f1 / 2, chance.max())


def _is_manual(survey: BlockSurvey) -> bool:
    """Manuals and plain pages put no advertising into their text: what stands in it belongs to it."""
    is_lean = survey.text_share > _LEAN_TEXT_SHARE or survey.html_length < _SMALL_PAGE
    return (is_lean and survey.script_count <= _LEAN_SCRIPTS) or _is_about_code(survey)


def _is_about_code(survey: BlockSurvey) -> bool:
    return survey.code.sum() > max(_CODE_DENSITY * survey.size.sum(), 2)


def _text_area(survey: BlockSurvey, kept: np.ndarray) -> np.ndarray:
    """All the text of the smallest box that holds nearly all that is kept, and most of a programming manual's code."""
    outline = survey.outline
    box_kept = outline.inside(survey.size * kept)
    holds_text = box_kept >= 0.9 * box_kept[0]
    if _is_about_code(survey):
        box_code = outline.inside(survey.code * ~survey.in_menu * (survey.link_share < 1))
        holds_text &= box_code >= 0.8 * box_code[0]
    area = np.flatnonzero(holds_text)[-1]
    place = np.arange(len(kept))
    first, last = np.flatnonzero(kept)[[0, -1]]
    is_inside = (place >= max(outline.start[area], min(first, survey.headline + 1))) & (place < outline.end[area])
    if outline.depth[area] <= 1:  # the whole body, whose end is a footer
        is_inside &= place <= last
    is_apart = outline.within(("nav", "footer", "form", "button", "noscript", HIDDEN, REMARKS), below=area)
    # Books call a boxed remark a sidebar. A real one follows the text, and has many links.
    closing_menus = is_inside & survey.in_menu & (place > last)
    if (survey.size * survey.link_share) @ closing_menus > 0.2 * (survey.size @ closing_menus):
        is_apart |= closing_menus
    return is_inside & ~is_apart & ((survey.link_share < _MOSTLY_LINKS) | (survey.code > 0))


def _rest_of_units(survey: BlockSurvey, kept: np.ndarray) -> np.ndarray:
    """The other cells and items of a table, a row or a list that is mostly kept."""
    outline = survey.outline
    is_mostly_kept = outline.inside(survey.size * kept) > 0.6 * outline.inside(survey.size)
    is_in_kept_unit = np.zeros(len(kept), bool)
    for tags in (("tr",), ("table", "ul", "ol", "dl")):
        is_unit = outline.bears(tags)
        is_in_kept_unit |= (is_mostly_kept & is_unit)[outline.nearest(is_unit)]
    is_entry = survey.is_entry & ~survey.in_menu & ~outline.within((HIDDEN,))
    return is_in_kept_unit & is_entry & ((survey.link_share < _MOSTLY_LINKS) | (survey.size < _SHORT))


def _fellow_paragraphs(survey: BlockSurvey, kept: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Lines and quotations among or after the paragraphs of the text, such as an address, unless clearly not text."""
    outline = survey.outline
    box_kept = outline.inside(survey.size * kept)
    levels_down = outline.depth[outline.box] - outline.depth[outline.nearest(box_kept >= 0.5 * box_kept[0])]
    is_among = _between(kept) & (levels_down <= 2) & (survey.is_paragraph | outline.within(("blockquote",)))
    parent = outline.parent[outline.box]
    by_parent = np.bincount(parent, survey.size * kept * survey.is_paragraph)[parent]
    is_after = survey.is_paragraph & (by_parent > 0.3 * box_kept[0]) & (np.cumsum(kept) > 0) & (survey.link_share == 0)
    return (is_among | is_after) & (survey.link_share < 0.5) & ~survey.is_repeat & (chance > 0.2)


def _asides(survey: BlockSurvey, kept: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Single hidden paragraphs, and what the markup calls comments or the like after the text."""
    outline = survey.outline
    box_kept = outline.inside(survey.size * kept)
    is_minor = box_kept < 0.5 * box_kept[0]
    is_remark = outline.above(outline.bears((REMARKS,)) & is_minor) > 0
    # A section of the text may have such a name too: "related-work".
    is_remark &= ~_between(kept & ~is_remark) & ((chance < 0.9) | (survey.size < _SHORT))
    is_answer = np.roll(survey.is_heading, 1) & (np.arange(len(kept)) > survey.headline + 1)  # a click shows it
    is_aside = is_remark | (outline.bears((HIDDEN,))[outline.box] & survey.is_paragraph & ~is_answer)
    return is_aside & (survey.size @ (kept & is_aside) < 0.5 * box_kept[0])


def _trimmings(survey: BlockSurvey, kept: np.ndarray) -> np.ndarray:
    """An article's captions, the links to other stories within it, and the bare links around it."""
    is_prose = kept & (survey.link_share < _MOSTLY_LINKS) & (survey.size > _SENTENCE) & ~survey.is_caption
    is_prose &= ~survey.is_lead_in
    if survey.size @ is_prose < 0.25 * (survey.size @ kept):  # a gallery or an index after all
        return np.zeros(len(kept), bool)
    is_within = _between(is_prose)
    is_teaser = is_within & survey.is_lead_in & survey.is_paragraph & (survey.size > _SENTENCE)
    return survey.is_caption | is_teaser | (~is_within & (survey.link_share > 0.8))


def _second_copies(survey: BlockSurvey, kept: np.ndarray) -> np.ndarray:
    """Long passages that the page holds twice: for two widths of screen, or quoted in a reply."""
    is_copy = survey.is_repeat & kept[survey.first_copy] & (survey.size > 2 * _SENTENCE)
    return is_copy & (survey.code == 0) & ~survey.is_cell


def _between(marked: np.ndarray) -> np.ndarray:
    """From the first marked block to the last."""
    count = marked.cumsum()
    return (count > 0) & (marked | (count < count[-1]))
