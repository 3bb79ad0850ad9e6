"""Whether the server is well, for a supervisor and for Prometheus."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel, ConfigDict, Field

from storyfold.errors import StoreError
from storyfold.newsroom import InternalNewsroom
from storyfold.web.api.conventions import ERRORS, described_as, example_answer
from storyfold.web.site import CurrentSite

router = APIRouter(tags=["health"])
_EXAMPLE_METRICS = """\
# HELP storyfold_database_up Whether the database answers.
# TYPE storyfold_database_up gauge
storyfold_database_up 1.0"""


class _Health(BaseModel):
    model_config = ConfigDict(title="Health")

    status: str = Field(description="Always `ok`; a fault is a 503.", examples=["ok"])
    waiting: int = Field(description="Articles stored but not yet grouped.", examples=[0])


@router.get("/healthz", responses={503: ERRORS[503]})
def health(site: CurrentSite) -> Annotated[dict[str, str | int], described_as(_Health)]:
    """200 while the database and Redis answer and grouping works."""
    site.newsroom.check_health()
    return {"status": "ok", "waiting": site.newsroom.count_waiting()}


@router.get(
    "/metrics", response_class=Response, responses=example_answer(_EXAMPLE_METRICS, "text/plain")
)
def metrics(request: Request) -> Response:
    """Counts of requests, articles and feeds, in Prometheus' text format."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


class NewsroomMetrics(Collector):
    """Read from the newsroom at each scrape."""

    def __init__(self, newsroom: InternalNewsroom) -> None:
        self._newsroom = newsroom

    def collect(self) -> Iterator[Metric]:
        try:
            counters = self._newsroom.counters()
            waiting = self._newsroom.count_waiting()
            feeds = Counter(feed.status for feed in self._newsroom.feeds())
            linking = self._newsroom.linking_status()
        except StoreError:
            yield _gauge("database_up", "Whether the database answers.", 0)
            return
        yield _gauge("database_up", "Whether the database answers.", 1)
        yield CounterMetricFamily(
            "storyfold_articles_accepted_total", "Articles ever stored.", counters.accepted_articles
        )
        yield _older_name(
            "articles_accepted", "articles_accepted_total", counters.accepted_articles
        )
        yield _gauge("articles_waiting", "Articles stored but not yet grouped.", waiting)
        yield _gauge("articles_live", "Articles in this process's memory.", counters.live_articles)
        latest = "latest_article_timestamp_seconds"
        yield _gauge(latest, "The latest article's time.", counters.latest)
        yield _older_name("latest_article_seconds", latest, counters.latest)
        if linking.model:
            is_up = linking.is_running and not linking.failure
            yield _gauge("model_up", "Whether this server has a model that works.", is_up)
            yield _gauge("stories_to_link", "Stories that wait for the model.", linking.waiting)
        by_status = GaugeMetricFamily("storyfold_feeds", "Feeds by status.", labels=["status"])
        for status in ("new", "ok", "failing", "gone"):
            by_status.add_metric([status], feeds[status])
        yield by_status


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"storyfold_{name}", meaning, value)


def _older_name(name: str, present_name: str, value: float) -> GaugeMetricFamily:
    return _gauge(name, f"An older name of storyfold_{present_name}.", value)
