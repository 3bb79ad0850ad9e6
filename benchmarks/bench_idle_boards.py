"""What 300 idle boards with a backup cost, against the same boards each synced by its own thread."""

import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil
from harness import row, table

from storyfold import Board
from storyfold.rank.stores.redis.backup import store as backup

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from servers import MariaDB, PostgreSQL, Redis

BOARDS = 300
SETTLING_SECONDS = 4
SECONDS = 10


def core_seconds(process):
    """With its children, since PostgreSQL has a process for each connection."""
    seconds = sum(process.cpu_times()[:4])
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return seconds


def connections_to(server):
    connections = psutil.Process().net_connections()
    return sum(bool(each.raddr) and each.raddr.port == server.port for each in connections)


def open_files(path):
    return sum(file.path == str(path) for file in psutil.Process().open_files())


@contextmanager
def shared_copier(store, backup_url):
    with ExitStack() as stack:
        boards = [
            stack.enter_context(Board(f"board {n}", store=store, backup=backup_url))
            for n in range(BOARDS)
        ]
        for board in boards:
            board.vote("item")
            board._store.sync()  # or the copying would run on into the idle time
        yield boards


@contextmanager
def a_thread_each(store, backup_url):
    """These share their connections too, or the database would refuse so many."""
    ended, pause = threading.Event(), backup._PAUSE

    def sync_until_ended(board):
        while not ended.wait(pause):
            board._store.sync()

    with mock.patch.object(backup, "_PAUSE", 3600), shared_copier(store, backup_url) as boards:
        threads = [threading.Thread(target=sync_until_ended, args=(each,)) for each in boards]
        for thread in threads:
            thread.start()
        try:
            yield boards
        finally:
            ended.set()
            for thread in threads:
                thread.join()


def shares_of_a_core(processes):
    before = [core_seconds(process) for process in processes]
    started = time.perf_counter()
    time.sleep(SECONDS)
    elapsed = time.perf_counter() - started
    return [
        f"{(core_seconds(process) - earlier) / elapsed:.1%}"
        for process, earlier in zip(processes, before, strict=True)
    ]


def compare(name, redis, backup_url, database=None):
    servers = [redis, database] if database else [redis]
    processes = [psutil.Process(), *(psutil.Process(server.process.pid) for server in servers)]
    store = redis.fresh_url()
    for label, way in {"one copier": shared_copier, "a thread each": a_thread_each}.items():
        with way(store, backup_url):
            time.sleep(SETTLING_SECONDS)
            ours, of_redis, *of_database = shares_of_a_core(processes)
            row(
                name,
                label,
                threading.active_count() - 1,
                connections_to(redis),
                connections_to(database) if database else open_files(backup_url),
                ours,
                of_redis,
                of_database[0] if database else "",
            )


def main():
    table(
        f"{BOARDS} idle boards in Redis with a backup, and their share of a core",
        *("backup", "copied by", "threads", "to Redis", "to SQL"),
        *("this process", "Redis", "the database"),
    )
    with Redis() as redis:
        with tempfile.TemporaryDirectory() as folder:
            compare("SQLite", redis, Path(folder).resolve() / "backup.db")
        for kind in (MariaDB, PostgreSQL):
            with kind() as database:
                compare(kind.__name__, redis, database.fresh_url(), database)


if __name__ == "__main__":
    main()
