"""The two jobs, from sources to a finished folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from storyfold.copies.dedupe import Method
from storyfold.distributed import dedupe, group
from storyfold.distributed.cluster import Cluster, cluster_at
from storyfold.distributed.output import Draft, drafting
from storyfold.distributed.partitions import partitions_of
from storyfold.distributed.survey import Job, Survey, Work, surveyed
from storyfold.stories.settings import GroupingSettings
from storyfold.tables.roles import Layout

_FEWEST_SHARDS, _MOST_SHARDS = 4, 1024


@dataclass(frozen=True)
class Assignment:
    sources: Sequence[str]
    output: str
    layout: Layout
    scheduler: str | None
    workers: int | None


@dataclass(frozen=True)
class Outcome:
    rows: int
    roles: dict[str, list[Any]]
    copies: int
    stories: int
    shuffled: int  # bytes


def run_dedupe(assignment: Assignment, method: Method, *, only_originals: bool) -> Outcome:
    with _started(assignment, dedupe.first_work(method)) as (cluster, survey, draft):
        return _outcome(
            survey, draft, dedupe.finish(cluster, survey, draft.url, method, only_originals), 0
        )


def run_group(assignment: Assignment, settings: GroupingSettings) -> Outcome:
    with _started(assignment, group.first_work) as (cluster, survey, draft):
        return _outcome(survey, draft, *group.finish(cluster, survey, draft.url, settings))


@contextmanager
def _started(assignment: Assignment, work: Work) -> Iterator[tuple[Cluster, Survey, Draft]]:
    partitions = partitions_of(assignment.sources)
    shards = min(max(len(partitions) // 3, _FEWEST_SHARDS), _MOST_SHARDS)
    with (
        drafting(assignment.output, partitions) as draft,
        cluster_at(assignment.scheduler, assignment.workers) as cluster,
    ):
        job = Job(draft.scratch, assignment.layout, len(partitions), shards)
        yield cluster, surveyed(cluster, partitions, job, work), draft


def _outcome(survey: Survey, draft: Draft, copies: int, stories: int) -> Outcome:
    return Outcome(survey.rows, survey.mapping, copies, stories, draft.scratch_bytes())
