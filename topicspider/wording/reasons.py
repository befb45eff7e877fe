"""Why a URL has its verdict. Code branches on a reason's code, and the store keeps that with its parameters."""

import json
from typing import Any, Self, overload

from topicspider.wording.messages import N_, Message, dump_message, load_message

# Codes are stored and exported, so one that was released never changes.
WORDING = {
    "other": N_("{text}"),  # a user's or a library's own words
    # Verdicts
    "irrelevant_score": N_("its score of {score:g} is below the threshold of {threshold:g}"),
    "excluded_keyword": N_("it has the excluded keyword {words}"),
    "missing_keyword": N_("it lacks the required keyword {words}"),
    "awaits_verdict": N_("dropped under an earlier topic; the next run fetches and judges it again"),
    "awaits_rescore": N_("its text has been read anew; a rescore judges it"),
    "marked_irrelevant": N_("marked irrelevant in review"),
    "deleted": N_("deleted in review"),
    "duplicate": N_("the same text as another page"),
    "later_page": N_("a later page of an article"),
    # Redirects
    "http_redirect": N_("HTTP {status}"),
    "stub_redirect": N_("a stub page that sends its readers on"),
    "redirect_loop": N_("redirect loop"),
    "too_many_redirects": N_("too many redirects"),
    "redirects_off": N_("a redirect, and REDIRECT_ENABLED is off"),
    "redirect_malformed": N_("redirects to a malformed address"),
    "redirect_off_web": N_("redirects to an address that is not on the web"),
    "redirect_out_of_scope": N_("a redirect leads here, out of scope"),
    "needs_parameter": N_("it fails without the session id that was taken out of its address"),
    "cookie_gate": N_("a gate that sets a cookie and reloads"),
    # Rules
    "robots_txt": N_("disallowed by robots.txt"),
    "noindex": N_("its robots meta tag or header says noindex"),
    "denied": N_("matches the deny pattern {pattern}"),
    "not_allowed": N_("matches no allow pattern"),
    "not_kept": N_("matches no keep pattern; only its links were read"),
    "out_of_scope": N_("beyond the scope or the depth"),
    "budget_spent": N_("max_pages was reached"),
    "private_address": N_("{address} is a private address; name its host as a seed, or set TOPIC_ALLOW_NETWORKS"),
    "outside_folder": N_("outside the folder of saved pages"),
    "slow_pattern": N_("the pattern {pattern} takes too long on this address"),
    "address_too_long": N_("the address is longer than {limit} characters"),
    "malformed_link": N_("malformed link"),
    "growing_path": N_("a trap: its path keeps growing"),
    "barren_family": N_("a trap: many addresses like it had nothing new"),
    "logout_link": N_("a logout link"),
    "changes_data": N_("a link that may change data, in a crawl that is signed in"),
    "login_form": N_("the login form"),
    "login_required": N_("it asks for a login, even after signing in"),
    # Replies that give no text
    "unchanged": N_("not changed"),
    "sitemap": N_("a sitemap or feed that lists {count} URLs"),
    "no_text": N_("no text"),
    "short_notice": N_("it now shows only a short notice"),
    "needs_scripts": N_("empty without its scripts"),
    "empty_in_browser": N_("empty in the browser too"),
    "browser_trouble": N_("empty in the browser too: {trouble}"),
    "not_a_page": N_("not a page"),
    "file_ending": N_("not a page: a .{ending} file"),
    "mislabelled": N_("not a page: binary data labelled {type}"),
    "no_content_type": N_("not a page: no content type"),
    "other_type": N_("not a page: {type}"),
    "too_large": N_("larger than the limit of {megabytes:g} MB"),
    # Replies that are past a limit, or broken
    "too_many_characters": N_("the page has more than {limit:,} characters"),
    "too_many_tags": N_("the page has more than {limit:,} tags"),
    "too_many_attributes": N_("a tag of the page has more than {limit:,} attributes"),
    "too_many_blocks": N_("the page has more than {limit:,} blocks of text"),
    "too_deep": N_("the page is nested too deeply ({levels:,} levels or more)"),
    "unclosed_tags": N_("the page is nested too deeply (formatting tags that are never closed)"),
    "too_many_entities": N_("more than {limit:,} XML entities"),
    "too_many_elements": N_("more than {limit:,} XML elements, or nested deeper than {levels}"),
    "too_many_addresses": N_("lists more than {limit:,} addresses"),
    "too_large_unpacked": N_("larger than {megabytes} MB when unpacked"),
    "compressed_too_often": N_("compressed more than {limit} times"),
    "broken_gzip": N_("broken gzip file"),
    "document_broken": N_("the document is broken"),
    "document_too_slow": N_("the document took more than {seconds} seconds to read"),
    "document_reader_died": N_("the document is broken, or needs too much memory"),
    "pdf_too_large": N_("PDF is larger than {megabytes} MB"),
    "pdf_too_many_pages": N_("PDF has more than {limit:,} pages"),
    "pdf_too_many_characters": N_("PDF has more than {limit:,} characters"),
    "pdf_too_slow": N_("PDF took more than {seconds} seconds to read"),
    "pdf_encrypted": N_("PDF is encrypted"),
    "pdf_broken": N_("PDF is broken"),
    "pdf_reader_died": N_("PDF is broken, or needs too much memory"),
    "pdf_no_text": N_("PDF has no text: it may be a scan"),
    # Failures
    "http_error": N_("HTTP {status} {phrase}"),
    "unknown_host": N_("the host's name is unknown"),
    "connection_refused": N_("connection refused"),
    "timed_out": N_("timed out"),
    "reply_broke_off": N_("the reply broke off"),
    "connection_broke": N_("the connection broke"),
    "cannot_connect": N_("cannot connect"),
    "bad_certificate": N_("its TLS certificate is not valid"),
    "tls_failed": N_("the TLS handshake failed"),
    "no_answer": N_("it does not answer"),
    # What stands in place of a page
    "wall": N_("the site gives one answer for many addresses, in place of their pages"),
    "browser_check": N_("a browser check in place of the page"),
    "maintenance": N_("a maintenance notice in place of the page"),
    "consent_page": N_("a consent page in place of the page"),
    "asks_for_login": N_("a login form in place of the page"),
    "soft_404": N_("a notice that the page does not exist"),
    # Hosts that are left for the next run
    "robots_unreachable": N_("its robots.txt answers HTTP {status}"),
    "long_crawl_delay": N_("it asks for {minutes} minutes between requests"),
    "long_pause": N_("{cause}; it asks for a pause of {minutes} minutes"),
    "failing_host": N_("{count} failures in a row, the last: {cause}"),
    "blocking_host": N_("{count} times HTTP 403 in a row: it may be blocking the crawl"),
    # What a task could not read
    "not_fetched": N_("it could not be fetched"),
    "unreadable_for_task": N_("it cannot be read: {error}"),
    "no_record": N_("filter {filter} finds no record on it"),
    "login_needed": N_("a login is needed"),
    "no_address": N_("{source} holds no address"),
    "not_a_file": N_("the site sent a page or nothing, in place of the file"),
    "file_too_large": N_("larger than TOPIC_FILE_MAXSIZE ({megabytes:g} MB)"),
    "redirect_denied": N_("it redirects to {target}, which the task's URL rules deny"),
    "following_page_lost": N_("its following page {address} was not read: {cause}"),
    "task_changed": N_("the task was changed before this page was read"),
    "class_error": N_("{name} raised {error}"),
    # Users' components
    "ignored": N_("ignored by a middleware"),
    "request_dropped": N_("a component dropped its request"),
    "dropped": N_("dropped by a pipeline: {text}"),
    "pipeline_error": N_("an error in a pipeline: {error}"),
    "spider_error": N_("an error in the spider: {error}"),
}


class Reason(Message):
    """The parameters are text, messages and numbers. One that is named `cause` is another reason."""

    code: str

    def __new__(cls, code: str, /, **params: Any) -> Self:
        reason = super().__new__(cls, WORDING[code], **params)
        reason.code = code
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.params


def as_reason(words: object) -> Reason:
    """For words that may come from a user's code, or an exception that may carry a reason."""
    if isinstance(words, Exception) and len(words.args) == 1:
        words = words.args[0]
    return words if isinstance(words, Reason) else Reason("other", text=words)


@overload
def dump_reason(words: str) -> str: ...
@overload
def dump_reason(words: None) -> None: ...
def dump_reason(words: str | None) -> str | None:
    """The code, followed by any parameters as JSON."""
    if words is None:
        return None
    reason = as_reason(words)
    params = {
        name: dump_reason(value) if name == "cause" else dump_message(value) if isinstance(value, str) else value
        for name, value in reason.params.items()
    }
    return f"{reason.code} {json.dumps(params)}" if params else reason.code


@overload
def load_reason(stored: str) -> Reason: ...
@overload
def load_reason(stored: None) -> None: ...
def load_reason(stored: str | None) -> Reason | None:
    if stored is None:
        return None
    code, _, params = stored.partition(" ")
    given = {
        name: load_reason(value) if name == "cause" else load_message(value) if isinstance(value, str) else value
        for name, value in json.loads(params or "{}").items()
    }
    return Reason(code, **given)
