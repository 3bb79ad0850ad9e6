"""For the tests that save a crawl as a file, and have the command read it."""

import io

import openpyxl
import pytest
from samples import invented, partition, read_jsonl

ROWS = invented()


@pytest.fixture(scope="module")
def grouped(storyfold_command, tmp_path_factory):
    """Runs `group` on a file of this name and content. Gives the rows written and what was said."""

    def run(name, content, *flags):
        folder = tmp_path_factory.mktemp("read")
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        ran = storyfold_command("group", folder / name, "-o", folder / "out.jsonl", *flags)
        assert (ran.code == 0) == (folder / "out.jsonl").exists()
        return read_jsonl(folder / "out.jsonl") if ran.code == 0 else None, ran.err

    return run


def stories(rows):
    return partition(row["story_id"] for row in rows)


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for grid in sheets:
        sheet = book.create_sheet()
        for row in grid:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()
