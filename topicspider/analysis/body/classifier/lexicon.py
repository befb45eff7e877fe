"""The first opinion on each block: linear models over its words and over the names of its ancestors."""

from dataclasses import dataclass

import numpy as np

from topicspider.analysis.body.classifier.survey import BlockSurvey
from topicspider.analysis.body.classifier.terms import Vocabulary

PAGE_KINDS = ("article", "forum", "product", "listing", "collection", "service", "documentation")
# Chinese words of page furniture. Too few Chinese pages are labelled to learn them from, so each shares the weights
# of an English word that plays the same part.
_FELLOWS = {
    "advertisement": "广告 廣告 推广 赞助",
    "author": "作者 责任编辑 责编 編輯 编辑 小编 校对 审核 撰文",
    "click": "点击 點擊 返回",
    "comments": "评论 評論 留言 跟帖",
    "copyright": "版权 版權 版权所有 转载 轉載 侵权 未经 著作权",
    "disclaimer": "声明 聲明 免责",
    "edited": "最后编辑 本帖",
    "joined": "注册时间 积分 積分 威望 金币 等级",
    "likes": "点赞 赞同",
    "login": "登录 登陆 登入 注册 註冊",
    "posted": "发表 發表 发布 發佈",
    "posts": "帖子 主题 楼主 樓主",
    "previous": "上一篇 下一篇 上一页 下一页",
    "related": "相关 相關 延伸",
    "reply": "回复 回覆 回帖 举报 舉報",
    "share": "分享 收藏 转发 微博",
    "subscribe": "订阅 訂閱 扫码 二维码 客户端",
    "tags": "标签 標籤 关键词 关键字",
    "trending": "热门 熱門 排行 热点 推荐 推薦",
    "views": "浏览 瀏覽 阅读 閱讀 查看",
}
_GLOSSES = {chinese: english for english, words in _FELLOWS.items() for chinese in words.split()}


@dataclass(slots=True)
class NumberedPage:
    """A surveyed page, with its terms, names and clues as their numbers in the vocabularies."""

    survey: BlockSurvey
    idf: np.ndarray  # each term's inverse document frequency; 0 for a stop word
    words: np.ndarray
    names: np.ndarray
    clues: np.ndarray

    def first_words(self) -> np.ndarray:
        """The number of each block's first word, which often tells most: "Related", "Subscribe", "Photo"."""
        return np.append(self.words, 0)[self.survey.terms.first_term[:-2]]


@dataclass(slots=True)
class Lexicon:
    """The tokens that training saw on several sites, and the words' inverse document frequencies."""

    words: Vocabulary
    names: Vocabulary
    clues: Vocabulary
    idf: np.ndarray

    def read(self, survey: BlockSurvey) -> NumberedPage:
        words = self.words.numbers(survey.terms.distinct)
        idf = np.where(survey.terms.is_foreign_stop_word, 0, self.idf[words])
        if survey.terms.may_be_chinese:
            words = self.words.numbers([_GLOSSES.get(term, term) for term in survey.terms.distinct])
        names = self.names.numbers(survey.outline.names.tokens)
        return NumberedPage(survey, idf, words, names, self.clues.numbers(survey.clues))


@dataclass(slots=True)
class Opinion:
    """The chance that each block is main text, and the evidence for it as rows of features."""

    chance: np.ndarray
    word_score: np.ndarray
    evidence: list[np.ndarray]
    page_kinds: np.ndarray


@dataclass(slots=True)
class LinearWeights:
    """Weights by a token's number. The first six were fitted together, and the others each by itself."""

    ancestor: np.ndarray  # a name on any box that holds the block
    near: np.ndarray  # a name on its own box, or on the next one out
    opener: np.ndarray
    word: np.ndarray
    first_word: np.ndarray
    trait: np.ndarray  # the last is the intercept
    box_alone: np.ndarray
    word_alone: np.ndarray
    clue_kind: np.ndarray  # by token and kind of page
    name_kind: np.ndarray
    kind_bias: np.ndarray

    def opinion(self, numbered: NumberedPage) -> Opinion:
        survey = numbered.survey
        outline, terms = survey.outline, survey.terms
        ancestor, near, opener, alone = (
            outline.names.sums(weights[numbered.names])
            for weights in (self.ancestor, self.near, self.opener, self.box_alone)
        )
        word_scale = np.sqrt(np.maximum(terms.lengths[:-2], 1))
        word, word_alone = (terms.sums(w[numbered.words])[:-2] / word_scale for w in (self.word, self.word_alone))
        own_label, outer_label = outline.label[outline.box], outline.label[outline.parent[outline.box]]
        by_ancestors = outline.above(ancestor[outline.label])
        by_near = near[own_label] + near[outer_label]
        by_opener = opener[outline.opener]
        first_word = self.first_word[numbered.first_words()]
        by_traits = self.trait[:-1] @ survey.traits + self.trait[-1]
        log_odds = by_ancestors + by_near + by_opener + word + first_word + by_traits

        # A box that holds nearly the whole page cannot tell its parts apart, whatever it is called.
        is_part = outline.inside(survey.size) < 0.9 * survey.size.sum()
        box_alone = alone[outline.label] * is_part
        evidence = [
            log_odds, by_ancestors, by_ancestors - by_ancestors @ survey.size / survey.size.sum(), by_near, by_opener,
            word, first_word, word_alone, alone[own_label], alone[outer_label],
            *(box_alone[group] for group in outline.groups),
            outline.highest_above(box_alone), outline.highest_above(-box_alone), outline.above(box_alone),
        ]  # fmt: skip
        return Opinion(logistic(log_odds), word_alone, evidence, self.page_kinds(numbered))

    def page_kinds(self, numbered: NumberedPage) -> np.ndarray:
        """The log odds that the page is of each of PAGE_KINDS, going by its clues and by the names in its markup."""
        names = np.flatnonzero(np.bincount(numbered.names) > 0)
        by_clues = self.clue_kind[numbered.clues].sum(axis=0) / np.sqrt(len(numbered.clues))
        return by_clues + self.name_kind[names].sum(axis=0) / np.sqrt(len(names)) + self.kind_bias


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
