"""Device selection, mixed precision and inference optimizations."""

from contextlib import AbstractContextManager
from copy import deepcopy
from functools import cache

import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


def get_best_device() -> torch.device:
    """Return the CUDA or MPS device if one is available, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def use_mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """Autocast to bfloat16 if `device` supports it natively. Emulated bfloat16 is slower than float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_native_bfloat16(device))


def prepare_for_inference[T: nn.Module](network: T, device: torch.device) -> T:
    """Return a copy on `device` with batch norm fused into the convolutions. Run it under `use_mixed_precision`."""
    network = deepcopy(network).eval()
    for block in list(network.modules()):
        if isinstance(block, nn.Sequential) and isinstance(batch_norm := block[1], nn.BatchNorm2d):
            convolution = block[0]
            assert isinstance(convolution, nn.Conv2d | nn.ConvTranspose2d)
            block[0] = fuse_conv_bn_eval(convolution, batch_norm, isinstance(convolution, nn.ConvTranspose2d))
            block[1] = nn.Identity()
    dtype = torch.bfloat16 if _has_native_bfloat16(device) else torch.float32
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network


@cache
def _has_native_bfloat16(device: torch.device) -> bool:
    if device.type == "cpu":
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
