"""The state of a training run: its optimization step and its checkpoint."""

from io import BytesIO
from pathlib import Path
from pickle import UnpicklingError
from typing import cast

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from texterase_gui.errors import TexteraseError
from texterase_gui.networks.weights import Network
from texterase_gui.training.objective import ObjectiveOptions, move_to_device
from texterase_gui.training.presets import Preset
from texterase_gui.utils.atomic_write import write_file_atomically

_AVERAGING_INTERVAL_STEPS = 4


class Trainer:
    """Holds a network, its moving average, its optimizers and its objective."""

    def __init__(
        self, preset: Preset, device: torch.device, network: Network, backbone_weights: Path | None = None
    ) -> None:
        self.preset, self.device = preset, device
        self.step_count, self.elapsed_seconds = 0, 0.0
        self.network = move_to_device(network.train(), device)
        self.objective = preset.create_objective(ObjectiveOptions(device, preset.adversarial_weight, backbone_weights))
        self._moving_average = AveragedModel(self.network, avg_fn=_compute_moving_average, use_buffers=True).eval()
        self._optimizers = preset.create_optimizers(self.network)
        # Checkpoints store the state of these components in this order.
        self._components = (self.network, self._moving_average, *self._optimizers, *self.objective.components)

    @property
    def averaged_network(self) -> Network:
        """The moving average of recent steps, which outperforms the last step while the learning rate is high."""
        return cast(Network, self._moving_average.module)

    def run_step(self, batch: object, learning_rate: float, progress: float) -> float:
        """Run one optimization step on a batch from `objective.create_batch`, and return its loss."""
        loss = self.objective.compute_loss(self.network, batch, self.step_count, progress)
        self.network.zero_grad()
        torch.autograd.backward(loss, inputs=list(self.network.parameters()))  # omits the discriminator's gradients
        nn.utils.clip_grad_norm_(self.network.parameters(), self.preset.max_gradient_norm)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = learning_rate
            optimizer.step()
        if self.step_count % _AVERAGING_INTERVAL_STEPS == 0:
            self._moving_average.update_parameters(self.network)
        self.step_count += 1
        return float(loss.detach())

    def save_checkpoint(self, path: Path, settings: dict[str, object]) -> None:
        """Write the training state to `path`, with the `settings` that a resumed run must match."""
        checkpoint = {
            "settings": settings,
            "steps": self.step_count,
            "seconds": self.elapsed_seconds,
            "parts": [component.state_dict() for component in self._components],
        }
        buffer = BytesIO()
        torch.save(checkpoint, buffer)
        write_file_atomically(path, buffer.getbuffer())

    def load_checkpoint(self, path: Path, settings: dict[str, object]) -> None:
        """Restore the training state from `path`. Raise `TexteraseError` if it is corrupt or has other `settings`."""
        advice = "Use another output directory."
        try:
            checkpoint = torch.load(path, self.device, weights_only=True)
        except (RuntimeError, EOFError, UnpicklingError) as error:
            raise TexteraseError(f"{path}: the checkpoint is corrupt. {advice}") from error
        if checkpoint["settings"] != settings:
            raise TexteraseError(f"{path}: this run was started with {checkpoint['settings']}. {advice}")
        self.step_count, self.elapsed_seconds = checkpoint["steps"], checkpoint["seconds"]
        for component, state in zip(self._components, checkpoint["parts"], strict=True):
            component.load_state_dict(state)


def _compute_moving_average(average: Tensor, current: Tensor, update_count: Tensor | int) -> Tensor:
    """Return the next exponential moving average. The weight of `current` decays to 0.02 as `update_count` grows."""
    if not average.is_floating_point():
        return current
    return average.lerp(current, max(0.02, 8 / (int(update_count) + 8)))
