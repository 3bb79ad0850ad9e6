"""The report on 100,000 articles: writing it, and opening, filtering and printing it in Chromium."""

import re
import statistics
import sys
import tempfile
from pathlib import Path

from harness import row, rows_of, table, timed

# isort: split
from playwright.sync_api import sync_playwright

import storyfold
from storyfold.report.report import report_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import chromium

SETS = [
    "world/stream",
    "corpus/ko-2016",
    "corpus/ko-dense",
    "corpus/zh-portals",
    "stories/en-wire",
    "corpus/en-reuters",
]
ARTICLES = 100_000
QUERIES = ["trump election", "e a", "대통령", "中国", "no such headline"]
OPENINGS = 3
PAINTED = 'performance.getEntriesByName("first-contentful-paint")[0].startTime'
# Each gives milliseconds, up to the end of the frame that shows the result.
OPENED = """async () => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now();
}"""
KEYSTROKE = """async (text) => {
    const started = performance.now();
    const field = document.querySelector("[name=words]");
    field.value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - started;
}"""


def write_report(path):
    rows = [article for name in SETS for article in rows_of(name)][:ARTICLES]
    for number, article in enumerate(rows):
        article["id"] = str(number)
    grouping_seconds, stories = timed(lambda: storyfold.group(rows).stories, 1)
    seconds, text = timed(lambda: report_of("News", stories, stories, None))
    path.write_text(text, "utf-8")
    table("writing the report", "articles", "stories", "MB", "seconds", "grouping, seconds")
    megabytes = f"{path.stat().st_size / 1e6:.1f}"
    row(f"{len(rows):,}", f"{len(stories):,}", megabytes, seconds, grouping_seconds)


def use_report(browser, path):
    """The first keystroke comes as soon as the page is open, before the search is prepared."""
    page = browser.new_page()
    page.goto(path.as_uri())
    opened = page.evaluate(OPENED)
    typed = [query[:end] for query in QUERIES for end in range(1, len(query) + 1)]
    keystrokes, elements = [], []
    for text in typed:
        keystrokes.append(page.evaluate(KEYSTROKE, text))
        elements.append(page.locator("*").count())
    first, *later = keystrokes
    sheets = len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4")))
    milliseconds = [page.evaluate(PAINTED), opened, first, statistics.median(later), max(later)]
    row(*map(round, milliseconds), f"{max(elements):,}", sheets)
    page.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.html"
        write_report(report)
        table(
            "in Chromium, in milliseconds",
            "first paint", "open", "first keystroke", "median keystroke", "slowest keystroke",
            "most elements", "A4 pages",
        )  # fmt: skip
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium())
            for _ in range(OPENINGS):
                use_report(browser, report)
