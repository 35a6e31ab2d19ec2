"""Properties of the nearest-neighbor patch search."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from texterase_gui.erasing.fill.texture.patch_matching import match_patches
from texterase_gui.utils.image_ops import blur_image


@given(st.integers(0, 40), st.integers(0, 60), st.integers(0, 70))
def test_match_patches_finds_original_position_unless_excluded(row, column, excluded_column_count):
    source = blur_image(np.random.default_rng(0).uniform(-400, 650, (60, 90, 3)).astype(np.float32), 2)
    target, positions = source[row : row + 16, column : column + 16], np.zeros((1, 2), int)
    source_mask = np.ones((60, 90), bool)
    source_mask[:, :excluded_column_count] = False
    (match,) = match_patches(target, np.ones((16, 16), np.float32), positions, source, source_mask, 16)
    assert match[1] >= excluded_column_count
    assert column <= excluded_column_count or np.abs(match - (row, column)).max() <= 0.5


@given(st.integers(0, 50))
def test_match_patches_rounding_is_shift_invariant(seed):
    noise = np.random.default_rng(seed).uniform(0, 255, (2, 48, 48, 3)).astype(np.float32)
    target, source = (blur_image(image, 2) for image in noise)
    positions = np.argwhere(np.ones((5, 5))) * 8
    matches = match_patches(target, np.ones((48, 48), np.float32), positions, source, np.ones((48, 48), bool), 16)
    assert (np.rint(matches + 1) == np.rint(matches) + 1).all()
