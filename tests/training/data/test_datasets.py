import numpy as np
from PIL import Image

from tests.scenes import compute_max_abs_error, make_sign_photo
from texterase_gui import Marks, save_marks
from texterase_gui.training.data.datasets import load_labeled_photos


def test_missing_stroke_labels_are_estimated(tmp_path):
    photo, ground_truth, mark = make_sign_photo()
    (tmp_path / "images").mkdir()
    Image.fromarray(photo.pixels).save(tmp_path / "images/a.png")
    save_marks(Marks((mark,)), tmp_path / "marks/a.json")
    (labeled_photo,) = load_labeled_photos(tmp_path, mask_guided=True)
    text_mask = np.abs(photo.pixels.astype(int) - ground_truth).max(2) > 90
    assert not labeled_photo.has_stroke_labels
    assert labeled_photo.stroke_mask[text_mask].all()
    assert np.count_nonzero(labeled_photo.stroke_mask) < 1.3 * text_mask.sum()
    assert compute_max_abs_error(labeled_photo.ground_truth, ground_truth) <= 2
