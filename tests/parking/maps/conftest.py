import io

import pytest

from vision.photos import encode_jpeg
from vision.render.layout import plain_layout
from vision.render.lot import render_lot


@pytest.fixture(scope="session")
def scene():
    """A rendered lot of two rows of six."""
    return render_lot(plain_layout(rows=2, per_row=6), px_per_m=20, seed=0)


@pytest.fixture
def upload():
    """Bytes or a picture, as the file of a multipart request."""

    def as_file(content, name="año 1.jpg"):
        file = io.BytesIO(content if isinstance(content, bytes) else encode_jpeg(content))
        file.name = name
        return file

    return as_file


@pytest.fixture
def live(lot):
    """The lot's spaces of the moment, by label."""
    spaces = lot.spaces.filter(retired_at=None).order_by("pk")
    return lambda: {space.label: space for space in spaces.all()}
