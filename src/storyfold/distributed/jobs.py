"""The two jobs, from sources to a finished folder."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Generic

from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.distributed.copies.job import find_copies
from storyfold.distributed.copies.linking import scatter_keys
from storyfold.distributed.grouping.job import find_stories
from storyfold.distributed.grouping.time_slices import count_by_hour
from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.input.scanning import FirstStep, Result, ScannedInput, scan_input
from storyfold.distributed.input.splitting import partitions_of
from storyfold.distributed.output.folder import DraftFolder, draft_folder
from storyfold.distributed.output.parts import write_parts
from storyfold.distributed.tasks.cluster import Cluster, cluster_at
from storyfold.distributed.tasks.context import TaskContext
from storyfold.errors import warn
from storyfold.stories.settings import GroupingSettings
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.result_columns import CopyCells, StoryCells, earlier_extra_columns

_PARTITIONS_PER_SHARD = 3
_FEWEST_SHARDS, _MOST_SHARDS = 4, 1024


@dataclass(frozen=True)
class JobRequest:
    """What to read, where to write, and on which cluster."""

    sources: Sequence[str]  # files, folders or patterns, here or at fsspec addresses
    output: str  # a folder
    table_options: TableOptions
    scheduler: str | None  # the address of a running cluster...
    workers: int | None  # ...or how many local processes to start


@dataclass(frozen=True)
class JobSummary:
    """What a finished job has to tell."""

    rows: int
    columns_by_role: dict[str, list[Hashable]]
    copies: int
    stories: int  # 0 for `dedupe`
    shuffled_bytes: int


def run_dedupe(
    request: JobRequest, method: DedupeMethod, *, keep: str, only_originals: bool
) -> JobSummary:
    """`keep` is "first" or "longest"."""
    with _started(request, first_step=partial(scatter_keys, method=method)) as job:
        _warn_of_replacing(job.input.partitions, CopyCells._fields)
        find_copies(job.cluster, job.input, method, keep)
        copies = write_parts(
            job.cluster, job.input, job.draft, CopyCells, only_originals=only_originals
        )
        return job.summary(copies=copies, stories=0)


def run_group(request: JobRequest, settings: GroupingSettings) -> JobSummary:
    """It lists no stories, so it has no use for heat or an order."""
    with _started(request, first_step=count_by_hour) as job:
        _warn_of_replacing(job.input.partitions, StoryCells._fields)
        if any(earlier_extra_columns(each.columns) for each in job.input.partitions):
            warn(
                "Dropping the storylines or counterparts of an earlier result, which would not fit "
                "the new stories. On one machine, --storylines and --model add new ones."
            )
        stories = find_stories(job.cluster, job.input, settings)
        copies = write_parts(job.cluster, job.input, job.draft, StoryCells)
        return job.summary(copies=copies, stories=stories)


def _warn_of_replacing(partitions: Sequence[Partition], added: Sequence[str]) -> None:
    if present := [name for name in added if any(name in each.columns for each in partitions)]:
        warn(f"Replacing the columns of an earlier result: {', '.join(present)}.")


@dataclass(frozen=True)
class _RunningJob(Generic[Result]):
    cluster: Cluster
    input: ScannedInput[Result]
    draft: DraftFolder

    def summary(self, *, copies: int, stories: int) -> JobSummary:
        return JobSummary(
            rows=self.input.rows,
            columns_by_role=self.input.columns_by_role,
            copies=copies,
            stories=stories,
            shuffled_bytes=self.draft.shuffle.total_bytes(),
        )


@contextmanager
def _started(request: JobRequest, first_step: FirstStep[Result]) -> Iterator[_RunningJob[Result]]:
    """Split the input, make the output's draft, reach the cluster and read the input once."""
    partitions = partitions_of(request.sources)
    shards = min(max(len(partitions) // _PARTITIONS_PER_SHARD, _FEWEST_SHARDS), _MOST_SHARDS)
    with (
        draft_folder(request.output, partitions) as draft,
        cluster_at(request.scheduler, request.workers) as cluster,
    ):
        context = TaskContext(draft.shuffle, request.table_options, len(partitions), shards)
        scanned = scan_input(cluster, partitions, context, first_step)
        yield _RunningJob(cluster, scanned, draft)
