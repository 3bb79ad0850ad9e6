"""A Dask cluster, checked before use, and running one stage of tasks on it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import Any, TypeVar

import distributed

from storyfold import progress
from storyfold.errors import StoryfoldError, collected_warnings, warn, without_secrets

Result = TypeVar("Result")

CONNECT_SECONDS, WORKER_SECONDS = 10, 60
_MOST_NOTES = 5


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client, self._notes = client, set[str]()

    def run(
        self, stage: str, task: Callable[..., Result], items: Iterable[Any], *shared: Any
    ) -> list[Result]:
        """`task(item, *shared)` for each item. Tasks must be safe to run twice."""
        own = metadata.version("storyfold")
        futures = [
            self._client.submit(_checked, own, task, item, *shared, pure=False) for item in items
        ]
        results = {}
        progress.report(stage, 0, len(futures))
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                # Fetched at once, so that a worker that dies later takes nothing with it.
                results[future.key], notes = future.result()
                future.release()
                for note in sorted(set(notes) - self._notes)[
                    : max(_MOST_NOTES - len(self._notes), 0)
                ]:
                    self._notes.add(note)
                    warn(note)
                progress.report(stage, len(results), len(futures))
        except distributed.KilledWorker:
            raise StoryfoldError(
                f"{stage}: workers keep dying, most likely for want of memory. Give each more."
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise StoryfoldError(
                f"{stage}: the scheduler was lost. Start it again, and run this again."
            ) from None
        except ImportError as error:
            raise StoryfoldError(
                f"{stage}: a worker lacks {error.name}. Install the same Storyfold, with the dask "
                "extra, everywhere."
            ) from None
        except OSError as error:
            raise StoryfoldError(
                f"{stage}: {error}. Every worker must reach the output's folder at the same "
                "address, and it needs room."
            ) from None
        finally:
            self._client.cancel([future for future in futures if future.key not in results])
        return [results[future.key] for future in futures]


@contextmanager
def cluster_at(scheduler: str | None, workers: int | None) -> Iterator[Cluster]:
    """A running scheduler's, or a local one of so many workers."""
    with ExitStack() as stack:
        if scheduler is None:
            # With any other host, dashboard or kind of worker, Dask listens beyond loopback.
            local = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                processes=True,
                dashboard_address=None,
                silence_logs=logging.CRITICAL,
                env={"STORYFOLD_THREADS": "1"},
            )
            scheduler = stack.enter_context(local).scheduler_address
        shown = without_secrets(scheduler)
        try:
            client = stack.enter_context(
                distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError, RuntimeError):
            raise StoryfoldError(
                f"{shown}: no Dask scheduler answers. Check that it runs, and write it like "
                "tcp://host:8786."
            ) from None
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise StoryfoldError(
                f"{shown}: the scheduler has no workers. Start some with: dask worker {shown}"
            ) from None
        for worker, version in client.run(metadata.version, "storyfold", on_error="return").items():
            _require(
                metadata.version("storyfold"),
                version if isinstance(version, str) else None,
                f"The worker {worker}",
            )
        yield Cluster(client)


def _checked(
    version: str, task: Callable[..., Result], *arguments: Any
) -> tuple[Result, list[str]]:
    _require(version, metadata.version("storyfold"), "A worker that joined later")
    with collected_warnings() as notes:
        return task(*arguments), notes


def _require(own: str, theirs: str | None, who: str) -> None:
    if theirs != own:
        has = f"Storyfold {theirs}" if theirs else "no Storyfold"
        raise StoryfoldError(
            f"{who} has {has}, and this is {own}. Install the same version everywhere."
        )
