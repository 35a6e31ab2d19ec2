from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from texterase_gui.marks.mask_image import binarize_mask_image
from texterase_gui.utils.image_ops import find_connected_components


def make_mask(first_value, second_value, background=0, dtype=np.uint8):
    """Return an image with two regions that are 3 px apart."""
    values = np.full((120, 160), background, dtype)
    values[21:50, 13:140], values[53:90, 13:140] = first_value, second_value
    return values


def compress_as_jpeg(values, quality):
    Image.fromarray(values).save(buffer := BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(buffer))


EXPECTED_MASK = make_mask(1, 1) > 0
NOISE = np.random.default_rng(0).integers(0, 4, EXPECTED_MASK.shape, np.uint8)


@pytest.mark.parametrize(
    "values",
    [
        make_mask(1, 2),
        make_mask(1, 255),
        make_mask(60, 255),
        make_mask(2, 3, background=1),
        make_mask(90, 255, background=30),
        make_mask(1, 65535, dtype=np.uint16),
        make_mask(40, 250) + NOISE,
    ],
)
def test_binarize_keeps_every_region_lighter_than_background(values):
    assert (binarize_mask_image(values, None, is_lossless=True) == EXPECTED_MASK).all()


@pytest.mark.parametrize("color", [0, 255])
@pytest.mark.parametrize("alpha", [make_mask(1, 255), make_mask(40, 100), make_mask(60, 255, background=1)])
def test_binarize_keeps_paint_of_every_opacity(color, alpha):
    assert (binarize_mask_image(np.full_like(alpha, color), alpha, is_lossless=True) == EXPECTED_MASK).all()


@pytest.mark.parametrize("opacity", [60, 200, 255])
@pytest.mark.parametrize("corner_size", [0, 10])
def test_binarize_uses_intensity_of_mask_with_uniform_opacity(opacity, corner_size):
    alpha = np.full(EXPECTED_MASK.shape, opacity, np.uint8)
    alpha[:corner_size, :corner_size] = 0
    assert (binarize_mask_image(make_mask(1, 60), alpha, is_lossless=True) == EXPECTED_MASK).all()


@pytest.mark.parametrize("quality", [60, 75, 95])
def test_binarize_keeps_dim_region_of_jpeg_and_ignores_ringing(quality):
    mask = binarize_mask_image(compress_as_jpeg(make_mask(60, 255), quality), None, is_lossless=False)
    assert mask[EXPECTED_MASK].all()
    assert (mask & ~EXPECTED_MASK).sum() < 0.05 * EXPECTED_MASK.sum()
    assert len(list(find_connected_components(mask))) <= 2


@pytest.mark.parametrize(("value", "expected"), [(0, False), (1, False), (20, False), (255, True)])
def test_binarize_selects_uniform_mask_only_if_light(value, expected):
    values = np.full((20, 20), value, np.uint8)
    assert (binarize_mask_image(values, None, is_lossless=True) == expected).all()


@pytest.mark.parametrize("opacity", [0, 1])
def test_binarize_selects_nothing_on_empty_white_layer(opacity):
    white = np.full((20, 20), 255, np.uint8)
    assert not binarize_mask_image(white, np.full_like(white, opacity), is_lossless=True).any()


@pytest.mark.parametrize(
    ("values", "is_lossless", "expected_cause"),
    [
        (NOISE, True, "noise"),
        (compress_as_jpeg(make_mask(1, 2), 90), False, "noise"),
        (make_mask(200, 200, background=255), True, "no dark background"),
    ],
)
def test_binarize_rejects_ambiguous_mask(values, is_lossless, expected_cause):
    with pytest.raises(ValueError, match=expected_cause):
        binarize_mask_image(values, None, is_lossless)
