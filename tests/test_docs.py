import contextlib
import re

import pytest
from manual_pages import PAGES, Reader
from samples import ROOT


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def reader(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as servers:
        yield Reader(monkeypatch, servers)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run_and_print_what_is_shown(page, reader):
    reader.follow(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "example",
    [
        "console\n$ storyfold --version\nstoryfold 0.0.0",
        "console\n$ storyfold group missing.csv\n...",
        "console\n$ echo one | cat\ntwo",
        "pycon\n>>> 1 + 1\n3",
        "sh\nstoryfold group missing.csv",
        "text\nstoryfold group crawl.csv --no-such-flag",
        "text\n$ storyfold group crawl.csv \\\n    --no-such-flag",
        "text\ndocker exec -i storyfold storyfold top --no-such-flag",
    ],
)
def test_a_wrong_example_is_caught(example, reader):
    with pytest.raises(AssertionError):
        reader.follow(f"```{example}\n```")


def anchors_of(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_pictures_are_there_and_all_are_shown():
    shown = {name for page in PAGES for name in re.findall(r"[\w-]+\.png", page.read_text("utf-8"))}
    assert shown == {picture.name for picture in (ROOT / "docs").glob("*.png")}


def test_the_readme_leads_to_every_guide():
    readme = (ROOT / "README.md").read_text("utf-8")
    guides = [name_of(page) for page in PAGES[1:] if page.parent.name != "reference"]
    assert [name for name in guides if f"({name})" not in readme] == []


@pytest.mark.parametrize(
    "page",
    [
        "CONTRIBUTING.md",
        "docs/architecture.md",
        *(name_of(page) for page in PAGES if page.name.startswith("design-")),
    ],
)
def test_the_files_that_they_name_are_there(page):
    named = re.findall(
        r"`([\w/]+/(?:\w+\.(?:py|lua|txt|toml|html))?)`", (ROOT / page).read_text("utf-8")
    )
    every_path = [
        f"/{path.relative_to(ROOT).as_posix()}{'/' if path.is_dir() else ''}"
        for folder in ("src", "tests", "tools")
        for path in (ROOT / folder).rglob("*")
    ]
    assert named
    assert [name for name in named if not any(p.endswith(f"/{name}") for p in every_path)] == []
