"""Keeping out other web sites, and other users of this machine."""

import hmac

from flask import Flask, Response, request

from brain.core.errors import Refused

LARGEST_BODY = 1 << 20

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_PUBLIC_ENDPOINTS = ("page", "static")
"""The same files for every repository."""
_USE_THE_ADDRESS = "Open the address that `brain ui` printed; it changes with each run."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, port: int, token: str) -> None:
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_BODY
    hosts = {f"{name}:{port}" for name in _LOOPBACK_NAMES}
    if port == 80:  # browsers leave it out
        hosts.update(_LOOPBACK_NAMES)

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts:
            raise Refused("bad-host", "the Host is not this server's", _USE_THE_ADDRESS)
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            raise Refused("bad-origin", "the request comes from another site", _USE_THE_ADDRESS)
        if request.endpoint not in _PUBLIC_ENDPOINTS and not _carries(token):
            raise Refused("bad-token", "the token is missing or wrong", _USE_THE_ADDRESS)

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _carries(token: str) -> bool:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    offered = credentials.strip() if scheme.lower() == "bearer" else request.args.get("token", "")
    return hmac.compare_digest(offered.encode(errors="replace"), token.encode())
