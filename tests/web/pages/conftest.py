"""Real Chromium."""

import zlib

import pytest
from playwright.sync_api import sync_playwright
from servers import chromium, needed
from serving import Served


@pytest.fixture(scope="module")
def browser():
    with needed(), sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium(), args=quiet)


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    """A server that starts empty. Its tests keep apart by topics and sections."""
    with Served("--db", tmp_path_factory.mktemp("pages") / "news.db", "--rate-limit", 0) as served:
        yield served


@pytest.fixture
def topic(request):
    """A name that no other test has."""
    return f"t{zlib.crc32(request.node.name.encode())}"


@pytest.fixture
def page_with(browser):
    """Pages that fail the test on a console error or a request to another site."""
    faults, contexts = [], []

    def make(url, *, refusals=False, **options):
        """With `refusals`, the console may tell of an answer with an error's status."""

        def note(message):
            is_refusal = "the server responded with a status of 4" in message.text
            if message.type == "error" and not (refusals and is_refusal):
                faults.append(message.text)

        contexts.append(browser.new_context(base_url=url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", note)
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1", "file:")) or faults.append(request.url)
            ),
        )
        return page

    yield make
    for context in contexts:
        context.close()
    assert faults == []
