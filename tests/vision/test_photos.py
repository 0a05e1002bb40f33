import io

import cv2
import numpy as np
import PIL.Image
import pytest

from vision.errors import BadInput
from vision.photos import MAX_PHOTO_BYTES, check_photo, decode_photo, encode_jpeg, read_photo

NOISE = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
RGB = cv2.resize(NOISE, (180, 120), interpolation=cv2.INTER_CUBIC)
PHOTO = PIL.Image.fromarray(RGB)
GREY = np.asarray(PHOTO.convert("L"))


def saved(photo, format, **options):
    photo.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def assert_reads_as(data, rgb):
    assert check_photo(data) == (180, 120)
    image = decode_photo(data)
    assert (image.dtype, image.shape) == (np.uint8, (120, 180, 3))
    assert np.abs(image[..., ::-1].astype(int) - rgb).mean() < 4


@pytest.mark.parametrize(
    ("mode", "format", "options"),
    [
        ("RGB", "JPEG", {"quality": 95}),
        ("RGB", "JPEG", {"quality": 95, "progressive": True}),
        ("CMYK", "JPEG", {"quality": 95}),
        ("RGBA", "PNG", {}),
        ("RGBA", "WEBP", {"quality": 95}),
        ("RGB", "TIFF", {}),
        ("RGB", "BMP", {}),
    ],
)
def test_every_way_of_saving_gives_the_same_picture(mode, format, options):
    assert_reads_as(saved(PHOTO.convert(mode), format, **options), RGB)


def test_grey_and_sixteen_bit_pictures():
    assert_reads_as(saved(PHOTO.convert("L"), "JPEG"), GREY[..., None])
    assert_reads_as(saved(PHOTO.convert("LA"), "PNG"), GREY[..., None])
    for ending in (".png", ".tif"):
        assert_reads_as(cv2.imencode(ending, GREY * np.uint16(257))[1].tobytes(), GREY[..., None])
        assert_reads_as(cv2.imencode(ending, RGB[..., ::-1] * np.uint16(257))[1].tobytes(), RGB)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
def test_a_phones_rotation_is_undone(format, orientation, stored):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    options = {} if format == "TIFF" else {"quality": 95}
    turned = PHOTO.transpose(PIL.Image.Transpose[stored])
    assert_reads_as(saved(turned, format, exif=exif, **options), RGB)


@pytest.mark.parametrize("reader", [check_photo, decode_photo])
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP"])
@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_a_truncated_photo_is_refused(reader, format, share):
    data = saved(PHOTO, format)
    with pytest.raises(BadInput, match="truncated"):
        reader(data[: int(share * len(data))])


@pytest.mark.parametrize("filling", [b"", b"\0" * 50])
def test_a_torn_jpeg_is_refused_although_it_has_its_end(filling):
    noise = np.random.default_rng(0).integers(0, 255, (200, 300, 3), np.uint8)
    data = encode_jpeg(noise)
    with pytest.raises(BadInput, match="truncated"):
        decode_photo(data[: len(data) // 2] + filling + b"\xff\xd9")


def test_a_cameras_stray_bytes_do_no_harm():
    data = encode_jpeg(RGB[..., ::-1], 95)
    assert_reads_as(data[:-2] + b"some padding" + data[-2:], RGB)


def test_a_thumbnails_end_does_not_hide_a_truncation():
    data = saved(PHOTO, "JPEG", comment=saved(PHOTO.resize((18, 12)), "JPEG"))
    with pytest.raises(BadInput, match="truncated"):
        check_photo(data[:-500])
    assert_reads_as(encode_jpeg(RGB[..., ::-1], 95) + b"a phone's trailer", RGB)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [6400, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(saved(PHOTO, "JPEG"))
    at = data.index(b"\xff\xc0") + 5
    data[at : at + 4] = side.to_bytes(2) * 2
    with pytest.raises(BadInput, match="40 megapixels"):
        decode_photo(bytes(data))


def test_files_that_are_no_photos(tmp_path):
    for content, cause in (
        (b"", "empty"),
        (b"hello", "not an image"),
        (bytes(MAX_PHOTO_BYTES + 1), "25 MB"),
    ):
        (tmp_path / "a.jpg").write_bytes(content)
        with pytest.raises(BadInput, match=f"a.jpg: .*{cause}"):
            read_photo(tmp_path / "a.jpg")
    with pytest.raises(BadInput, match="No such file"):
        read_photo(tmp_path / "b.jpg")


def test_a_name_with_spaces_and_accents(tmp_path):
    PHOTO.save(path := tmp_path / "aparcamiento nº 2 é.png")
    assert (read_photo(path)[..., ::-1] == RGB).all()
