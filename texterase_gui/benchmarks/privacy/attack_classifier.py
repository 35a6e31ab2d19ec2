"""The attack classifier: a network trained to identify erased digits from the whole row and its surroundings."""

from typing import override

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from texterase_gui.networks.device import use_mixed_precision
from texterase_gui.networks.layers import build_conv_block
from texterase_gui.utils.image_ops import Array, blur_image, resize_image

CELL_WIDTH = 16  # input pixels per digit
CELL_HEIGHT = 48
_TRAINING_FRACTION = 0.7


def extract_features(row_pixels: Array, cell_count: int) -> Array:
    """Return 6 channels that amplify faint traces: normalized RGB, two high-pass filters, and local roughness."""
    pixels, width = row_pixels.astype(np.float32), cell_count * CELL_WIDTH
    centered = resize_image(pixels, width, CELL_HEIGHT)
    roughness = np.log1p(4 * resize_image(np.abs(cv2.Laplacian(pixels.mean(2), -1)), width, CELL_HEIGHT))
    centered -= centered.mean((0, 1))
    gray = centered.mean(2)
    high_pass = [np.tanh((gray - blur_image(gray, sigma)) / 2) for sigma in (2, 8)]
    return np.dstack([centered / (centered.std() + 0.3), *high_pass, roughness - roughness.mean()]).astype(np.float16)


class AttackClassifier(nn.Module):
    """Classifies each digit cell of a row. `width` is the channel count of the first layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.backbone = nn.Sequential(
            build_conv_block(6, width, kernel_size=4, stride=2),
            build_conv_block(width, 2 * width, kernel_size=4, stride=2),
            build_conv_block(2 * width, 2 * width),
        )
        self.cell_embedding = nn.Conv2d(
            2 * width, 8 * width, (CELL_HEIGHT // 4, CELL_WIDTH // 2), (1, CELL_WIDTH // 4), (0, CELL_WIDTH // 8)
        )
        self.head = nn.Sequential(nn.BatchNorm1d(16 * width), nn.ReLU(), nn.Dropout(0.3), nn.Conv1d(16 * width, 10, 3))

    @override
    def forward(self, features: Tensor) -> Tensor:
        """Return 10 logits for every cell except the first and last, which are margins."""
        cells = self.cell_embedding(self.backbone(features))[:, :, 0].float()
        logits: Tensor = self.head(torch.cat([cells, cells.mean(2, keepdim=True).expand_as(cells)], 1))
        return logits


def compute_attack_accuracy(features: Array, digits: Array, width: int = 16, epoch_count: int = 8) -> float:
    """Train on the first 70% of the rows in `features`, and return the accuracy on the `digits` of the rest."""
    torch.manual_seed(0)
    inputs, labels = torch.from_numpy(features).permute(0, 3, 1, 2), torch.from_numpy(digits)
    training_count, classifier = round(len(features) * _TRAINING_FRACTION), AttackClassifier(width)
    batches = [indices for _ in range(epoch_count) for indices in torch.randperm(training_count).split(16)]
    optimizer = torch.optim.AdamW(classifier.parameters(), weight_decay=0.1)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=len(batches))
    for indices in batches:
        optimizer.zero_grad()
        with use_mixed_precision(torch.device("cpu")):
            loss = F.cross_entropy(classifier(inputs[indices].float()), labels[indices])
        torch.autograd.backward(loss)
        optimizer.step()
        scheduler.step()
    classifier.eval()
    with torch.no_grad():
        predictions = torch.cat([classifier(batch.float()).argmax(1) for batch in inputs[training_count:].split(64)])
    return float((predictions == labels[training_count:]).float().mean())
