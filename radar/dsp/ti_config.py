"""The `.cfg` files of TI's mmWave SDK, for the antenna layout of the xWR6843ISK board."""

import re
from typing import Any

from vision.errors import BadInput

TRANSMITTERS = {1: (0, 0), 2: (2, 1), 4: (4, 0)}
"""x and z in half wavelengths, by the transmitter's bit. The middle one stands higher."""
RECEIVERS = 4
MOST_CHIRPS = 512

Commands = dict[str, list[list[float]]]
_ARGUMENTS = {
    "channelCfg": 2,
    "adcCfg": 2,
    "adcbufCfg": 4,
    "profileCfg": 11,
    "chirpCfg": 8,
    "frameCfg": 3,
    "lvdsStreamCfg": 3,
}


def is_config(text: str) -> bool:
    return any(re.match(r"\s*(profile|channel|frame)Cfg\b", line) for line in text.splitlines())


def profile_of_config(text: str) -> dict[str, Any]:
    commands = _commands(text)
    for name in ("channelCfg", "profileCfg", "chirpCfg", "frameCfg"):
        if name not in commands:
            raise BadInput(f"The .cfg file has no {name} line.")
    if len({line[0] for line in commands["profileCfg"]}) > 1:
        raise BadInput("The .cfg file has several chirp profiles; Zenith reads one.")
    if commands.get("adcCfg", [[2, 1]])[-1][1] == 0:
        raise BadInput("The .cfg file asks for real samples; set adcCfg to complex output.")
    _, start_ghz, _, _, _, _, _, slope, _, samples, rate, *_ = commands["profileCfg"][-1]
    first, last, loops = map(int, commands["frameCfg"][-1][:3])
    receivers = [n for n in range(RECEIVERS) if int(commands["channelCfg"][-1][0]) >> n & 1]
    if not 0 <= first <= last < MOST_CHIRPS:
        raise BadInput(f"frameCfg must name chirps from 0 to {MOST_CHIRPS - 1}.")
    places = [_transmitter(commands, chirp) for chirp in range(first, last + 1)]
    return {
        "start_frequency_hz": start_ghz * 1e9,
        "slope_hz_per_s": slope * 1e12,
        "sample_rate_hz": rate * 1e3,
        "samples_per_chirp": int(samples),
        "virtual_x_half_wavelengths": [x + n for x, _ in places for n in receivers],
        "virtual_z_half_wavelengths": [z for _, z in places for _ in receivers],
        "chirps_per_frame": loops,
        "q_first": commands.get("adcbufCfg", [[0] * 4])[-1][2] == 1,
        "interleaved": commands.get("adcbufCfg", [[1] * 4])[-1][3] == 0,
        "lvds_headers": commands.get("lvdsStreamCfg", [[0] * 3])[-1][1] == 1,
    }


def _commands(text: str) -> Commands:
    commands: Commands = {}
    for number, line in enumerate(text.splitlines(), 1):
        name, *words = line.partition("%")[0].split() or [""]
        if name not in _ARGUMENTS:
            continue
        if len(words) < _ARGUMENTS[name] or not all(map(_is_number, words)):
            raise BadInput(f"Line {number}: {name} needs {_ARGUMENTS[name]} or more numbers.")
        commands.setdefault(name, []).append([float(word) for word in words])
    return commands


def _is_number(word: str) -> bool:
    return re.fullmatch(r"[-+]?(\d{1,12}(\.\d*)?|\.\d+)", word, re.ASCII) is not None


def _transmitter(commands: Commands, chirp: int) -> tuple[int, int]:
    masks = [int(line[7]) for line in commands["chirpCfg"] if line[0] <= chirp <= line[1]]
    if not masks or masks[-1] not in TRANSMITTERS:
        raise BadInput(f"Chirp {chirp} needs a chirpCfg line that switches on one transmitter.")
    return TRANSMITTERS[masks[-1]]
