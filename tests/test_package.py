import ast
import inspect
import os
import re
import shlex
import subprocess
import sys
import textwrap
import zipfile
from dataclasses import dataclass

import pytest
from samples import ROOT

import storyfold


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize(
    "code", ["import storyfold", "import storyfold.cli, storyfold.text.readable"]
)
def test_importing_is_light(code):
    assert not {"numba", "numpy", "sqlalchemy"} & loaded_by(code)


def test_boards_and_reading_a_newsroom_load_no_numba():
    code = "import storyfold as s; s.Board('b', store='sqlite://').vote('a'); s.Newsroom('sqlite://').stories()"
    assert "numba" not in loaded_by(code)
    assert "numba" not in loaded_by("import storyfold.web.app")


def undocumented(value):
    """Read from the source, since dataclasses and named tuples make up a __doc__ of their own."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
    public = [node, *(each for each in methods if inspect.isclass(value) and each.name[0] != "_")]
    return [each.name for each in public if not ast.get_docstring(each)]


def test_the_check_for_docstrings_is_not_fooled_by_a_dataclass():
    @dataclass
    class Bare:
        field: int

        def method(self):
            pass

    assert Bare.__doc__
    assert undocumented(Bare) == ["Bare", "method"]


@pytest.mark.parametrize("name", storyfold.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert undocumented(getattr(storyfold, name)) == []
    assert re.search(rf"`{name}[`(]", (ROOT / "docs" / "reference.md").read_text("utf-8"))


def test_in_ci_the_tests_on_real_data_fail_without_it():
    command = [sys.executable, "-m", "pytest", "-q", "tests/test_accuracy.py::test_copies"]
    for ci, outcome in (("true", "1 error"), ("", "1 skipped")):
        env = {**os.environ, "CI": ci, "STORYFOLD_DATA": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        ran = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        assert outcome in ran.stdout


def test_the_wheel_is_pure_python_and_holds_every_file(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    files = (
        p
        for p in (ROOT / "src/storyfold").rglob("*")
        if p.is_file() and "__pycache__" not in p.parts
    )
    assert {p.relative_to(ROOT / "src").as_posix() for p in files} <= set(
        zipfile.ZipFile(wheel).namelist()
    )


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch, storyfold_command):
    """Commands that need a server or the reader's own files are marked as text; their flags must exist."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, example in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
        if kind == "python":
            exec(example, names)
        for line in re.findall(r"(?:^|&& )storyfold (.*?)(?=  | &&|$)", example, re.M):
            ran = storyfold_command(*shlex.split(line), *["--help"] * (kind != "sh"))
            assert ran.code == 0, ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
