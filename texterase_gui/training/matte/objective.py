"""The training objective of the matting network."""

from typing import NamedTuple, override

from torch import Tensor, nn

from texterase_gui.networks.device import use_mixed_precision
from texterase_gui.networks.layers import NetworkOutput
from texterase_gui.training.matte.losses import compute_matte_losses
from texterase_gui.training.objective import Objective, render_output_rows


class MatteBatch(NamedTuple):
    """The fields of `MatteSample` as NCHW float tensors. Images are in [-1, 1], and planes in [0, 1]."""

    pixels: Tensor
    ground_truth: Tensor
    repair: Tensor
    mark_mask: Tensor
    repair_strokes: Tensor
    opacity: Tensor
    stroke_mask: Tensor
    valid_mask: Tensor


class MatteObjective(Objective[MatteBatch]):
    """The sum of the restoration, opacity and stroke losses."""

    @override
    def create_batch(self, fields: list[Tensor]) -> MatteBatch:
        pixels, ground_truth, repair, *planes = fields
        return MatteBatch(pixels, ground_truth, repair, *(plane / 255 for plane in planes))

    @override
    def compute_loss(self, network: nn.Module, batch: MatteBatch, step: int, progress: float) -> Tensor:
        output = self._run_network(network, batch)
        return compute_matte_losses(
            output, batch.ground_truth, batch.mark_mask, batch.opacity, batch.stroke_mask, batch.valid_mask
        ).sum()

    @override
    def render_preview_rows(self, network: nn.Module, batch: MatteBatch) -> list[Tensor]:
        return render_output_rows(batch.pixels, batch.mark_mask, batch.ground_truth, self._run_network(network, batch))

    def _run_network(self, network: nn.Module, batch: MatteBatch) -> NetworkOutput:
        with use_mixed_precision(self.options.device):
            return network(batch.pixels, batch.mark_mask, batch.repair, batch.repair_strokes)
