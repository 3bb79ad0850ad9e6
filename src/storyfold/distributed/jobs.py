"""The two jobs, from sources to a finished folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from storyfold.batch.options import GroupOptions
from storyfold.copies.dedupe import Method
from storyfold.distributed.copies import job as dedupe
from storyfold.distributed.grouping import job as group
from storyfold.distributed.input.partitions import partitions_of
from storyfold.distributed.input.scanning import Job, Survey, Work, surveyed
from storyfold.distributed.output.folder import Draft, drafting
from storyfold.distributed.tasks.cluster import Cluster, cluster_at
from storyfold.tables.roles import Layout

_FEWEST_SHARDS, _MOST_SHARDS = 4, 1024


@dataclass(frozen=True)
class JobRequest:
    sources: Sequence[str]
    output: str
    layout: Layout
    scheduler: str | None
    workers: int | None


@dataclass(frozen=True)
class JobSummary:
    rows: int
    columns_by_role: dict[str, list[Any]]
    copies: int
    stories: int
    shuffled_bytes: int


def run_dedupe(request: JobRequest, method: Method, *, only_originals: bool) -> JobSummary:
    with _started(request, dedupe.first_work(method)) as (cluster, survey, draft):
        return _outcome(
            survey, draft, dedupe.finish(cluster, survey, draft.url, method, only_originals), 0
        )


def run_group(request: JobRequest, options: GroupOptions) -> JobSummary:
    with _started(request, group.first_work) as (cluster, survey, draft):
        return _outcome(survey, draft, *group.finish(cluster, survey, draft.url, options.settings))


@contextmanager
def _started(request: JobRequest, work: Work) -> Iterator[tuple[Cluster, Survey, Draft]]:
    partitions = partitions_of(request.sources)
    shards = min(max(len(partitions) // 3, _FEWEST_SHARDS), _MOST_SHARDS)
    with (
        drafting(request.output, partitions) as draft,
        cluster_at(request.scheduler, request.workers) as cluster,
    ):
        job = Job(draft.scratch, request.layout, len(partitions), shards)
        yield cluster, surveyed(cluster, partitions, job, work), draft


def _outcome(survey: Survey, draft: Draft, copies: int, stories: int) -> JobSummary:
    return JobSummary(survey.rows, survey.mapping, copies, stories, draft.scratch_bytes())
