"""Chinese words of page furniture, and English ones that play the same part.

There are too few labelled Chinese pages to learn these from, so each shares the weights of its English fellow.
"""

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
GLOSSES = {chinese: english for english, words in _FELLOWS.items() for chinese in words.split()}
