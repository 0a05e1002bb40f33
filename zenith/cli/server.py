"""The commands that need the database."""

import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from vision.errors import BadInput
from zenith import datadir, memory

DataDir = Annotated[
    Path | None,
    typer.Option(envvar="ZENITH_DATA_DIR", help="Where data is kept.", show_default="~/.zenith"),
]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
WIND_DOWN_S = 8  # Docker kills after 10


def start_django(data_dir: Path | None, migrate: bool = True) -> None:
    if data_dir:
        os.environ["ZENITH_DATA_DIR"] = str(data_dir)
    try:
        datadir.secret_key(datadir.data_dir())
    except OSError as error:
        raise BadInput(f"Cannot keep data in {error.filename}: {error.strerror}.") from None
    memory.share_one_heap()
    import zenith.wsgi  # noqa: F401
    from zenith import database

    # A server and `zenith token create` that start together would both make the tables.
    with datadir.alone("upgrade", 3600, "Another Zenith has been upgrading for an hour."):
        database.connect()
        if migrate:
            database.migrate()


def serve(
    port: Port = 8000,
    data_dir: DataDir = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Run Zenith."""
    start_django(data_dir)
    from zenith import server

    server.serve(host, port)


def demo(port: Port = 8000, data_dir: DataDir = None) -> None:
    """Run Zenith on a rendered lot whose cars come and go, with no sign-in."""
    # It lets anybody in and deletes its old lot, so it stays out of a real deployment.
    for name in ("DATABASE_URL", "REDIS_URL", "ZENITH_URL"):
        os.environ.pop(name, None)
    start_django(data_dir or datadir.DEFAULT / "demo")
    from django.conf import settings

    from zenith import server
    from zenith.demo import prepare

    settings.DEMO = True
    with datadir.alone("demo", 0, f"A demo is already running on {settings.DATA_DIR}."):
        services = prepare()
        if sys.stdout.isatty():
            services.append(lambda _: typer.launch(f"http://127.0.0.1:{port}/"))
        server.serve("127.0.0.1", port, services)


def worker(
    queue: Annotated[
        list[str] | None, typer.Option(help="frames, jobs or mask-rcnn; the first two by default.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Run a worker for a Zenith that is scaled out on Redis."""
    if not os.environ.get("REDIS_URL"):
        raise BadInput("A worker needs REDIS_URL. Without it, `zenith serve` runs its own.")
    start_django(data_dir)
    from zenith.worker import THREADS, in_background, keep_time, run_workers

    if unknown := set(queue or ()) - set(THREADS):
        raise BadInput(f"There is no queue {unknown.pop()!r}; there are {', '.join(THREADS)}.")
    stop, queues = until_stopped(), list(dict.fromkeys(queue or ["frames", "jobs"]))
    in_background(keep_time, stop, queues)
    for service in (memory.give_back_memory, _wind_down):
        in_background(service, stop)
    threads = run_workers(queues)
    # With one of them gone, the process ends so that it can be started anew.
    while all(thread.is_alive() for thread in threads) and not stop.wait(1):
        pass
    stop.set()
    for thread in threads:
        thread.join()


def _wind_down(stop: threading.Event) -> None:
    """Frames are finished, or their cameras would wait for the claims to lapse. A long job is
    left to another worker."""
    from celery.worker import state

    stop.wait()
    state.should_stop = 0  # the exit code
    time.sleep(WIND_DOWN_S)
    os._exit(0)


def until_stopped() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def create_token(
    role: Annotated[Literal["admin", "operator", "manager", "node"], typer.Option()],
    name: Annotated[str, typer.Option(help="What the token is for.")] = "Command line",
    lot: Annotated[list[int] | None, typer.Option(help="Limit it to this lot's id.")] = None,
    camera: Annotated[list[int] | None, typer.Option(help="A node's camera, by id.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new API token. It is shown only once."""
    start_django(data_dir)
    from parking.models import Token

    print(Token.issue(name, role, lots=lot or (), cameras=camera or ())[1])
