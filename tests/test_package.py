import ast
import inspect
import os
import re
import subprocess
import sys
import textwrap
import zipfile
from dataclasses import dataclass, is_dataclass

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
    assert not {"numba", "numpy", "sqlalchemy", "storyfold.tables.articles"} & loaded_by(code)


def test_boards_and_reading_a_newsroom_load_no_numba():
    code = "import storyfold as s; s.Board('b', store='sqlite://').vote('a'); s.Newsroom('sqlite://').stories()"
    assert "numba" not in loaded_by(code)
    assert "numba" not in loaded_by("import storyfold.web.app")


def test_a_board_in_redis_alone_loads_no_sql():
    assert "sqlalchemy" not in loaded_by(
        "import storyfold.rank.board, storyfold.rank.stores.redis.store"
    )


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


def gaps_in_docstring(value):
    """The arguments, fields and results that a function's or a class's docstrings leave out."""
    (node,) = ast.parse(textwrap.dedent(inspect.getsource(value))).body
    if inspect.isclass(value):
        fields = [each.target.id for each in node.body if isinstance(each, ast.AnnAssign)]
        takes_arguments = inspect.isfunction(value.__init__) and not is_dataclass(value)
        is_made_by_us = value.__name__ == "Grouping"
        if takes_arguments and not is_made_by_us:
            fields += inspect.signature(value).parameters
        methods = [getattr(value, name) for name in dir(value) if name[0] != "_"]
        inner = [
            gap for each in methods if inspect.isfunction(each) for gap in gaps_in_docstring(each)
        ]
        return inner + not_described(value, [name for name in fields if name[0] != "_"])
    signature = inspect.signature(value)
    gaps = not_described(value, [name for name in signature.parameters if name != "self"])
    if signature.return_annotation is not None and not re.search("Returns:|Yields:", value.__doc__):
        gaps.append(f"{value.__qualname__}: its result")
    return gaps


def not_described(value, names):
    described = re.findall(r"^ +(\w+): ", value.__doc__, re.M)
    return [f"{value.__qualname__}: {name}" for name in names if name not in described]


def test_the_check_for_gaps_in_docstrings_finds_them():
    def half(told, untold) -> int:
        """Half of it.

        Args:
            told: This one is.
        """

    assert [gap.rpartition(": ")[2] for gap in gaps_in_docstring(half)] == ["untold", "its result"]


@pytest.mark.parametrize("name", storyfold.__all__)
def test_a_public_docstring_has_every_argument_and_the_result(name):
    assert gaps_in_docstring(getattr(storyfold, name)) == []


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
