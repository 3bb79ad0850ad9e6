"""Real Chromium."""

import pytest
from playwright.sync_api import sync_playwright
from servers import needed, program


@pytest.fixture(scope="module")
def browser():
    with needed(), sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def page_with(browser):
    """Pages that fail the test on a console error or a request to another site."""
    faults, contexts = [], []

    def make(url, **options):
        contexts.append(browser.new_context(base_url=url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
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
