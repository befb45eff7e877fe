from pathlib import Path

import pytest

from topicspider.errors import UserError
from topicspider.wording.messages import Message, dump_message, load_message
from topicspider.wording.reasons import Reason, dump_reason, load_reason


def test_a_message_is_stored_with_the_messages_inside_it():
    cause = UserError(Reason("too_large", megabytes=1.5))
    loaded = load_message(dump_message(UserError(Message("{url}: {cause}", url=Path("{a}"), cause=cause))))
    assert loaded == "{a}: larger than the limit of 1.5 MB"
    assert loaded.params["cause"].template == "larger than the limit of {megabytes:g} MB"


@pytest.mark.parametrize("text", [None, "", "a {brace}", '["{x}", {}]', '\x1e["{x}", {}]'])
def test_plain_text_comes_back_as_it_was(text):
    assert load_message(dump_message(text)) == text


def test_a_reason_is_stored_with_its_cause():
    loaded = load_reason(
        dump_reason(Reason("failing_host", count=3, cause=Reason("http_error", status=520, phrase="")))
    )
    assert loaded == "3 failures in a row, the last: HTTP 520"
    assert (loaded.code, loaded.params["cause"].code) == ("failing_host", "http_error")
