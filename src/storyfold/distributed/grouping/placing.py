"""Grouping one slice of time, knowing what all slices have learnt."""

from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from storyfold.batch.placing import place_with_engine
from storyfold.distributed.grouping.time_slices import Plan
from storyfold.distributed.input.partitions import Partition, row_ids
from storyfold.distributed.input.scanning import Job
from storyfold.distributed.tasks.shuffle import as_bytes, as_texts
from storyfold.model import Article
from storyfold.sketch.kernel import Array
from storyfold.stories.engine import Engine
from storyfold.stories.features.reader import Reader, terms_in
from storyfold.stories.features.weights import Counts, TermWeights
from storyfold.stories.state import taken

_EPOCH = datetime.fromtimestamp(0, UTC)
_TEXTS = ("id", "title", "body", "outlet", "url")


def scatter(partition: Partition, job: Job, plan: Plan) -> None:
    articles = job.articles(partition)
    times = np.array([a.published.timestamp() if a.published else np.nan for a in articles], float)
    first = np.where(np.isnan(times), 0, plan.owners(times - plan.settings.horizon))
    spans = plan.owners(times + plan.settings.horizon) - first + 1
    rows = np.repeat(np.arange(len(articles)), spans)
    homes = first[rows] + np.arange(len(rows)) - np.repeat(np.cumsum(spans) - spans, spans)
    columns = {name: as_bytes(getattr(a, name) for a in articles).take(rows) for name in _TEXTS}
    job.scratch.scatter(
        "articles",
        partition.number,
        {**columns, "row": row_ids(partition.number, rows), "time": times[rows]},
        homes,
        plan.slices,
    )


def articles_in(
    number: int, job: Job, plan: Plan, *, own_only: bool = False
) -> tuple[list[Article], Array, Array]:
    """With their rows and times."""
    table = pa.concat_tables(
        table for _, table in job.scratch.gather("articles", job.partitions, number)
    )
    table = table.filter(plan.owners(table["time"].to_numpy()) == number) if own_only else table
    times = table["time"].to_numpy()
    articles = [
        Article(
            id=id_,
            title=title,
            body=body,
            outlet=outlet,
            url=url,
            published=None if time != time else _EPOCH + timedelta(seconds=time),
        )
        for id_, title, body, outlet, url, time in zip(
            *(as_texts(table[name]) for name in _TEXTS), times.tolist(), strict=True
        )
    ]
    return articles, table["row"].to_numpy(), times


def learn_stock(number: int, job: Job, plan: Plan) -> None:
    (reader := Reader()).texts(articles_in(number, job, plan)[0])
    job.scratch.keep("stock", number, passage=reader.boilerplate.stock())


def count_terms(number: int, job: Job, plan: Plan) -> None:
    texts = reader_of(job, plan).texts(articles_in(number, job, plan, own_only=True)[0])
    (weights := TermWeights()).count(terms_in(texts))
    for kind, counts in weights.counts._asdict().items():
        places = np.flatnonzero(counts)
        job.scratch.keep(f"counted_{kind}", number, place=places, count=counts[places])


def sum_terms(job: Job, plan: Plan) -> None:
    for kind, counts in TermWeights().counts._asdict().items():
        for _, table in job.scratch.gather(f"counted_{kind}", plan.slices):
            counts[table["place"].to_numpy()] += table["count"].to_numpy()
        job.scratch.keep(f"all_{kind}", 0, count=counts)


def group(number: int, job: Job, plan: Plan) -> None:
    articles, rows, times = articles_in(number, job, plan)
    engine = Engine(
        plan.settings, next_story=(number << 32) + 1, reader=reader_of(job, plan, counted=True)
    )
    copies = place_with_engine(articles, engine).copies
    job.scratch.keep("seen", number, row=rows, time=times, story=engine.rows.places.stories)
    own = np.flatnonzero(plan.owners(times) == number)
    job.scratch.keep(
        "copies",
        number,
        duplicate_of=as_bytes(copies[row].duplicate_of or "" for row in own.tolist()),
        language=as_bytes(engine.rows.texts.languages[own]),
        similarity=pa.array([copies[row].similarity for row in own.tolist()], pa.float64()),
    )
    profiles = taken(engine.rows.profiles, own)._asdict()
    job.scratch.keep(
        "profiles", number, **{name: _column(array) for name, array in profiles.items()}
    )


def reader_of(job: Job, plan: Plan, *, counted: bool = False) -> Reader:
    """One that knows all slices' boilerplate and counts. Titles' furniture it learns from its own."""
    reader = Reader()
    reader.boilerplate.adopt(
        job.scratch.arrays("stock", plan.slices, 0, "passage")[0].astype(np.uint64)
    )
    if counted:
        counts = (job.scratch.arrays(f"all_{kind}", 1, 0, "count")[0] for kind in Counts._fields)
        reader.weights.fix(Counts(*counts))
    return reader


def _column(array: Array) -> Any:
    return (
        array
        if array.ndim == 1
        else pa.FixedSizeListArray.from_arrays(array.ravel(), array.shape[1])
    )
