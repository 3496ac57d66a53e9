"""Headless Chromium, and finding things in the page as a reader would."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium; run scripts/setup-debian")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser):
    """Also holds each test to no script error, no CSP violation and no request elsewhere."""
    page, requests, errors, origins = browser.new_page(), [], [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))

    page.clock.install()  # so that a test can skip to the next poll

    def open_page(url):
        origins.append(url.partition("?")[0])
        page.goto(url)
        return page

    yield open_page
    page.close()
    assert requests
    assert [url for url in requests if not url.startswith(tuple(origins))] == []
    assert errors == []


def tab(page, name):
    return page.get_by_role("tab", name=name)


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def next_poll(page):
    page.clock.fast_forward(5000)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def overflow(page):
    return page.evaluate(
        """Math.max(...[...document.querySelectorAll("html, .card, .tabs")]
            .map((each) => each.scrollWidth - each.clientWidth))"""
    )
