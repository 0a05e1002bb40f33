"""Commands that start together, share a folder, or are stopped."""

import signal
import socket
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from tests.cameras import HttpCamera
from tests.films import film
from tests.fixtures.scenes import photo_with, small_map, taken
from tests.fixtures.servers import Server, eventually, free_port
from zenith.worker import THREADS


def readers(process):
    return [child for child in psutil.Process(process.pid).children() if is_alive(child)]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_commands_that_start_together_on_a_new_folder_take_turns(tmp_path):
    server = Server(tmp_path)
    commands = [server.spawn("token", "create", "--role", "admin") for _ in range(3)]
    assert [command.wait() for command in commands] == [0, 0, 0], server.log.read_text()
    assert not list(tmp_path.glob("before-upgrade-*"))


def test_two_servers_read_a_camera_once_and_a_killed_one_leaves_no_reader(tmp_path):
    with HttpCamera(film()) as source, Server(tmp_path) as first:
        _, camera = first.add_lot()
        first.call("PUT", f"cameras/{camera}/source/", json={"url": f"{source.url}/snapshot"})
        eventually(lambda: readers(first.process))
        with Server(tmp_path) as second:
            assert not readers(second.process)
            first.stop()
            [reader] = eventually(lambda: readers(second.process))
            second.process.kill()
            eventually(lambda: not is_alive(reader))


def test_the_demo_keeps_out_of_a_deployment_and_of_another_demo(tmp_path, capfd):
    nowhere = f"127.0.0.1:{free_port()}"
    demo = Server(tmp_path, "demo", DATABASE_URL=f"postgresql://{nowhere}/zenith")
    demo.http.headers["Authorization"] = "Bearer " + Server(tmp_path).run(
        "token", "create", "--role", "admin"
    )
    with demo:
        before = demo.call("GET", "lots/")["results"]
        with pytest.raises(subprocess.CalledProcessError):
            demo.run("demo", "--port", demo.port)
        assert "already running" in capfd.readouterr().err
        assert [lot["id"] for lot in demo.call("GET", "lots/")["results"]] == [before[0]["id"]]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_worker_that_is_stopped_finishes_its_frame(tmp_path, redis_url, number):
    with Server(tmp_path, REDIS_URL=redis_url) as server:
        worker = server.spawn("worker")
        lot, camera = server.add_lot(small_map())
        eventually(lambda: server.http.get(f"{server.url}/healthz").ok)
        server.call("POST", f"cameras/{camera}/frames/", files={"image": photo_with("4")})
        with closing(sqlite3.connect(tmp_path / "zenith.sqlite3")) as database:
            begun = "SELECT 1 FROM parking_frame WHERE claimed_at > '1971' OR NOT waiting"
            eventually(lambda: database.execute(begun).fetchall(), every=0.005)
        worker.send_signal(number)
        assert worker.wait(30) == 0
        assert taken(server.spaces(lot)) == {"4"}
        assert "Traceback" not in server.log.read_text()


def test_a_webhook_that_hangs_holds_up_no_frame(tmp_path, redis_url):
    with (
        socket.create_server(("127.0.0.1", 0)) as deaf,
        Server(tmp_path, REDIS_URL=redis_url) as server,
    ):
        server.spawn("worker")
        lot, camera = server.add_lot(small_map())
        server.show(camera, photo_with())
        hook = {"webhook_url": f"http://127.0.0.1:{deaf.getsockname()[1]}/"}
        server.call("PATCH", f"lots/{lot}/alerts/", json=hook)
        for _ in range(sum(THREADS.values())):
            server.call("POST", f"lots/{lot}/alerts/test/")
        server.show(camera, photo_with("4"))
        incidents = server.call("GET", f"lots/{lot}/incidents/")["results"]
        assert len(incidents) == sum(THREADS.values())
        assert not any(sent["error"] for each in incidents for sent in each["deliveries"])
