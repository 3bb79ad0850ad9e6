"""Whether the server is well, for a supervisor and for Prometheus."""

from collections import Counter
from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from storyfold.errors import StoreError
from storyfold.web.api.conventions import ERRORS
from storyfold.web.site import Here, Site

router = APIRouter(tags=["health"])


@router.get("/healthz", responses={503: ERRORS[503]})
def health(site: Here) -> dict[str, str | int]:
    """200 while the database and Redis answer and grouping works."""
    site.desk.heat.stories.top(1, now=site.desk.moment(None))
    if site.desk.grouper.failure:
        raise StoreError("Grouping is failing. See the server's log.")
    return {"status": "ok", "waiting": site.desk.grouper.waiting()}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """In Prometheus' text format."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


class Gauges(Collector):
    def __init__(self, site: Site) -> None:
        self._desk = site.desk

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            row = self._desk.record.row()
            waiting = self._desk.grouper.waiting()
            feeds = self._desk.subscriptions.all()
        except StoreError:
            yield GaugeMetricFamily("storyfold_database_up", "Whether the database answers.", 0)
            return
        yield GaugeMetricFamily("storyfold_database_up", "Whether the database answers.", 1)
        yield GaugeMetricFamily(
            "storyfold_articles_accepted", "Articles ever stored.", row.next_article - 1
        )
        yield GaugeMetricFamily(
            "storyfold_articles_waiting", "Articles stored but not yet grouped.", waiting
        )
        yield GaugeMetricFamily(
            "storyfold_articles_live",
            "Articles in this process's memory.",
            self._desk.grouper.live_articles,
        )
        yield GaugeMetricFamily(
            "storyfold_latest_article_seconds", "The latest article's time.", row.latest
        )
        family = GaugeMetricFamily("storyfold_feeds", "Feeds by status.", labels=["status"])
        counts = Counter(f.status for f in feeds)
        for status in ("new", "ok", "failing", "gone"):
            family.add_metric([status], counts[status])
        yield family
