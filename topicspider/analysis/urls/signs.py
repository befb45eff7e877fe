"""What addresses and pages give away about signing in and out."""

import re
from urllib.parse import unquote

_LOGOUT_ADDRESS = re.compile(
    r"(?:[/=?&_.-]|do|user)(?:(?:log|sign)[-_]?(?:out|off)|end[-_]?session|abmelden|deconnexion)(?:\.\w+)?(?:$|[/?&=;])"
    r"|[/=](?:exit|quit)(?:\.\w+)?(?:$|[/?&])",
    re.IGNORECASE,
)
_LOGOUT_WORDS = (
    r"(?:log|sign)\s?-?(?:me )?(?:out|off)|abmelden|(?:se )?d[ée]connect?(?:xion|er)|cerrar sesión"
    r"|(?:安全)?退出(?:登录|系统)?|注销|登出|ログアウト"
)
_LOGOUT_LABEL = re.compile(rf"\W*(?:{_LOGOUT_WORDS})(?:\s*[(\[].*|\W*)", re.IGNORECASE)
_LOGOUT_CONTROL = re.compile(rf"""(?:>|value=["'])\s*(?:{_LOGOUT_WORDS})\s*[<"'(\[]""", re.IGNORECASE)
_LINK_TARGET = re.compile(r"""(?:href|action)\s*=\s*["']?([^"'\s>]{1,300})""", re.IGNORECASE)
_ACTIONS = (
    r"(?:delete|del|remove|destroy|trash|purge|unsubscribe|subscribe|unfollow|follow|revoke|approve|reject|deactivate"
    r"|disable|toggle|(?:up|down)?vote|mark[-_]?(?:all[-_]?)?(?:as[-_]?)?(?:un)?read|add[-_]to[-_]cart)"
)
_ACTING_ADDRESS = re.compile(
    rf"/{_ACTIONS}(?:\.(?:php|aspx?|jsp|do|cgi))?(?:/[\w-]*\d[\w-]*)?/?(?:$|\?)"
    rf"|[?&](?:(?:action|act|do|op|cmd|mode)={_ACTIONS}(?:[-_]\w+)?(?:$|&)|(?:{_ACTIONS}|_wpnonce|sesskey|formhash|csrf\w*)=)",
    re.IGNORECASE,
)
_ACTING_LABEL = re.compile(r"\W*(?:delete|remove|unsubscribe|删除|移除|退订|取消关注)\W*", re.IGNORECASE)
_REJECTION = re.compile(
    r"(?:wrong|invalid|incorrect|bad) (?:user\s?name|password|credentials|login|e-?mail)"
    r"|password (?:is |was )?(?:wrong|invalid|incorrect)"
    r"|(?:log\s?-?in|sign\s?-?in|authentication) (?:has )?failed|密码(?:错误|不正确)|登录失败",
    re.IGNORECASE,
)
_LOGIN_WORD = re.compile(
    r"(?<![a-z])(?:user|wp)?[-_]?(?:(?:log|sign)[-_]?[io]n|o?auth\d?|authori[sz]e|authenticate|sso|oidc|saml\d?)(?![a-z])",
    re.IGNORECASE,
)
_RETURN_PARAMETER = re.compile(
    r"(?:next|return|redirect|continue|dest|back|from|goto|refer|url|came_from)[^=]*=", re.IGNORECASE
)
_MAX_NOTICE = 600


def login_address(url: str) -> str:
    """What stays the same of a login page's address: not where to go afterwards, but what chooses the page."""
    path, _, query = url.partition("?")
    if _LOGIN_WORD.search(path.split("/", 3)[-1]):
        return path
    parameters = [part for part in unquote(query).split("&") if part and not _RETURN_PARAMETER.match(part)]
    choosing = [part for part in parameters if _LOGIN_WORD.search(part)] or parameters
    return f"{path}?{'&'.join(sorted(choosing))}" if choosing else path


def signs_in(url: str) -> bool:
    """Whether the address looks like a step of a login. An article about logins has more words in its name."""
    steps = re.split(r"[/?&=.:]", login_address(url))
    return any(map(_LOGIN_WORD.fullmatch, steps))


def signs_out(url: str, anchor: str = "") -> bool:
    return bool(_LOGOUT_ADDRESS.search(unquote(url)) or _LOGOUT_LABEL.fullmatch(anchor))


def changes_data(url: str, anchor: str = "") -> bool:
    """Whether following the link plainly does something, though GET should not."""
    return bool(_ACTING_ADDRESS.search(url) or _ACTING_LABEL.fullmatch(anchor))


def offers_logout(html: str) -> bool:
    return bool(_LOGOUT_CONTROL.search(html)) or any(map(_LOGOUT_ADDRESS.search, _LINK_TARGET.findall(html)))


def rejects_login(text: str) -> bool:
    """Whether a page's text is a short notice that the login was refused."""
    return len(text) <= _MAX_NOTICE and bool(_REJECTION.search(text))
