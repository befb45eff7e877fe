"""The web console. Its pages are rendered on the server, and call the same code as the commands."""

from importlib import import_module

from flask import Flask

from topicspider.console import context, display, failures, language, reindexing
from topicspider.console.access import Access
from topicspider.console.server import MAX_REQUEST_BYTES
from topicspider.console.services.workspace import Workspace

_VIEWS = (
    *("crawls", "results", "pages", "review", "crop", "links", "topic"),
    *("records", "associates", "publishing", "downloads", "settings"),
    *("tasks", "pointing", "keywords", "lists", "subscriptions", "changes"),
)


def create_app(workspace: Workspace, access: Access) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    access.install(app)
    context.install(app, workspace)
    for part in (language, display, failures, reindexing):
        part.install(app)
    for name in _VIEWS:
        app.register_blueprint(import_module(f"topicspider.console.views.{name}").views)
    return app
