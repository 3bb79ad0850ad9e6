"""The newsroom: ingest against `group`, serving against a bare route, and start-up against the archive's size."""

import asyncio
import multiprocessing
import sys
import tempfile
import time
from datetime import timedelta
from itertools import count
from pathlib import Path
from statistics import quantiles

from bench_growth import enlarged
from harness import row, rows_of, table, timed

import storyfold

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import eventually, free_port
from serving import Served

PATH = "/api/v1/stories"


async def _ask(port, seconds, pause):
    """One keep-alive connection. A bare socket, so that the client is not what is measured."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    times, end = [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        writer.write(f"GET {PATH} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        times.append(time.perf_counter() - started)
        await asyncio.sleep(pause)
    writer.close()
    return times


def load(port, seconds, connections, pause=0):
    async def every():
        return await asyncio.gather(*(_ask(port, seconds, pause) for _ in range(connections)))

    return [each for times in asyncio.run(every()) for each in times]


def bare(port, body):
    import fastapi
    import uvicorn

    app = fastapi.FastAPI()

    @app.get(PATH)
    async def same_bytes():
        return fastapi.Response(body, media_type="application/json")

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="error")


def ingest(url, rows, size):
    import httpx
    from serving import TOKEN

    with httpx.Client(
        headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120, trust_env=False
    ) as client:
        for start in range(0, len(rows), size):
            client.post(
                f"{url}/api/v1/articles", json=rows[start : start + size]
            ).raise_for_status()


def is_up(port):
    try:
        return load(port, 0.01, 1)
    except OSError:
        return False


def start_up(db, probe):
    """Seconds until the top stories are served, and until a new article is grouped."""
    started = time.perf_counter()
    with Served("--db", db) as server:
        server.api("GET", "stories")
        serving = time.perf_counter() - started
        server.api("POST", "articles", [probe])
        return serving, time.perf_counter() - started


if __name__ == "__main__":
    spawn, real = multiprocessing.get_context("spawn"), rows_of("corpus/ko-2016")[:10_000]
    with tempfile.TemporaryDirectory() as name:
        folder, names = Path(name), count()
        table("ingest of 10,000 rows of ko-2016", "work", "seconds", "speed")
        storyfold.Newsroom("sqlite://").add(real[:300])
        peer, _ = timed(lambda: storyfold.group(real).table())
        ours, _ = timed(lambda: storyfold.Newsroom(folder / f"{next(names)}.db").add(real))
        row("group, to its table", peer, "")
        row("Newsroom.add, on SQLite", ours, f"{peer / ours:.2f}×")

        rows = enlarged(real, 22, lambda day, turn: (day + timedelta(45 * turn)).isoformat())
        table("start-up, in seconds", "stored articles", "until it serves", "until it has grouped")
        with storyfold.Newsroom(db := folder / "archive.db") as room:
            for start, stop in ((0, 20_000), (20_000, 200_000)):
                room.add(rows[start:stop])
                row(f"{stop:,}", *start_up(db, {**rows[stop - 1], "id": f"probe {stop}"}))

        table(
            "the top 30 of 200,000 articles",
            "server",
            "requests a second",
            "speed",
            "99th percentile, ms",
        )
        with Served("--db", db, "--rate-limit", 0) as server:
            port, other = int(server.url.rpartition(":")[2]), free_port()
            (
                process := spawn.Process(
                    target=bare, args=(other, server.owner.get(PATH).content), daemon=True
                )
            ).start()
            eventually(lambda: is_up(other))
            results = {"a bare FastAPI route": load(other, 5, 8), "Storyfold": load(port, 5, 8)}
            process.kill()
            for name, times in results.items():
                speed = len(times) / len(results["a bare FastAPI route"])
                row(
                    name,
                    f"{len(times) / 5:,.0f}",
                    f"{speed:.2f}×",
                    f"{1000 * quantiles(times, n=100)[-1]:.0f}",
                )
            server.api("POST", "articles", rows[200_000:200_050])
            for size, part in {50: rows[200_000:207_000], 1000: rows[207_000:]}.items():
                (sender := spawn.Process(target=ingest, args=(server.url, part, size))).start()
                times = []
                while sender.is_alive():
                    times += load(port, 1, 4, pause=0.02)
                row(
                    f"Storyfold, during ingest of {size:,} rows a request",
                    "",
                    "",
                    f"{1000 * quantiles(times, n=100)[-1]:.0f}",
                )
