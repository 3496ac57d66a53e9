import signal

import pytest

from brain.web.app import create_app
from brain.web.fetcher import Fetcher
from brain.web.guards import LARGEST_BODY
from tests.web.served import LAB, PROJECT, SERVE

BOARD = f"{PROJECT}/board"


def test_every_route_but_the_page_needs_the_token(shared):
    rules = create_app(1, "", Fetcher()).url_map.iter_rules()
    routes = [rule for rule in rules if rule.endpoint not in ("page", "static")]
    assert routes
    for rule in routes:
        method, path = "POST" if "POST" in rule.methods else "GET", rule.rule.replace("<", "")
        for offered in (None, "Bearer wrong", "Bearer é", f"Basic {shared.token}"):
            assert shared.request(method, path, Authorization=offered).failure == (401, "bad-token")
    assert shared.get(f"{BOARD}?token={shared.token}", Authorization=None).status == 200
    assert shared.get(f"{BOARD}?token={shared.token[:-1]}", Authorization=None).status == 401
    page = shared.get("/", Authorization=None)
    assert (page.status, shared.token.encode() in page.body) == (200, False)


@pytest.mark.parametrize("path", ["/", BOARD])
def test_host_and_origin_must_be_the_server_s_own(shared, path):
    port = shared.port
    for host in (f"site.example:{port}", f"localhost.example:{port}", "127.0.0.1", "localhost:1"):
        assert shared.get(path, Host=host).failure == (403, "bad-host")
    for origin in ("http://site.example", "null", "http://127.0.0.1:1"):
        assert shared.get(path, Origin=origin).failure == (403, "bad-origin")
    local = f"localhost:{port}"
    assert shared.get(path, Host=local, Origin=f"http://{local}").status == 200


def test_every_reply_restricts_the_browser(shared):
    for reply in (shared.get("/"), shared.get("/static/main.js"), shared.get("/nothing")):
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe" not in reply.headers["Content-Security-Policy"]
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_bad_requests_are_explained(shared):
    inspect, oversized = f"{LAB}/inspect", {"Content-Length": str(LARGEST_BODY + 1)}
    assert shared.request("POST", inspect, **oversized).failure == (413, "too-large")
    for body in (b"", b"{type}", b"\xff", b"[" * 100_000):
        assert shared.request("POST", inspect, body).failure == (400, "bad-json")
    assert shared.get(inspect).failure == (405, "bad-request")
    assert shared.get("/static/../server.py").failure == (404, "bad-request")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_having_printed_only_its_address(world, serve, shared, number):
    served = serve(world.repository())
    assert served.url.startswith("http://127.0.0.1:")
    assert served.token != shared.token
    assert served.get(f"{BOARD}?token={served.token}").status == 200
    done = served.stop(number)
    assert (done.code, done.text) == (0, "")


def test_what_keeps_it_from_starting_is_explained(world, shared):
    def said(checkout, port):
        return checkout.run("python", "-c", SERVE, port, code=1).err

    assert f"port {shared.port} is in use Choose another" in said(shared.checkout, shared.port)
    assert "bad-port" in said(shared.checkout, 70000)
    assert "no-repository" in said(world.at("."), 0)
