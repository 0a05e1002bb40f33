"""Live cameras: RTSP streams, HTTP snapshots and MJPEG streams."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from vision.errors import BadInput
from vision.sources.addresses import check_host

PROTOCOLS = ("rtsp", "http", "https")
TIMEOUT_S = 10.0
PLACEHOLDER = "{password}"
"""Stands in the address of a camera that wants its password there."""

_SIGN_IN = re.compile(r"(\w+://)(?![^:/@]+(?::\d+)?/)([^:/]*)(?::(.*))?@([^@]*)")
_PASSWORD_PARAMETER = re.compile(
    r"(?<=[?&/_;])(pass(?:w(?:or)?d)?|pwd?|psw|loginpas|u=[^&]*&p)=([^&]+)", re.I
)


class CameraError(Exception):
    """A camera gives no picture. The message is for its operator and holds no password."""


@dataclass(frozen=True)
class Source:
    """How to reach a camera. `url` holds no password, so it may be shown."""

    url: str
    username: str = ""
    password: str = field(default="", repr=False)
    interval_s: float = 2.0

    @property
    def secret_url(self) -> str:
        return self.url.replace(PLACEHOLDER, quote(self.password, safe=""))


def parse_source(address: str, username: str = "", password: str = "") -> Source:
    """Check an address as it was typed or pasted, and move any sign-in out of it."""
    url = address.strip()
    if sign_in := _SIGN_IN.fullmatch(url):
        url = sign_in[1] + sign_in[4]
        username, password = unquote(sign_in[2]), _as_meant(sign_in[3] or "") or password
    if (parameter := _PASSWORD_PARAMETER.search(url)) and parameter[2] != PLACEHOLDER:
        password = _as_meant(parameter[2])
        url = _PASSWORD_PARAMETER.sub(rf"\1={PLACEHOLDER}", url)
    if re.search(r"[\s\\\x00-\x1f]", url) or not (username + password).isprintable():
        raise BadInput("A camera's address cannot hold spaces, backslashes or line breaks.")
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        raise BadInput("The host or the port in the camera's address is not valid.") from None
    if parts.scheme not in PROTOCOLS or not host:
        raise BadInput("A camera's address starts with rtsp://, http:// or https:// and a host.")
    check_host(host)
    return Source(parts.scheme + url[len(parts.scheme) :], username, password)


def _as_meant(password: str) -> str:
    """Manuals say to percent-encode a password, and people paste it as it is."""
    encoded = re.fullmatch(r"(?:[^%@#/?]|%[2-7C-Fc-f89ABab][0-9A-Fa-f])*", password)
    decoded = unquote(password)
    return decoded if encoded and "\ufffd" not in decoded else password


def refusal(status: int) -> CameraError:
    """What an HTTP or RTSP status means for a camera."""
    if status in (401, 403):
        return CameraError("The camera refused the user name or the password.")
    if status == 404:
        return CameraError("The camera has nothing at that path. Check the end of the address.")
    return CameraError(f"The camera answered with error {status}.")
