"""The report, in real Chromium."""

import json

from browsing import HOSTILE, is_inert, serious
from playwright.sync_api import expect
from samples import about, invented


def test_the_report(page_with, storyfold_command, tmp_path):
    rows = [HOSTILE, *invented(), *(about(f"filler {n}") for n in range(1000))]
    (tmp_path / "crawl.json").write_text(json.dumps(rows))
    storyfold_command("group", tmp_path / "crawl.json", "-o", tmp_path / "big.html")
    (tmp_path / "crawl.json").write_text(json.dumps(rows[:28]))
    storyfold_command(
        "group", tmp_path / "crawl.json", "-o", tmp_path / "small.html", "--report-language", "zh"
    )
    (page := page_with(tmp_path.as_uri() + "/")).goto("big.html")
    expect(page.locator(".totals dd")).to_contain_text(["1,028", "1,012", "5"])
    expect(page.locator(".notice")).to_contain_text("Only the first 1,000 of 1,012")
    expect(page.locator(".panels").first).to_contain_text("가상통신 → 허구경제")
    assert is_inert(page)
    page.get_by_label("Words or an outlet").fill("高铁")
    expect(page.locator("output")).to_have_text("1 / 1000")
    page.goto("small.html")
    expect(page.locator(".notice")).to_have_count(0)
    assert serious(page) == []
