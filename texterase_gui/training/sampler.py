"""Unbounded datasets, in which the seed and the index determine the sample."""

from dataclasses import dataclass
from typing import Protocol

from texterase_gui.training.data.real_crops import crop_real_sample
from texterase_gui.training.data.rng import RandomGenerator
from texterase_gui.training.data.sample import Sample
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.utils.image_ops import Array


class _SampleFactory(Protocol):
    def generate_sample(self, rng: RandomGenerator) -> tuple[Array, ...]: ...


@dataclass(frozen=True)
class SeededSampler:
    """The samples of `generator`, unchanged."""

    generator: _SampleFactory
    seed: int

    def __getitem__(self, index: int) -> tuple[Array, ...]:
        return self.generator.generate_sample(RandomGenerator(f"{self.seed} {index}"))


@dataclass(frozen=True)
class Sampler:
    """The engines' samples: synthetic text, mixed with crops of real text."""

    generator: SampleGenerator
    seed: int

    def __getitem__(self, index: int) -> Sample:
        rng, generator = RandomGenerator(f"{self.seed} {index}"), self.generator
        if generator.labeled_photos and rng.draw_bernoulli(0.2 if generator.mask_guided else 0.45):
            photo = rng.choice(generator.labeled_photos)
            return crop_real_sample(rng, photo, generator.sample_size, generator.mask_guided)
        return generator.generate_sample(rng)
