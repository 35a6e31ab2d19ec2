"""A perceptual distance between images, in the features of a ResNet-18. Unlike PSNR, it penalizes blur."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from texterase_gui.networks.word_classifier import WordClassifier
from texterase_gui.utils.image_ops import Array

_IMAGENET_MEAN, _IMAGENET_DEVIATION = 0.45, 0.226  # averaged over the channels


class FeatureDistance:
    """Compares images with the ImageNet ResNet-18 in the safetensors file at `resnet_path`."""

    def __init__(self, resnet_path: Path) -> None:
        self._resnet = WordClassifier().eval()
        self._resnet.load_backbone(resnet_path)

    @torch.inference_mode()
    def compute_distances(self, images: list[Array], reference: Array, mask: Array) -> list[float]:
        """Return each image's squared distance from `reference` in unit feature vectors, averaged under `mask`."""
        pixels = torch.from_numpy(np.stack([reference, *images])).permute(0, 3, 1, 2) / 255
        stage_distances = []
        for features in self._resnet.extract_features((pixels - _IMAGENET_MEAN) / _IMAGENET_DEVIATION):
            weight = F.adaptive_avg_pool2d(torch.from_numpy(mask[None]).float(), (features.size(2), features.size(3)))
            unit_features = F.normalize(features, dim=1)
            distance_maps = (unit_features[1:] - unit_features[:1]).square().sum(1)
            stage_distances.append((distance_maps * weight).sum((1, 2)) / weight.sum())
        return torch.stack(stage_distances).mean(0).tolist()
