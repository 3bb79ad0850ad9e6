"""A Dask cluster, checked before use, and running one stage of tasks on it."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Generic, TypeVar

import distributed

from storyfold import progress
from storyfold.errors import StoryfoldError, collected_warnings, warn, without_secrets

Result = TypeVar("Result")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # to wait for the first worker
_MOST_WARNINGS = 5  # passed on from the workers, in a whole job


@dataclass(frozen=True)
class _TaskReply(Generic[Result]):
    result: Result
    warnings: list[str]


class Cluster:
    """Runs a job's stages, one after another, and passes on the workers' warnings."""

    def __init__(self, client: distributed.Client) -> None:
        self._client = client
        self._warned: set[str] = set()

    def run(
        self, stage: str, task: Callable[..., Result], items: Iterable[object], *shared: object
    ) -> list[Result]:
        """Give `task(item, *shared)` for each item, in order. Tasks must be safe to run twice."""
        version = _installed_version()
        futures = [
            self._client.submit(_run_on_worker, version, task, item, *shared, pure=False)
            for item in items
        ]
        results: dict[str, Result] = {}
        progress.report(stage, 0, len(futures))
        try:
            with _explaining_failures(stage):
                for future in distributed.as_completed(futures, loop=self._client.loop):
                    # Fetched at once, so that a worker that dies later takes nothing with it.
                    reply: _TaskReply[Result] = future.result()
                    results[future.key] = reply.result
                    future.release()
                    self._pass_on(reply.warnings)
                    progress.report(stage, len(results), len(futures))
        finally:
            self._client.cancel([future for future in futures if future.key not in results])
        return [results[future.key] for future in futures]

    def run_one(
        self, stage: str, task: Callable[..., Result], first: object, *others: object
    ) -> Result:
        """Run a stage that is a single task, `task(first, *others)`."""
        (result,) = self.run(stage, task, [first], *others)
        return result

    def _pass_on(self, warnings: list[str]) -> None:
        for message in sorted(set(warnings) - self._warned):
            if len(self._warned) < _MOST_WARNINGS:
                self._warned.add(message)
                warn(message)


@contextmanager
def cluster_at(scheduler: str | None, workers: int | None) -> Iterator[Cluster]:
    """Reach a running scheduler's cluster, or else start a local one of so many workers."""
    with ExitStack() as stack:
        if scheduler is None:
            scheduler = stack.enter_context(_local_cluster(workers)).scheduler_address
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
        _check_workers(client, shown)
        yield Cluster(client)


def _local_cluster(workers: int | None) -> distributed.LocalCluster:
    # With any other host, dashboard or kind of worker, Dask listens beyond loopback.
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        processes=True,
        dashboard_address=None,
        silence_logs=logging.CRITICAL,
        env={"STORYFOLD_THREADS": "1"},
    )


def _check_workers(client: distributed.Client, scheduler: str) -> None:
    """There must be a worker, and each must have this version of Storyfold."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise StoryfoldError(
            f"{scheduler}: the scheduler has no workers. Start some with: dask worker {scheduler}"
        ) from None
    answers = client.run(metadata.version, "storyfold", on_error="return")
    for worker, answer in answers.items():
        theirs = answer if isinstance(answer, str) else None  # else it is the worker's error
        _require_same_version(_installed_version(), theirs, f"The worker {worker}")


@contextmanager
def _explaining_failures(stage: str) -> Iterator[None]:
    try:
        yield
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


def _run_on_worker(
    client_version: str, task: Callable[..., Result], *arguments: object
) -> _TaskReply[Result]:
    _require_same_version(client_version, _installed_version(), "A worker that joined later")
    with collected_warnings() as warnings:
        return _TaskReply(task(*arguments), warnings)


def _installed_version() -> str:
    return metadata.version("storyfold")


def _require_same_version(own: str, theirs: str | None, who: str) -> None:
    if theirs != own:
        has = f"Storyfold {theirs}" if theirs else "no Storyfold"
        raise StoryfoldError(
            f"{who} has {has}, and this is {own}. Install the same version everywhere."
        )
