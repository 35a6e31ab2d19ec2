import torch
from torch import nn

from texterase_gui.networks.mtrnet import Discriminator, PaperGenerator
from texterase_gui.networks.window import WindowEraser


def find_layers(network, layer_type):
    return [layer for layer in network.modules() if type(layer) is layer_type]


def test_paper_generator_matches_published_architecture():
    network = PaperGenerator().eval()
    encoder_widths = [layer.out_channels for layer in find_layers(network.down, nn.Conv2d)]
    assert encoder_widths == [64, 128, 256, 512, 512, 512, 512, 512]
    convolutions = find_layers(network, nn.Conv2d) + find_layers(network, nn.ConvTranspose2d)
    assert {layer.kernel_size for layer in convolutions} == {(4, 4)}
    with torch.no_grad():
        pixels = network(torch.randn(1, 3, 256, 256) * 1e6, torch.ones(1, 1, 256, 256), torch.zeros(1)).pixels
    assert pixels.shape == (1, 3, 256, 256)
    assert pixels.abs().max() <= 1


def test_discriminator_outputs_one_logit_per_pixel():
    pixels = torch.zeros(2, 3, 32, 48)
    assert Discriminator()(pixels, pixels[:, :1], pixels).shape == (2, 1, 32, 48)


def test_window_network_has_four_convolutions_and_four_deconvolutions():
    network = WindowEraser()
    for layer_type in nn.Conv2d, nn.ConvTranspose2d:
        geometries = [(layer.kernel_size, layer.stride, layer.padding) for layer in find_layers(network, layer_type)]
        assert geometries == [((4, 4), (2, 2), (1, 1))] * 4
