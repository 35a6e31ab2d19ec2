"""Batches of samples, as tensors on the training device."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple, Protocol, cast

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from texterase_gui.utils.image_ops import Array


class SampleSource(Protocol):
    """An unbounded dataset, in which the seed and `index` determine the sample."""

    def __getitem__(self, index: int) -> tuple[Array, ...]: ...


class Batch(NamedTuple):
    """The fields of `Sample` as NCHW float tensors. Images are in [-1, 1], and masks are 0 or 1."""

    pixels: Tensor
    ground_truth: Tensor
    grown_mask: Tensor
    drawn_mask: Tensor
    stroke_mask: Tensor
    word_mask: Tensor
    valid_mask: Tensor
    word_valid_mask: Tensor

    @property
    def guide_mask(self) -> Tensor:
        """1 under the drawn mark, 0.5 in its growth margin and 0 elsewhere."""
        return (self.grown_mask + self.drawn_mask) / 2

    @property
    def target(self) -> Tensor:
        """`ground_truth` inside `grown_mask`, and `pixels` outside it."""
        return torch.lerp(self.pixels, self.ground_truth, self.grown_mask)


def iter_batch_fields(
    source: SampleSource, start_index: int, batch_size: int, device: torch.device, worker_count: int = 0
) -> Iterator[list[Tensor]]:
    """Yield the fields of each batch of consecutive samples from `start_index`, without end.

    The fields are NCHW float tensors. RGB images are scaled to [-1, 1], and planes keep their values.
    """
    dataset = cast(Dataset[tuple[Array, ...]], source)
    loader = DataLoader(dataset, batch_size, sampler=itertools.count(start_index), num_workers=worker_count)
    return ([_convert_field(field.to(device)) for field in fields] for fields in loader)


def _convert_field(field: Tensor) -> Tensor:
    return field.permute(0, 3, 1, 2).contiguous() / 127.5 - 1 if field.ndim == 4 else field[:, None].float()
