"""Follows a page of the manual as its reader would, from top to bottom, in the current folder.

| a block marked | is |
|---|---|
| `console` | lines that start with `$ `, each with what it prints |
| `pycon` | a doctest |
| `sh`, `python` | run, and must succeed |
| `csv file=votes.csv` | saved under that name, whatever its language |
| anything else | not run, but the commands and flags in it must exist |

In what is printed, `...` stands for any text, and runs of white space are all alike.
`storyfold serve ... &` starts a server, which stands for 127.0.0.1:8000 from then on.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from samples import ROOT
from serving import TOKEN, Served

from storyfold.cli import main

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
_LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_USUAL_SERVER = "http://127.0.0.1:8000"
_SHELL_OPERATORS = set("|&;<>()")


class Block(NamedTuple):
    kind: str
    file: str
    text: str


def blocks_of(page):
    found = re.findall(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", page, re.S | re.M)
    return [Block(*each) for each in found]


class Reader:
    def __init__(self, monkeypatch, servers):
        """`servers` is an ExitStack, which stops those that the page starts."""
        self._monkeypatch, self._servers = monkeypatch, servers
        self._names = {}
        self._server = None
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def follow(self, page):
        for block in blocks_of(page):
            if block.file:
                Path(block.file).write_text(block.text, "utf-8")
            elif block.kind == "console":
                self._check_console(block.text)
            elif block.kind == "sh":
                self._run_lines(block.text)
            elif block.kind == "pycon":
                self._check_doctest(self._at_server(block.text))
            elif block.kind == "python":
                exec(self._at_server(block.text), self._names)
            else:
                _check_flags(block.text)

    def _check_console(self, text):
        before, *exchanges = re.split(r"^\$ ", text, flags=re.M)
        assert not before, f"a console block starts with a command:\n{text}"
        for exchange in exchanges:
            command, shown = re.split(r"(?<!\\)\n", exchange, maxsplit=1)
            code, printed = self._run(command)
            is_as_shown = doctest.OutputChecker().check_output(shown, printed, _LOOSELY)
            assert is_as_shown, f"$ {command}\nprints\n{printed}\nand not\n{shown}"
            assert bool(code) == ("Error" in shown), f"$ {command}\nexits with {code}"

    def _run_lines(self, text):
        for command in filter(None, re.split(r"(?<!\\)\n", text)):
            code, printed = self._run(command)
            assert code == 0, f"$ {command}\n{printed}"

    def _check_doctest(self, text):
        test = doctest.DocTestParser().get_doctest(text, self._names, "the example", None, 0)
        report = io.StringIO()
        runner = doctest.DocTestRunner(verbose=False, optionflags=_LOOSELY)
        outcome = runner.run(test, out=report.write, clear_globs=False)
        assert outcome.attempted, text
        assert not outcome.failed, report.getvalue()
        self._names = test.globs

    def _at_server(self, text):
        if "127.0.0.1" in text and "http" in text:
            assert self._server, f"no server has been started for\n{text}"
        return text.replace(_USUAL_SERVER, self._server.url) if self._server else text

    def _run(self, command):
        """The command's exit code and all that it prints."""
        command = self._at_server(command).replace("\\\n", " ")
        lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        match words := list(lexer):
            case ["export", setting]:
                self._monkeypatch.setenv(*setting.split("=", 1))
                return 0, ""
            case ["storyfold", "serve", *flags, "&"]:
                served = Served(*flags, token=os.environ.get("STORYFOLD_TOKEN", TOKEN))
                self._server = self._servers.enter_context(served)
                return 0, served.log.replace(served.url, _USUAL_SERVER)
            case ["storyfold", *arguments] if not _needs_shell(words):
                return _in_this_process(arguments)
        ran = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8-sig",
        )
        if self._server:
            return ran.returncode, ran.stdout.replace(self._server.url, _USUAL_SERVER)
        return ran.returncode, ran.stdout


def _needs_shell(words):
    return any(word and set(word) <= _SHELL_OPERATORS for word in words) or any(
        sign in word for word in words for sign in "$*"
    )


def _in_this_process(arguments):
    """Which saves a second or two of starting."""
    both = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.redirect_stdout(both), contextlib.redirect_stderr(both):
        try:
            main(arguments)
        except SystemExit as ended:
            return ended.code, both.buffer.getvalue().decode("utf-8-sig")
    raise AssertionError("a command always exits")


def _check_flags(text):
    command = r"(?:^|^\$ |&& |/bin/|exec (?:-\w )?storyfold )storyfold (.*?)(?=  | &| [|<>]|$)"
    for line in re.findall(command, re.sub(r"\\\n *", "", text), re.M):
        code, printed = _in_this_process([*shlex.split(line), "--help"])
        assert code == 0, f"storyfold {line}\n{printed}"
