import contextlib

import numpy as np
import pytest

from radar.dsp.captures import read_frames
from radar.dsp.imaging import Imager
from radar.dsp.profiles import PAPER, parse_profile, read_profile
from radar.dsp.targets import find_targets
from tests.echoes import echo
from tests.radar.recordings import BOARD, CONFIG, FRAME, dca1000, npy, uart
from vision.errors import BadInput

CAPTURES = {
    "npy": npy(FRAME),
    "a run of frames": npy(np.stack([FRAME * 0.5, FRAME])),
    "big-endian double": npy(np.asfortranarray(FRAME.astype(">c16"))),
    "npz": npy(FRAME, np.savez_compressed),
    "dca1000": dca1000(FRAME) * 2,
    "uart": uart(FRAME),
    "uart of an xWR14xx": uart(FRAME, 0x02010004, 0xA1443),
    "uart, cut at both ends": (uart(FRAME) * 3)[500:-700],
}


@pytest.mark.parametrize("name", CAPTURES)
def test_every_kind_of_capture_shows_the_same_target(name):
    target = find_targets(Imager(BOARD), read_frames(CAPTURES[name], BOARD)[-1])[0]
    assert (target.range_m, target.azimuth_deg) == pytest.approx((7, 25), abs=0.1)


def test_the_order_of_i_and_q_follows_the_config():
    profile = read_profile(CONFIG.replace(b"-1 0 1 1 1", b"-1 0 0 1 1"))
    assert np.allclose(read_frames(dca1000(FRAME, q_first=False), profile), FRAME, atol=1)


def test_a_recording_with_interleaved_receivers_is_refused():
    profile = read_profile(CONFIG.replace(b"-1 0 1 1 1", b"-1 0 1 0 1"))
    with pytest.raises(BadInput, match="not interleaved"):
        read_frames(dca1000(FRAME), profile)


def test_axes_may_come_in_any_order():
    profile = parse_profile({**PAPER, "axes": ["sample", "rx", "chirp", "tx"]})
    frame = echo(profile, 9, 0) * np.arange(72)[:, None]
    array = np.stack([frame * 0.5, frame * 1.5]).reshape(2, 12, 6, 256).transpose(3, 2, 0, 1)
    assert np.allclose(read_frames(npy(array), profile), frame, atol=0.1)


REFUSED = {
    "is empty": b"",
    r"shape is \(12, 50\)": npy(FRAME[:, :50]),
    "NaN": npy(np.where(np.arange(100) == 3, np.nan, FRAME)),
    "only zeros": npy(FRAME * 0),
    "complex samples": npy(FRAME.real),
    "pickled": npy(np.array([{}], object)),
    "array is cut short": npy(FRAME)[:-10],
    "npz is cut short": npy(FRAME, np.savez)[:-30],
    "limit of 64 MB": npy(FRAME).replace(b"(12, 100), }      ", b"(12, 100000000), }"),
    "limit of 25 MB": bytes(26 * 2**20),
    "no whole number": dca1000(FRAME)[:-400],
    "Frame 1 of the recording is cut": uart(FRAME)[:-900] + uart(FRAME),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_capture_is_refused_with_its_cause(cause):
    with pytest.raises(BadInput, match=cause):
        read_frames(REFUSED[cause], BOARD)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [*CAPTURES, "config"])
def test_damaged_input_is_read_or_refused_and_nothing_else(name):
    rng, clean = np.random.default_rng(0), CAPTURES.get(name, CONFIG)
    for _ in range(200):
        data = np.frombuffer(clean, np.uint8).copy()
        data[rng.integers(-120, 120, 2)] = rng.choice(list(b"0123456789 .-()\n\x00\xff"), 2)
        with contextlib.suppress(BadInput):
            if name == "config":
                assert len(read_profile(data.tobytes()).x) >= 2
            else:
                assert np.isfinite(read_frames(data.tobytes(), BOARD)).all()


def test_real_configs(data):
    two, three = sorted((data / "radar/iwr6843isk_cfg").glob("*.cfg"), reverse=True)
    profile = read_profile(two.read_bytes())
    assert (profile.x.tolist(), profile.samples) == (list(range(8)), 256)
    assert profile.full_range_m == pytest.approx(11.154, abs=0.001)
    profile = read_profile(b"\xef\xbb\xbf" + three.read_bytes().replace(b"\n", b"\r\n"))
    assert profile.x[profile.in_row].tolist() == list(range(8))
    assert profile.x[~profile.in_row].tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_a_config_may_end_its_lines_in_any_way(ending):
    assert read_profile(CONFIG.replace(b"\n", ending)).document == BOARD.document
