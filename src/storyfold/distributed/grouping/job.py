"""`group` on a cluster: the stages in order, and from slices' stories to each row's result."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa

from storyfold.batch.columns import COLUMNS
from storyfold.distributed.components import components
from storyfold.distributed.grouping import placing as slices
from storyfold.distributed.grouping.joining import join
from storyfold.distributed.grouping.time_slices import Plan, hours_of, plan_of
from storyfold.distributed.input.scanning import Job, Survey
from storyfold.distributed.output.folder import write_part
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.distributed.tasks.shuffle import as_bytes, as_texts
from storyfold.model import Member
from storyfold.stories.settings import GroupingSettings
from storyfold.stories.summary import headline_for
from storyfold.stories.summary.cards import LEAD

first_work = hours_of


def finish(
    cluster: Cluster, survey: Survey, folder: str, settings: GroupingSettings
) -> tuple[int, int]:
    """Gives how many copies and stories there are."""
    job, plan = survey.job, plan_of(sum(survey.results, Counter()), settings)
    each = range(plan.slices)
    cluster.run("Slicing", slices.scatter, survey.partitions, job, plan)
    cluster.run("Cleaning", slices.learn_stock, each, job, plan)
    cluster.run("Weighing", slices.count_terms, each, job, plan)
    cluster.run("Weighing", slices.sum_terms, [job], plan)
    cluster.run("Grouping", slices.group, each, job, plan)
    cluster.run("Joining", join, each[:-1], job, plan)
    (stories,) = cluster.run("Numbering", _number, [job], plan)
    cluster.run("Collecting", _scatter_members, each, job, plan)
    cluster.run("Naming", _name, range(job.shards), job, plan)
    return sum(
        cluster.run(
            "Writing", write_part, survey.partitions, job, folder, job.shards, COLUMNS, False
        )
    ), stories


def _number(job: Job, plan: Plan) -> int:
    """Give each row its story's number: from 1, the largest first, and of equals the earliest row's."""
    rows, parts, owners = [], [], []
    homes: dict[int, tuple[int, int]] = {}  # an undated row joins the largest story that took it
    for number in range(plan.slices):
        row, time, story = job.scratch.arrays(
            "seen", range(number, number + 1), 0, "row", "time", "story"
        )
        own, undated = plan.owners(time) == number, np.isnan(time)
        sizes = Counter(story[own & ~undated].tolist())
        for each, part in zip(row[undated].tolist(), story[undated].tolist(), strict=True):
            homes[each] = max(homes.get(each, (0, 0)), (sizes[part], part))
        story[own & undated] = [homes[each][1] for each in row[own & undated].tolist()]
        rows.append(row[own])
        parts.append(story[own])
        owners.append(np.full(own.sum(), number))
    every = np.concatenate(parts)
    (ones, others) = job.scratch.arrays("joins", plan.slices - 1, 0, "one", "other")
    known, roots = components(
        np.append(ones, np.unique(every)), np.append(others, np.unique(every))
    )
    _, labels, counts = np.unique(
        roots[np.searchsorted(known, every)], return_inverse=True, return_counts=True
    )
    firsts = np.full(len(counts), np.iinfo(np.int64).max)
    np.minimum.at(firsts, labels, np.concatenate(rows))
    numbers = np.argsort(np.lexsort((firsts, -counts))) + 1
    job.scratch.scatter(
        "numbers", 0, {"story": numbers[labels]}, np.concatenate(owners), plan.slices
    )
    return len(counts)


def _scatter_members(number: int, job: Job, plan: Plan) -> None:
    articles, rows, times = slices.articles_in(number, job, plan, own_only=True)
    (stories,) = job.scratch.arrays("numbers", 1, number, "story")
    ((_, copies),) = job.scratch.gather("copies", range(number, number + 1))
    columns = {
        "title": as_bytes(article.title for article in articles),
        "body": as_bytes(
            "" if article.title.strip() else article.body[:LEAD] for article in articles
        ),
        "outlet": as_bytes(article.outlet for article in articles),
        **{name: copies[name] for name in copies.column_names},
    }
    job.scratch.scatter(
        "members",
        number,
        {**columns, "row": rows, "time": times, "story": stories},
        stories % job.shards,
        job.shards,
    )


def _name(shard: int, job: Job, plan: Plan) -> None:
    if not (tables := [table for _, table in job.scratch.gather("members", plan.slices, shard)]):
        return job.scratch.scatter(
            "results", shard, {"row": np.empty(0)}, np.empty(0), job.partitions
        )
    table = pa.concat_tables(tables).sort_by([("time", "ascending"), ("row", "ascending")])
    names, groups = [f"s{number}" for number in table["story"].to_pylist()], defaultdict(list)
    texts = (as_texts(table[name]) for name in ("title", "body", "outlet", "language"))
    for name, title, body, outlet, language in zip(names, *texts, strict=True):
        groups[name].append(Member(title=title, body=body, outlet=outlet, language=language, row=0))
    titles = {name: headline_for(members) for name, members in groups.items()}
    rows = table["row"].to_numpy()
    columns = {
        "row": rows & 0xFFFFFFFF,
        "story_id": as_bytes(names),
        "story_title": as_bytes(map(titles.__getitem__, names)),
        "story_size": [len(groups[name]) for name in names],
        **{name: table[name] for name in ("duplicate_of", "similarity")},
    }
    return job.scratch.scatter("results", shard, columns, rows >> 32, job.partitions)
