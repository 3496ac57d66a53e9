"""The Flask application: the page, the routes, and the guards in front of both."""

import gc

from flask import Flask, Response, request

from brain.commands import answers
from brain.commands.registry import prepare_commits
from brain.core.errors import Refused
from brain.core.validation import shaped
from brain.git.repository import Repository
from brain.web import bodies, guards, replies
from brain.web.fetcher import Fetcher
from brain.web.routes import PROJECT, api


def create_app(port: int, token: str, fetcher: Fetcher, *, allows_answers: bool = False) -> Flask:
    app = Flask(__name__)
    guards.protect(app, port, token)
    app.register_error_handler(Exception, replies.failure)
    app.register_blueprint(api)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"/api{PROJECT}/remote")
    def remote(project: str) -> Response:
        report = fetcher.report()
        return replies.success(
            report._replace(data={**report.data, "allows_answers": allows_answers})
        )

    @app.get(f"/api{PROJECT}/decisions/<decision>")
    def show(project: str, decision: str) -> Response:
        return replies.success(answers.show(answers.Show(decision, no_sync=True)))

    @app.post(f"/api{PROJECT}/decisions/<decision>/answer")
    def answer(project: str, decision: str) -> Response:
        if not allows_answers:
            hint = "Start it with `brain ui --allow-answers`, or answer at a terminal."
            raise Refused("page-read-only", "this page only watches", hint)
        body = bodies.parse(request.get_data())
        fields = body | {"id": decision} if isinstance(body, dict) else body
        report = answers.answer(
            shaped(answers.GiveAnswer, fields, "Give `answer`, and perhaps `note`.")
        )
        prepare_commits(Repository())
        return replies.success(report._replace(data={**report.data, "said": report.body}))

    @app.before_request
    def stay_live() -> None:
        if request.blueprint or request.endpoint == "remote":
            fetcher.start_if_due()

    @app.teardown_request
    def end_git_processes(error: BaseException | None) -> None:
        # A workspace's `git cat-file` ends when it is collected, and cycles put that off.
        if request.blueprint or request.endpoint == "show":
            gc.collect()

    return app
