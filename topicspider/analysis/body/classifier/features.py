"""What the network sees: a row for each feature, a column for each block."""

import numpy as np

from topicspider.analysis.body.classifier.lexicon import NumberedPage, Opinion
from topicspider.analysis.body.classifier.survey import BlockSurvey

_TOP_TERMS = 20
_AREA_SHARES = (0.15, 0.5, 0.85)  # of the page's good text
_PARAGRAPH_SIZE, _STORY_SIZE = 60, 350  # letters


def features(numbered: NumberedPage, opinion: Opinion) -> list[np.ndarray]:
    """Each block's own traits, and how it stands to the text that the first opinion finds good.

    They come in bands of rows, so that those of a huge page are never held twice.
    """
    survey, chance = numbered.survey, opinion.chance
    good = chance * survey.size + 1e-6
    kind = survey.traits.dtype
    page = np.array(_page_features(numbered, opinion, good), kind)
    return [
        survey.traits,
        np.array([*opinion.evidence, chance, chance[survey.first_copy]], kind),
        np.array(_surroundings(numbered, opinion), kind),
        np.array(_sequence_features(survey, chance, good), kind),
        np.array(_tree_features(survey, good), kind),
        np.array(_tfidf_features(numbered, chance), kind),
        np.broadcast_to(page[:, None], (len(page), len(chance))),
    ]


def _surroundings(numbered: NumberedPage, opinion: Opinion) -> list[np.ndarray]:
    survey = numbered.survey
    outline, size = survey.outline, survey.size
    rows = []
    for values in (np.log(size), survey.link_share, survey.is_heading, opinion.word_score):
        rows += _neighbours(values, 1)

    box_size = outline.inside(size)
    box_blocks = outline.end - outline.start
    by_box = np.array([
        np.log(box_size), np.log(box_blocks), np.log(outline.twins),
        outline.inside(size * survey.link_share) / box_size,
        np.log1p(outline.inside(survey.images) / box_blocks),
        outline.inside(opinion.word_score) / box_blocks,
    ])  # fmt: skip
    for group in outline.groups:
        rows += list(by_box[:, group])
    rows.append((np.arange(len(size)) - outline.start[outline.groups[0]]) / box_blocks[outline.groups[0]])
    rows.append(np.log(outline.highest_above(outline.twins * (box_blocks > 2) + 1)))

    path_blocks = np.bincount(outline.path)[outline.path]
    rows += [np.log(path_blocks), np.log(_by_group(outline.path, size) / path_blocks)]
    rows.append(_by_group(outline.path, survey.link_share) / path_blocks)
    rows += [opinion.word_score[latest(survey.is_heading)], survey.link_share[latest(survey.is_heading)]]

    lengths = np.maximum(survey.terms.lengths[:-2], 1)
    stop_share = survey.terms.sums(numbered.idf == 0)[:-2] / lengths
    rows.append(stop_share / (stop_share @ size / size.sum() + 0.05))
    return rows


def _page_features(numbered: NumberedPage, opinion: Opinion, good: np.ndarray) -> list[float]:
    survey = numbered.survey
    size, total = survey.size.sum(), good.sum()
    known_names = np.count_nonzero(numbered.names[~survey.outline.names.is_tag])
    return [
        *opinion.page_kinds, np.log(len(good)), np.log(size), survey.link_share @ survey.size / size,
        np.log1p(known_names), np.abs(opinion.word_score).mean(),
        np.log1p(total), total / size, opinion.chance @ good / total, opinion.chance.max(),
    ]  # fmt: skip


def _sequence_features(survey: BlockSurvey, chance: np.ndarray, good: np.ndarray) -> list[np.ndarray]:
    rows = [*_neighbours(chance, 1), *_neighbours(chance, 2)]
    place = np.arange(len(chance))
    good_before, size_before = (np.concatenate(([0], values.cumsum())) for values in (good, survey.size))
    for reach in (4, 15):
        for start, end in (
            (np.maximum(place - reach, 0), place),
            (place + 1, np.minimum(place + reach + 1, len(place))),
        ):
            rows.append((good_before[end] - good_before[start]) / (size_before[end] - size_before[start] + 1))
    total = good_before[-1]
    rows += [good_before[:-1] / total, 1 - good_before[1:] / total, np.log1p(good_before[:-1])]
    rows += [
        np.log1p(np.maximum(total - good_before[1:], 0)),
        (good_before[:-1] - good_before[survey.headline]) / total,
    ]

    is_paragraph = (chance > 0.5) & (survey.size > _PARAGRAPH_SIZE)
    rows.append(np.log1p(_blocks_since(is_paragraph)))
    rows.append(np.log1p(_blocks_since(is_paragraph[::-1])[::-1]))
    heading = latest(survey.is_heading)
    rows += [chance[heading], np.log1p(place - heading), _by_group(heading, good) / _by_group(heading, survey.size)]
    return rows


def _tree_features(survey: BlockSurvey, good: np.ndarray) -> list[np.ndarray]:
    outline, total = survey.outline, good.sum()
    box_good = outline.inside(good)
    box_share, box_purity = box_good / total, box_good / outline.inside(survey.size)
    rows = []
    for group in outline.groups:
        rows += [box_share[group], box_purity[group]]
    for least in _AREA_SHARES:
        area = outline.nearest(box_share >= least)
        rows += [box_share[area], box_purity[area], np.log1p(outline.depth[outline.box] - outline.depth[area])]
    holds_headline = (outline.start <= survey.headline) & (survey.headline < outline.end)
    with_headline = outline.nearest(holds_headline)
    rows += [box_share[with_headline], box_purity[with_headline]]
    # The story that belongs to the headline, where a page goes straight on with others.
    story = np.flatnonzero(holds_headline & (box_good >= min(_STORY_SIZE, total / 2)))[-1]
    place = np.arange(len(good))
    is_in_story = (outline.start[story] <= place) & (place < outline.end[story])
    rows += [is_in_story, np.where(is_in_story, 0, box_purity[story])]
    # How well the best single box around the block would do as the whole answer.
    box_f1 = 2 * box_share * box_purity / (box_share + box_purity + 1e-9)
    rows += [outline.highest_above(box_f1), outline.highest_above(box_f1) - box_f1.max()]

    for group in (outline.path, outline.parent[outline.box]):
        group_good = _by_group(group, good)
        others_purity = (group_good - good + 1) / (_by_group(group, survey.size) - survey.size + 2)
        rows += [group_good / total, group_good / group_good.max(), others_purity]
    return rows


def _tfidf_features(numbered: NumberedPage, chance: np.ndarray) -> list[np.ndarray]:
    """Whether a block, and the boxes around it, carry the page's top terms."""
    terms, outline, idf = numbered.survey.terms, numbered.survey.outline, numbered.idf
    frequencies = terms.frequencies(np.append(chance, (1, 1)))  # the title and the description count in full
    weights = np.log1p(frequencies) * idf
    is_top = np.zeros(len(weights))
    is_top[np.argsort(-weights, kind="stable")[:_TOP_TERMS]] = 1
    lengths = terms.lengths[:-2] + 0.5
    top_words = terms.sums(is_top)[:-2]
    # The block's own use of a term is no evidence that it is on the page's subject.
    elsewhere = np.log1p(np.maximum(frequencies - 1, 0)) * idf
    echo = terms.sums(elsewhere)[:-2] / (terms.sums(idf)[:-2] + 1)
    usual_echo = (echo * lengths) @ chance / (lengths @ chance + 1) + 0.1
    usual_top_share = (top_words @ chance + 1) / (lengths @ chance + 1)
    box_top_share = outline.inside(top_words) / outline.inside(lengths) / usual_top_share
    rows = [
        top_words, top_words / lengths / usual_top_share, echo / usual_echo,
        *(box_top_share[group] for group in outline.groups),
        _by_group(outline.path, echo * lengths) / _by_group(outline.path, lengths) / usual_echo,
    ]  # fmt: skip
    return list(np.log1p(rows))


def _neighbours(values: np.ndarray, distance: int) -> list[np.ndarray]:
    """The values of the blocks so far before and after; 0 beyond the page's ends."""
    padded = np.zeros(len(values) + 2 * distance)
    padded[distance:-distance] = values
    return [padded[: len(values)], padded[2 * distance :]]


def latest(marked: np.ndarray) -> np.ndarray:
    """For each block, the latest marked one up to it, else the first block."""
    return np.maximum.accumulate(np.arange(len(marked)) * marked)


def _blocks_since(marked: np.ndarray) -> np.ndarray:
    """For each block, how far back the latest other marked one is; far if there is none."""
    place = np.arange(len(marked))
    previous = np.maximum.accumulate(np.where(marked, place, -1000))
    return np.minimum(place - np.append(-1000, previous[:-1]), 200)


def _by_group(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each block, the sum over the blocks of its group."""
    return np.bincount(group, values)[group]
