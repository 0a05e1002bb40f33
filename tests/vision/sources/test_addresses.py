"""Nothing here leaves the machine: names resolve in a table, and only loopback can be dialled."""

import socket
from threading import Event

import numpy as np
import pytest

from tests.cameras import HttpCamera
from vision.errors import BadInput
from vision.sources import Source, parse_source, rtsp, web


@pytest.fixture(autouse=True)
def sealed(monkeypatch):
    lookup, connect = socket.getaddrinfo, socket.socket.connect

    def look_up(host, port, family=0, type=0, proto=0, flags=0):
        if not flags & socket.AI_NUMERICHOST:
            host = {"camera.test": "169.254.10.20"}.get(host, host)
        return lookup(host, port, family, type, proto, socket.AI_NUMERICHOST)

    def dial(self, address):
        if address[0] != "127.0.0.1":
            pytest.fail(f"dialled {address}")
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket.socket, "connect", dial)


@pytest.mark.parametrize(
    ("typed", "url", "username", "password"),
    [
        (" RTSP://cam:554/a?b=1 ", "rtsp://cam:554/a?b=1", "", ""),
        ("rtsp://admin:p@ss#1%@cam/a", "rtsp://cam/a", "admin", "p@ss#1%"),
        ("rtsp://admin:p%40ss%231%25@cam/a", "rtsp://cam/a", "admin", "p@ss#1%"),
        ("rtsp://admin:100%ab@cam", "rtsp://cam", "admin", "100%ab"),
        ("rtsp://me@home.test:a/b?c@cam", "rtsp://cam", "me@home.test", "a/b?c"),
        ("http://cam:81/still@2x.jpg", "http://cam:81/still@2x.jpg", "", ""),
        ("http://[::1]:81/a", "http://[::1]:81/a", "", ""),
        ("http://cam/?u=bob&p=x7z", "http://cam/?u=bob&p={password}", "", "x7z"),
        ("http://cam/?n=1&p=2", "http://cam/?n=1&p=2", "", ""),
        (
            "http://cam/?user=a&Password=p@s#1&n=1",
            "http://cam/?user=a&Password={password}&n=1",
            "",
            "p@s#1",
        ),
    ],
)
def test_the_password_is_moved_out_of_a_pasted_address(typed, url, username, password):
    source = parse_source(typed)
    assert (source.url, source.username, source.password) == (url, username, password)
    assert parse_source(source.url, username, password) == source
    assert not password or password not in repr(source)


@pytest.mark.parametrize(
    "address",
    [
        *("", "cam/a", "file:///lot.mp4", "ftp://cam/a", "concat:a|b", "udp://cam:1", "http://"),
        *("http://cam:99999/", "http://[cam/", "rtsp://cam/a\r\nb", f"http://{'a' * 70}.test/"),
        *("http://169.254.10.20/", "rtsp://u:p@169.254.10.20", "http://2851998228/"),
        *("http://0xa9.0xfe.10.20/", "http://[fe80::1%25eth9]/", "http://[::ffff:169.254.10.20]/"),
        *("http://0.0.0.0/", "rtsp://224.0.0.9/"),
    ],
)
def test_other_protocols_and_link_local_addresses_are_refused(address):
    with pytest.raises(BadInput):
        parse_source(address)


@pytest.mark.parametrize(("module", "scheme"), [(web, "http"), (web, "https"), (rtsp, "rtsp")])
def test_a_name_that_resolves_to_link_local_is_not_dialled(module, scheme):
    with pytest.raises(BadInput, match="Link-local"):
        first_frame(module, parse_source(f"{scheme}://camera.test/"))


def test_a_redirect_to_link_local_is_not_followed():
    with HttpCamera(np.zeros((8, 8, 3), np.uint8)) as camera:
        assert first_frame(web, Source(f"{camera.url}/redirect?to=/snapshot")) == camera.picture
        with pytest.raises(BadInput, match="Link-local"):
            first_frame(web, Source(f"{camera.url}/redirect?to=http://camera.test/"))


def test_an_rtsp_redirect_to_link_local_is_not_followed(monkeypatch):
    monkeypatch.setattr(rtsp, "_describe", lambda *_: (302, {"Location": "rtsp://camera.test/"}))
    with pytest.raises(BadInput, match="Link-local"):
        rtsp.located(Source("rtsp://127.0.0.1/"))


def first_frame(module, source):
    wanted = Event()
    wanted.set()
    return next(module.frames(source, wanted))
