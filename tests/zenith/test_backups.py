import json
import subprocess
import zipfile

import pytest

from tests.fixtures.scenes import photo_with, small_map, taken
from tests.fixtures.servers import Server


@pytest.fixture(scope="module")
def backed_up(server, tmp_path_factory):
    """The shared server's backup, taken while it runs, with whatever other tests put in it."""
    lot, camera = server.add_lot(small_map(), name="Ünïcode <b>")
    server.show(camera, photo_with("1", "7"), still=True)
    path = tmp_path_factory.mktemp("backup") / "zenith.zip"
    server.run("backup", path)
    return path, lot, camera


def canonical(row):
    """PostgreSQL keeps neither the order of JSON's keys nor the sign of a zero."""
    return json.dumps(json.loads(row, parse_float=lambda text: float(text) + 0), sort_keys=True)


def tables(path):
    with zipfile.ZipFile(path) as archive:
        return {name: sorted(map(canonical, archive.open(name))) for name in archive.namelist()}


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_restored_installation_is_the_same_and_carries_on(
    engine, backed_up, server, tmp_path, request
):
    path, lot, camera = backed_up
    url = request.getfixturevalue("postgres_url") if engine == "postgresql" else ""
    restored = Server(tmp_path, DATABASE_URL=url)
    restored.run("restore", path)
    restored.run("backup", tmp_path / "again.zip")
    again = tables(tmp_path / "again.zip")
    assert [name for name, rows in tables(path).items() if again[name] != rows] == []

    restored.http.headers.update(server.http.headers)
    with restored:
        assert restored.spaces(lot) == server.spaces(lot)
        restored.show(camera, photo_with("3"), still=True)
        assert taken(restored.spaces(lot)) == {"3"}
        assert restored.add_lot()[0] > lot


def test_a_backup_is_private_and_overwrites_nothing(backed_up, server, capfd):
    path, lot, _ = backed_up
    assert path.stat().st_mode & 0o077 == 0
    for command, cause in (("backup", "exists already"), ("restore", "already has lots")):
        with pytest.raises(subprocess.CalledProcessError):
            server.run(command, path)
        assert cause in capfd.readouterr().err
    assert taken(server.spaces(lot)) == {"1", "7"}


def test_an_upgrade_backs_up_before_it_migrates(tmp_path):
    old = Server(tmp_path)
    old.run("token", "create", "--role", "admin", "--name", "From before")
    assert not list(tmp_path.glob("*.zip"))
    downgrade = [old.python, "manage.py", "migrate", "sessions", "zero"]
    subprocess.run(downgrade, env=old.environment, check=True, capture_output=True)
    old.run("token", "create", "--role", "admin", "--name", "From after")
    [backup] = tmp_path.glob("before-upgrade-*.zip")
    [token] = tables(backup)["parking_token.jsonl"]
    assert "From before" in token


def test_the_doctor_names_what_is_wrong(server):
    server.add_lot(name="Unmapped")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        server.run("doctor")
    assert failure.value.returncode == 1
    assert "FAULT Camera “Pole” of Unmapped: no map yet." in failure.value.output
    assert "ok    The model finder loads." in failure.value.output
    assert server.run("doctor", "--quick") == "ok    A worker answers."


def test_a_full_disk_is_not_blamed_on_the_backup(backed_up, tmp_path):
    restore = f"""
from zenith.cli.server import start_django
start_django(None)
from django.db import connection
from zenith.backups import restore
connection.cursor().execute("PRAGMA max_page_count = 1")
restore({str(backed_up[0])!r})
"""
    empty = Server(tmp_path)
    command = [empty.python, "-c", restore]
    result = subprocess.run(command, env=empty.environment, capture_output=True, text=True)
    assert "BadInput: Cannot write to the database: database or disk is full" in result.stderr


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_first_releases_database_and_backup_open_whole(
    engine, backed_up, server, tmp_path, request
):
    path, lot, camera = backed_up
    url = request.getfixturevalue("postgres_url") if engine == "postgresql" else ""
    old, new = Server(tmp_path / "old", DATABASE_URL=url), Server(tmp_path / "new")
    old.run("restore", path)
    downgrade = [old.python, "manage.py", "migrate", "parking", "0001"]
    subprocess.run(downgrade, env=old.environment, check=True, capture_output=True)
    old.run("backup", tmp_path / "old.zip")
    new.run("restore", tmp_path / "old.zip")
    for upgraded in (old, new):
        upgraded.http.headers.update(server.http.headers)
        with upgraded:
            assert upgraded.spaces(lot) == server.spaces(lot)
            assert upgraded.call("GET", f"cameras/{camera}/revisions/")["results"][0]["photo"]


@pytest.mark.parametrize("command", [["doctor"], ["backup", "zenith.zip"]])
def test_a_mistyped_folder_is_not_made(command, tmp_path, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        Server(tmp_path).run(*command, "--data-dir", tmp_path / "typo")
    assert "There is no folder" in capfd.readouterr().err
    assert not (tmp_path / "typo").exists()
