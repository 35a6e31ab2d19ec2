import pytest
import torch

from texterase_gui.networks.inpainter import Inpainter
from texterase_gui.training.optimizers import Muon, create_muon_optimizers


@pytest.mark.parametrize("shape", [(24, 40), (40, 24), (16, 4, 3, 3)])
def test_muon_matches_torch_implementation(shape):
    torch.manual_seed(0)
    actual = torch.randn(shape) / 10
    expected = actual.flatten(1).clone()
    muon = Muon([actual], momentum=0.9, weight_decay=0.5)
    muon.param_groups[0]["lr"] = 0.1
    reference = torch.optim.Muon([expected], 0.1, weight_decay=0.5, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        actual.grad = torch.randn(shape)
        expected.grad = actual.grad.flatten(1)
        muon.step()
        reference.step()
    assert torch.allclose(actual.flatten(1), expected, atol=0.005)  # the reference computes in bfloat16


def test_muon_receives_hidden_weights_and_adamw_receives_the_rest():
    network = Inpainter()
    muon_parameters, adamw_parameters = (
        set(optimizer.param_groups[0]["params"]) for optimizer in create_muon_optimizers(network)
    )
    attention = network.unet.bottleneck[1]
    assert {attention.conv.weight, attention.qkv.weight} <= muon_parameters
    assert {network.head.weight, network.noise_layers[0].weight, attention.query_scale} <= adamw_parameters
    assert muon_parameters ^ adamw_parameters == set(network.parameters())
