"""Values and predicates for the photo that `save_sign_photo` writes."""

from tests.scenes import BACKGROUND_COLOR, compute_max_abs_error, read_rgb_pixels

TEXT_BOX = "85,75,230,42"


def is_erased(path):
    return compute_max_abs_error(read_rgb_pixels(path), BACKGROUND_COLOR) <= 8
