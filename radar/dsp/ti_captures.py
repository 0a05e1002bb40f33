"""TI's two recordings: raw samples from a DCA1000 card, and heat maps from the demo's UART."""

import struct
from collections.abc import Iterator

import numpy as np

from radar.dsp.profiles import Profile
from vision.errors import BadInput
from vision.values import parse_number

MAGIC = bytes([2, 1, 4, 3, 6, 5, 8, 7])
HEAT_MAP = 4
XWR14XX = 0xA1443
_HEADER = struct.Struct("<8s7I")
"""Magic, version, length, platform, frame number, time, objects, TLVs."""
_TLV = struct.Struct("<2I")
"""Type, and a length that leaves out these 8 bytes."""


def dca1000_frames(data: bytes, profile: Profile) -> np.ndarray:
    """Two LVDS lanes: each receiver's chirp in turn, as int16 in the order I, I, Q, Q."""
    settings = profile.document
    if settings.get("lvds_headers"):
        raise BadInput("Record with the headers switched off in lvdsStreamCfg.")
    if settings.get("interleaved"):
        raise BadInput("Record with the receivers not interleaved: set that in adcbufCfg.")
    chirps = int(parse_number(settings["chirps_per_frame"], "chirps_per_frame", 1, 4096))
    frame_bytes = chirps * len(profile.x) * profile.samples * 4
    if len(data) % frame_bytes or profile.samples % 2:
        raise BadInput(
            f"The capture has {len(data):,} bytes, which is no whole number of this profile's "
            f"frames of {frame_bytes:,}. It is cut, or it was made with another .cfg."
        )
    words = np.frombuffer(data, "<i2").reshape(
        -1, chirps, len(profile.x), profile.samples // 2, 2, 2
    )
    mean = words.mean(axis=1, dtype=np.float32)
    i, q = (1, 0) if settings.get("q_first") else (0, 1)
    return (mean[..., i, :] + 1j * mean[..., q, :]).reshape(-1, len(profile.x), profile.samples)


def uart_frames(data: bytes, profile: Profile) -> np.ndarray:
    """A heat map is the range spectrum of each antenna in the level row. Turning it back into
    samples lets it take the same path as every other capture."""
    bins, antennas = 1 << (profile.samples - 1).bit_length(), int(profile.in_row.sum())
    maps = [payload for packet in _packets(data) for payload in _heat_maps(packet)]
    if not maps:
        raise BadInput(
            "The recording has no whole frame with a heat map. Switch it on in guiMonitor."
        )
    if sizes := {len(payload) for payload in maps} - {bins * antennas * 4}:
        raise BadInput(
            f"A heat map has {sizes.pop():,} bytes, but the profile's {bins} range bins and "
            f"{antennas} antennas make {bins * antennas * 4:,}."
        )
    pairs = np.frombuffer(b"".join(maps), "<i2").reshape(-1, bins, antennas, 2).astype(np.float32)
    samples = np.fft.ifft(pairs[..., 1] + 1j * pairs[..., 0], axis=1)[:, : profile.samples]
    frames = np.zeros((len(maps), len(profile.x), profile.samples), np.complex64)
    frames[:, profile.in_row] = samples.transpose(0, 2, 1)
    return frames


def _packets(data: bytes) -> Iterator[bytes]:
    """A recording starts and stops when somebody says so: its two ends may be parts of frames."""
    _, *packets = (MAGIC + rest for rest in data.split(MAGIC))
    for number, packet in enumerate(packets, 1):
        if len(packet) >= _HEADER.size and len(packet) >= _HEADER.unpack_from(packet)[2]:
            yield packet
        elif number < len(packets) or number == 1:
            raise BadInput(f"Frame {number} of the recording is cut short.")


def _heat_maps(packet: bytes) -> Iterator[bytes]:
    _, version, _, platform, _, _, _, count = _HEADER.unpack_from(packet)
    has_subframe = platform != XWR14XX or version >> 24 >= 3
    at = _HEADER.size + 4 * has_subframe
    for _ in range(count):
        kind, length = _TLV.unpack(packet[at : at + _TLV.size].ljust(_TLV.size, b"\xff"))
        at += _TLV.size + length
        if at > len(packet):
            raise BadInput("A frame of the recording is damaged: its parts overrun its length.")
        if kind == HEAT_MAP:
            yield packet[at - length : at]
