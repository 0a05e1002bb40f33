"""The commands as a user runs them, with the shipped model on real photos."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

from vision.maps import map_document
from zenith.cli import main, train_angled


@pytest.fixture
def zenith(monkeypatch, capfd, tmp_path, data):
    """Runs in a folder that holds lot.jpg and its labelled map.json."""
    labelled = json.loads((data / "overhead/stalls/labels.json").read_bytes())["images"]
    spaces = next(photo["spaces"] for photo in labelled if photo["file"] == "images/17.jpg")
    shutil.copy(data / "overhead/stalls/images/17.jpg", tmp_path / "lot.jpg")
    (tmp_path / "map.json").write_text(json.dumps({"image_size": [768, 768], "spaces": spaces}))
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["zenith", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        return stop.value.code or 0, [json.loads(line) for line in out.splitlines()], err

    run.spaces = spaces
    return run


def occupied(line):
    return [space["occupied"] for space in line["spaces"]]


def test_analyse_reads_a_real_lot_however_it_was_saved(zenith):
    photo, exif = PIL.Image.open("lot.jpg"), PIL.Image.Exif()
    exif[0x0112] = 6
    photo.transpose(PIL.Image.Transpose.ROTATE_90).save("phone.jpg", exif=exif)
    photo.resize((1536, 1536)).save("large.webp")
    photo.convert("L").save("grey.png")
    code, lines, _ = zenith("analyse lot.jpg phone.jpg large.webp grey.png --map map.json")
    assert code == 0
    assert [line["photo"] for line in lines] == ["lot.jpg", "phone.jpg", "large.webp", "grey.png"]
    for line in lines:
        assert occupied(line) == [space["occupied"] for space in zenith.spaces]
        assert np.median([v["length_m"] for v in line["vehicles"]]) == pytest.approx(4.6, abs=0.4)


def test_recommend_offers_the_free_space_to_a_car_and_nothing_to_a_bus(zenith):
    (free,) = (space["id"] for space in zenith.spaces if not space["occupied"])
    assert (
        zenith("recommend lot.jpg --map map.json --length 4.5 --width 1.8")[1][0]["space"] == free
    )
    code, (answer,), _ = zenith("recommend lot.jpg --map map.json --length 12 --width 2.5")
    assert (code, answer["space"]) == (0, None)
    assert "too short" in answer["reason"]


def test_a_black_frame_is_unknown_and_offers_nothing(zenith):
    cv2.imwrite("black.png", np.zeros((768, 768, 3), np.uint8))
    code, (line,), _ = zenith("analyse black.png --map map.json")
    assert (code, set(occupied(line))) == (0, {None})
    (answer,) = zenith("recommend black.png --map map.json --length 4 --width 1.7")[1]
    assert answer["space"] is None
    assert "dark" in answer["reason"]


def test_a_bad_photo_does_not_cost_the_others_their_lines(zenith):
    cv2.imwrite("wide.png", cv2.imread("lot.jpg")[:400])
    code, lines, error = zenith("analyse wide.png missing.jpg lot.jpg --map map.json")
    assert [line["photo"] for line in lines] == ["wide.png", "lot.jpg"]
    assert set(occupied(lines[0])) == {None}
    assert code == 2
    assert "another shape" in error
    assert "1 more" in error


def test_a_video_and_a_folder_give_a_line_and_an_overlay_for_each_frame(zenith, tmp_path):
    video = cv2.VideoWriter("day.avi", cv2.VideoWriter.fourcc(*"MJPG"), 2, (768, 768))
    for _ in range(4):
        video.write(cv2.imread("lot.jpg"))
    video.release()
    code, lines, _ = zenith("analyse day.avi . --map map.json --overlay drawn")
    assert (code, [line["photo"] for line in lines]) == (
        0,
        ["day.avi#t=0.0", "day.avi#t=1.0", "lot.jpg"],
    )
    assert len(list((tmp_path / "drawn").glob("*.png"))) == 3


def test_a_printed_map_follows_a_turned_photo_and_knows_another_lot(zenith, data, tmp_path):
    photo = cv2.imread("lot.jpg")
    turn = cv2.getRotationMatrix2D((384, 384), 9, 0.9)
    turn[:, 2] += 25, -20
    cv2.imwrite("turned.jpg", cv2.warpAffine(photo, turn, (768, 768), borderValue=(90, 90, 90)))
    other = cv2.imread(str(data / "overhead/empty-lots/images/commons.jpg"))
    cv2.imwrite("other.jpg", cv2.resize(other, (768, 768)))
    cv2.imwrite("black.png", photo * 0)
    (found,) = zenith("map lot.jpg")[1]
    (tmp_path / "own.json").write_text(json.dumps(found))
    code, lines, _ = zenith("analyse lot.jpg turned.jpg other.jpg black.png --map own.json")
    straight, turned, elsewhere, black = lines
    assert (code, occupied(turned)) == (0, occupied(straight))
    assert {True, False} <= set(occupied(turned))
    assert set(occupied(elsewhere)) == {None} and "does not show" in elsewhere["problem"]
    assert "dark" in black["problem"]
    (answer,) = zenith("recommend other.jpg --map own.json --length 4 --width 1.7")[1]
    assert answer["space"] is None and "does not show" in answer["reason"]

    for damaged in (found["likeness"][:999], 7, "é"):
        (tmp_path / "own.json").write_text(json.dumps(found | {"likeness": damaged}))
        code, _, error = zenith("analyse lot.jpg --map own.json")
        assert code == 2 and "likeness" in error


def test_a_printed_map_can_be_analysed(zenith, data, tmp_path):
    shutil.copy(data / "overhead/empty-lots/images/commons.jpg", "empty.jpg")
    code, (found,), _ = zenith("map empty.jpg --method lines --format coco --overlay drawn.png")
    assert code == 0
    assert cv2.imread("drawn.png").shape == cv2.imread("empty.jpg").shape
    (tmp_path / "found.json").write_text(json.dumps(found))
    (line,) = zenith("analyse empty.jpg --map found.json")[1]
    assert len(line["spaces"]) == len(found["annotations"]) > 50


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("analyse map.json --map map.json", "not an image"),
        ("analyse lot.jpg --map lot.jpg", "not JSON or XML"),
        ("analyse lot.jpg --map nowhere.json", "nowhere.json"),
        ("analyse lot.jpg --map map.json --view sideways", "sideways"),
        ("analyse lot.jpg --map map.json --detector psychic", "psychic"),
        ("analyse lot.jpg --map map.json --overlay lot.jpg", "overwrite"),
        ("analyse lot.jpg --map map.json --overlay no/such/folder.png", "Cannot write"),
        ("analyse lot.jpg --map map.json --overlay notes.txt", ".png"),
        ("recommend lot.jpg --map map.json --length -4 --width 1.8", "length"),
        ("recommend lot.jpg --map map.json --length 4 --width 1.8 --need vip", "vip"),
        ("map lot.jpg --block 1,2,3", "pairs of numbers"),
        ("map lot.jpg --block 1,2,3,4", "at least 3"),
        ("map lot.jpg --method guess", "guess"),
    ],
)
def test_bad_input_exits_2_with_one_line(zenith, command, cause):
    code, lines, error = zenith(command)
    assert (code, lines, error.count("\n")) == (2, [], 1)
    assert cause in error


def test_analyse_loads_no_django_scipy_or_rich(zenith, request):
    command = [sys.executable, "-X", "importtime", "-m", "zenith", "analyse", "lot.jpg"]
    environment = {"PYTHONPATH": str(request.config.rootpath)}
    done = subprocess.run(
        [*command, "--map", "map.json"], env=environment, capture_output=True, text=True, check=True
    )
    loaded = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()
    }
    assert "onnxruntime" in loaded
    assert not loaded & {"django", "scipy", "rich", "torch"}


def test_an_angled_view_is_classified_and_a_site_can_fit_its_own(zenith, data, pole_frames, capfd):
    case = pole_frames[5]
    cv2.imwrite("pole.png", case.image)
    Path("pole.json").write_text(json.dumps(map_document(case.space_map)))
    train_angled.site(data / "angled/pklot", "svm", Path("own.json"), "UFPR04")
    assert "each fold" in capfd.readouterr().out
    angled = "pole.png --map pole.json --view angled"
    for classifier, least in (("default", 0.85), ("malexnet", 0.7), ("own.json", 0.85)):
        code, [line], _ = zenith(f"analyse {angled} --classifier {classifier} --overlay out.png")
        assert code == 0
        assert np.mean(np.equal(occupied(line), list(case.occupied.values()))) > least
    _, [answer], _ = zenith(f"recommend {angled} --length 4.4 --width 1.8")
    assert answer["space"] in case.occupied


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--view angled --classifier knn", "zenith train site"),
        ("--view angled --classifier best", "no classifier"),
        ("--view angled --classifier map.json", "kind"),
        ("--view angled --classifier lost.json", "lost.json"),
        ("--classifier malexnet", "--view angled"),
    ],
)
def test_a_wrong_classifier_is_named(zenith, options, cause):
    code, lines, error = zenith(f"analyse lot.jpg --map map.json {options}")
    assert (code, lines) == (2, []) and cause in error


def test_ground_points_go_into_the_map(zenith):
    corners = " ".join(f"--ground {x},{y},{x / 20},{y / 20}" for x in (0, 700) for y in (0, 700))
    _, [found], _ = zenith(f"map lot.jpg {corners}")
    assert found["spaces"] and len(found["calibration"]["ground_points"]) == 4
    assert "four numbers" in zenith("map lot.jpg --ground 1,2,3")[2]
