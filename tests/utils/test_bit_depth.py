import numpy as np
import pytest

from texterase_gui.utils.bit_depth import from_8bit_range, to_8bit_range, to_uint8


@pytest.mark.parametrize(("dtype", "level_count"), [(np.uint8, 256), (np.uint16, 65536)])
def test_8bit_range_round_trips_every_sample_value(dtype, level_count):
    samples = np.arange(level_count).astype(dtype).reshape(16, -1, 1)
    values = to_8bit_range(samples)
    assert (values.dtype, values.min(), values.max()) == (np.float32, 0, 255)
    np.testing.assert_array_equal(from_8bit_range(values, samples.dtype), samples, strict=True)


def test_from_8bit_range_rounds_and_saturates():
    values = np.array([[-5, 0.6, 300]], np.float32)
    assert from_8bit_range(values, np.uint8).tolist() == [[0, 1, 255]]
    assert from_8bit_range(values, np.uint16).tolist() == [[0, 154, 65535]]


def test_to_uint8_rounds_16_bit_samples():
    samples = np.array([[0, 128, 129, 65535]], np.uint16)
    assert to_uint8(samples).tolist() == [[0, 0, 1, 255]]
    assert to_uint8(samples.astype(np.float32), np.uint16).tolist() == [[0, 0, 1, 255]]
