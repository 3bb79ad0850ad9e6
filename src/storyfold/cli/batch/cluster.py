"""The options that send `group` and `dedupe` to a Dask cluster."""

import importlib.util
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from storyfold.cli import terminal
from storyfold.cli.reading_options import ArticleReadingOptions
from storyfold.errors import InputError, how_to_install
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.distributed.jobs import JobRequest, JobSummary

_PANEL = "Many machines (the dask extra)"
_DASK_EXTRA = ("distributed", "fsspec", "pyarrow")


@dataclass(frozen=True)
class ClusterOptions:
    """The flags that name a cluster, or start one."""

    scheduler: Annotated[
        str | None,
        Option(
            metavar="tcp://HOST:PORT",
            help="Run on this Dask cluster. -o is then a folder.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    workers: Annotated[
        int | None,
        Option(
            min=1,
            help="Run on so many local processes. -o is then a folder.",
            rich_help_panel=_PANEL,
        ),
    ] = None

    @property
    def is_wanted(self) -> bool:
        return bool(self.scheduler or self.workers)

    def job_request(
        self,
        files: list[Path],
        targets: list[Path],
        reading: ArticleReadingOptions,
        one_machine_flags: Mapping[str, bool] | None = None,
    ) -> "JobRequest":
        """Check that a cluster can do what the flags ask, and that Dask is installed.

        `one_machine_flags` has the command's own flags that do not apply on a cluster, and whether
        each was given.
        """
        _refuse_given(one_machine_flags or {})
        _refuse_given(_file_format_flags(reading))
        if self.scheduler and self.workers:
            raise InputError(
                "--scheduler names a cluster and --workers starts one. Give only one of them."
            )
        if len(targets) != 1 or str(targets[0]) == "-":
            raise InputError("Workers write a file each. Give one -o, naming a folder.")
        if not all(map(importlib.util.find_spec, _DASK_EXTRA)):
            raise InputError(f"--workers and --scheduler need Dask. {how_to_install('dask')}")
        from storyfold.distributed.jobs import JobRequest

        return JobRequest(
            sources=[_address(file) for file in files],
            output=_address(targets[0]),
            table_options=reading.table_options(),
            scheduler=self.scheduler,
            workers=self.workers,
        )


def show_summary(summary: "JobSummary", reading: ArticleReadingOptions) -> None:
    reading.note_columns(summary.rows, summary.columns_by_role)
    copies = counted(summary.copies, "copy", "copies")
    stories = f", {counted(summary.stories, 'story', 'stories')}" if summary.stories else ""
    terminal.note(f"{copies}{stories}; {summary.shuffled_bytes:,} bytes shuffled.")


def _file_format_flags(reading: ArticleReadingOptions) -> dict[str, bool]:
    """Workers read only Parquet and JSON Lines in UTF-8, which need none of these."""
    return {
        "--encoding": bool(reading.encoding),
        "--format": bool(reading.format),
        "--delimiter": bool(reading.delimiter),
        "--header-row": bool(reading.header_row),
        "--sheet": bool(reading.sheet),
    }


def _refuse_given(flags: Mapping[str, bool]) -> None:
    for flag, is_given in flags.items():
        if is_given:
            raise InputError(
                f"{flag} does not apply on a cluster. Leave it out, or run on one machine."
            )


def _address(path: Path) -> str:
    """Put back the slash that a Path drops when it makes "s3:/bucket" of "s3://bucket"."""
    return re.sub(r"^(?!file:)([a-z]\w+:)/", r"\1//", path.as_posix())
