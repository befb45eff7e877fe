"""What people see when something cannot be done."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from urllib.parse import quote

from flask import Flask, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from topicspider.console.context import came_from, local_address
from topicspider.console.language import _, said
from topicspider.errors import StoreError, UserError
from topicspider.store.review.history import EditConflict
from topicspider.wording.messages import Message

View = Callable[..., Any]
_LONGEST_NOTICE = 400  # it travels in a cookie


def install(app: Flask) -> None:
    app.register_error_handler(UserError, _refused)
    app.register_error_handler(HTTPException, _http_error)


def or_again(form: View) -> Callable[[View], View]:
    """If the decorated view refuses what was typed, `form` is shown again with the cause, and nothing typed is lost."""

    def decorate(save: View) -> View:
        @wraps(save)
        def saving(**arguments: Any) -> Any:
            try:
                return save(**arguments)
            except UserError as error:
                g.problem, g.is_conflict = said(error), isinstance(error, EditConflict)
                return form(**arguments), 400

        return saving

    return decorate


@contextmanager
def naming(label: str, name: str = "") -> Iterator[None]:
    """What the block refuses is put down to the field with this label. With its `name`, the field is marked too."""
    try:
        yield
    except (UserError, ValueError) as error:
        if isinstance(error, StoreError) or g.get("faulty_field"):
            raise
        g.faulty_field = name
        raise UserError(Message("{field}: {cause}", field=label, cause=error)) from None


def refuse_if_changed(now: str) -> None:
    """`now` is the digest of what the form is about to replace or remove; the form has it as it was, in `seen`."""
    if request.form.get("seen", now) != now:
        raise EditConflict(_("This has changed since you opened it, so nothing was done. Please look again."))


def _refused(error: UserError) -> ResponseReturnValue:
    if request.method == "POST":
        flash(said(error)[:_LONGEST_NOTICE], "problem")
        return redirect(came_from())
    return render_template("failure.html", heading=_("That did not work"), cause=said(error)), 400


def _http_error(error: HTTPException) -> ResponseReturnValue:
    if error.code == 405 and request.method == "GET":  # back at the answer to a form, which cannot be shown again
        return redirect(local_address(quote(request.path.rstrip("/").rpartition("/")[0])))
    heading, cause = _("That did not work"), error.description
    if error.code in (404, 405):
        heading, cause = _("There is nothing here"), _("The address may be mistyped, or what it named is gone.")
    elif error.code == 500:
        cause = _("The console met an error of its own. The window in which it was started has the details.")
    return render_template("failure.html", heading=heading, cause=cause), error.code or 500
