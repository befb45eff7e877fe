"""Stars session ids out of a page before anything reads it, so that they reach no text, field or address."""

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from topicspider.net.fetch_state import Sender, state_of
from topicspider.net.login.session_ids import starred_in_page


class HiddenSessionIds:
    """Comes after the browser, whose scripts may need them."""

    def process_response(self, request: Request, response: Response) -> Response:
        state = state_of(request)
        is_page = isinstance(response, HtmlResponse) and (state.lease or state.sender == Sender.SPIDER)
        if not is_page or not any(one in response.body for one in state.session_ids):
            return response
        body = starred_in_page(response.body, state.session_ids, state.is_signed_in)
        return response if body == response.body else response.replace(body=body)
