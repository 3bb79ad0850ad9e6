"""What the tests in a browser share."""

from collections import namedtuple

import pytest
from axe_playwright_python.sync_playwright import Axe
from serving import TOKEN

PHONE = {"width": 390, "height": 800}


def in_each_language(**texts):
    """Runs a test with `said`, which has the browser's `locale` and these texts in its language."""
    said = namedtuple("Said", ["locale", *texts])
    each = [said(*own) for own in zip(("en", "ko-KR", "zh-CN"), *texts.values(), strict=True)]
    return pytest.mark.parametrize("said", each, ids=lambda one: one.locale)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def listed(page):
    return page.locator(".story").evaluate_all("stories => stories.map(story => story.id)")


HOSTILE = {
    "title": '<svg onload="window.ran=1"> </style></title> "quoted" &lt;script&gt;ran=1&lt;/script&gt; <zz>inert',
    "body": '<img src=x onerror="window.ran=1"> <zz onclick=ran=1> text',
    "outlet": '"><script>window.ran=1</script>',
    "url": "javascript:window.ran=1",
}


def serious(page):
    # axe-core would fetch the style sheet again, which the policy rightly forbids.
    options = {"preload": False, "resultTypes": ["violations"]}
    found = Axe().run(page, options=options).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]


def sign_in(page):
    page.goto("/owner")
    page.fill("[name=token]", TOKEN)
    page.keyboard.press("Enter")
    page.wait_for_selector(".feeds")


def is_inert(page):
    assert "inert" in page.locator("main").text_content()
    return page.evaluate(
        "window.ran === undefined && !document.querySelector('zz, [onload], [onerror], [href^=javascript]')"
    )
