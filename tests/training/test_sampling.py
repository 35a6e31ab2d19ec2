from copy import replace

import numpy as np
import torch

from texterase_gui.networks.weights import load_weights
from texterase_gui.paths import get_bundled_weights_path
from texterase_gui.training.batch import Batch, iter_batch_fields
from texterase_gui.training.proposal_mining import ProposalSampler


def test_sampler_is_deterministic(sampler):
    assert all((first == second).all() for first, second in zip(sampler[7], sampler[7], strict=True))


def test_stroke_masks_cover_the_text(sampler):
    text_area, covered_area = 0, 0
    for index in range(60):
        sample = sampler[index]
        text_mask = np.abs(sample.pixels.astype(int) - sample.ground_truth).max(2) > 40
        text_area += text_mask.sum()
        covered_area += (text_mask & sample.stroke_mask).sum()
    assert covered_area > 0.97 * text_area > 0


def test_proposal_sampler_is_deterministic_and_agrees_with_bundled_classifier(sampler):
    first, second = (ProposalSampler(replace(sampler.generator, mask_guided=False), seed=0) for _ in range(2))
    assert (first[3].pixels == second[3].pixels).all()
    batch = Batch(*next(iter_batch_fields(first, 0, 48, torch.device("cpu"))))
    classifier = load_weights(get_bundled_weights_path("sifter"))
    with torch.no_grad():
        logits = classifier(batch.pixels, batch.grown_mask).word_logits.mean((2, 3))
    assert ((logits > 0) == batch.word_mask.amax((2, 3))).float().mean() > 0.7
