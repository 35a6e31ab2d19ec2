from copy import replace
from types import SimpleNamespace

import numpy as np
import pytest

from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.matte.samples import SAMPLE_SIZE, MatteSampleGenerator
from texterase_gui.utils.image_ops import compute_max_abs_diff, dilate_image


@pytest.fixture(scope="module")
def generator(sampler):
    return MatteSampleGenerator(replace(sampler.generator, sample_size=SAMPLE_SIZE))


def test_opacity_covers_difference_from_ground_truth(generator):
    changed_area, covered_area = 0, 0
    for seed in range(40):
        sample = generator.generate_sample(RandomGenerator(seed))
        changed_mask = compute_max_abs_diff(sample.pixels, sample.ground_truth) > 40
        changed_mask &= sample.valid_mask > 0
        changed_area += changed_mask.sum()
        covered_area += (changed_mask & (dilate_image(sample.opacity, 1) > 0)).sum()
    assert covered_area > 0.97 * changed_area > 0


def test_unmarked_text_is_in_ground_truth_and_not_in_labels(generator, monkeypatch):
    text_mask, drawn_mask = np.zeros((2, SAMPLE_SIZE, SAMPLE_SIZE), np.float32)
    marked, unmarked = np.s_[20:40, 20:60], np.s_[110:130, 90:130]
    text_mask[marked] = text_mask[unmarked] = drawn_mask[marked] = 1
    layout = SimpleNamespace(
        text_masks=(text_mask, 0 * text_mask), drawn_mask=drawn_mask > 0, selection_mask=drawn_mask
    )
    monkeypatch.setattr("texterase_gui.training.matte.samples.generate_layout", lambda *_: layout)
    monkeypatch.setattr("texterase_gui.training.matte.samples.simulate_camera", lambda _, images: np.uint8(images))
    background = np.full((SAMPLE_SIZE, SAMPLE_SIZE, 3), 128, np.float32)
    monkeypatch.setattr(MatteSampleGenerator, "_generate_background", lambda *_: background)
    for seed in range(5):
        sample = generator._generate_synthetic_sample(RandomGenerator(seed), "plain", 20)
        ink_contrast = np.abs(sample.ground_truth - background).max(2)
        assert ink_contrast[marked].mean() < 2 < 15 < ink_contrast[unmarked].mean()
        assert (sample.pixels[unmarked] == sample.ground_truth[unmarked]).all()
        assert sample.opacity[unmarked].max() == 0 < sample.opacity[marked].mean()
