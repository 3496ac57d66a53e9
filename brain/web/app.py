"""The Flask application: the page, the routes, and the guards in front of both."""

import gc

from flask import Flask, Response, request

from brain.web import guards, replies
from brain.web.fetcher import Fetcher
from brain.web.routes import PROJECT, api


def create_app(port: int, token: str, fetcher: Fetcher) -> Flask:
    app = Flask(__name__)
    guards.protect(app, port, token)
    app.register_error_handler(Exception, replies.failure)
    app.register_blueprint(api)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"/api{PROJECT}/remote")
    def remote(project: str) -> Response:
        return replies.success(fetcher.report())

    @app.before_request
    def stay_live() -> None:
        if request.blueprint or request.endpoint == "remote":
            fetcher.start_if_due()

    @app.teardown_request
    def end_git_processes(error: BaseException | None) -> None:
        # A workspace's `git cat-file` ends when it is collected, and cycles put that off.
        if request.blueprint:
            gc.collect()

    return app
