"""The alpha channel, from opening through erasing to export."""

import numpy as np
import pytest
from PIL import Image

from tests.scenes import make_background, make_box_mark, make_sign_photo, read_rgb_pixels
from texterase_gui import Photo, erase, export, open_photo
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.constants import FINISHES


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "L"])
def test_export_preserves_channels_and_transparency(tmp_path, mode):
    photo, _, mark = make_sign_photo()
    rgba = np.dstack([photo.pixels, np.full((200, 400), 255, np.uint8)])
    rgba[:40, :, 3] = 0
    image = Image.fromarray(rgba)
    (image.quantize(16) if mode == "P" else image.convert(mode)).save(tmp_path / "a.png")
    result = erase(open_photo(tmp_path / "a.png"), [mark])
    with Image.open(export(result, tmp_path / "b.png")) as exported:
        assert exported.mode == {"P": "RGBA"}.get(mode, mode)
        assert np.asarray(exported.convert("RGBA"))[[10, 100], 200, 3].tolist() == [255 * (mode == "L"), 255]
    assert read_rgb_pixels(export(result, tmp_path / "b.jpg"))[10, 10].min() > 140
    assert result.pixels.shape == (200, 400, 3)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_export_clears_color_of_transparent_pixels(tmp_path, suffix):
    transparent_samples = np.dstack([make_sign_photo()[0].pixels, np.zeros((200, 400), np.uint8)])
    with Image.open(export(erase(Photo(transparent_samples), []), tmp_path / f"a{suffix}")) as exported:
        assert np.ptp(np.asarray(exported), (0, 1)).max() == 0


@pytest.mark.parametrize("finish", FINISHES)
@pytest.mark.parametrize("background_alpha", [0, 255])
def test_erase_removes_text_from_alpha_channel(finish, background_alpha):
    alpha = np.full((200, 400, 3), background_alpha, np.uint8)
    mark = make_box_mark(draw_text(alpha, render_text("555-0142", 30), 90, 80, (255 - background_alpha,) * 3))
    samples = erase(Photo(np.dstack([make_background(), alpha[..., 0]])), [mark], finish=finish).photo.samples
    assert (samples[mark.bounds.slices][..., 3] == (255 if finish == "solid" else background_alpha)).all()
