import numpy as np
import pytest

from texterase_gui.inference.mtrnet_engine import MtrnetEngine
from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.utils.image_ops import compute_max_abs_diff

_MIN_TEXT_CONTRAST = 40  # 8-bit levels
_MAX_REMAINING_FRACTION = 0.02  # of the text's contrast; the bundled weights leave under 0.003


class PredictionRecorder:
    """Measures the unfiltered output of the engines, on photos with a flat background.

    There, the median filter and the blind fill of the private finish remove the text even if the network does nothing,
    so the final pixels alone do not test the network.
    """

    def __init__(self):
        self._input_contrast = 0.0
        self._output_contrast = 0.0

    def wrap_remove_text(self, remove_text):
        def record_remove_text(engine, pixels, guide_mask, progress, blind=False):
            prediction = remove_text(engine, pixels, guide_mask, progress, blind)
            if not blind:
                background = np.full_like(pixels, np.median(pixels, axis=(0, 1)))
                input_contrast = compute_max_abs_diff(pixels, background)
                text_mask = (guide_mask > 0) & (input_contrast > _MIN_TEXT_CONTRAST)
                self._input_contrast += input_contrast[text_mask].sum()
                self._output_contrast += compute_max_abs_diff(prediction.pixels, background)[text_mask].sum()
            return prediction

        return record_remove_text

    def assert_network_removed_text(self):
        assert self._input_contrast > 0
        assert self._output_contrast / self._input_contrast < _MAX_REMAINING_FRACTION


@pytest.fixture
def prediction_recorder(monkeypatch):
    recorder = PredictionRecorder()
    for engine_class in MtrnetEngine, WindowEngine:
        monkeypatch.setattr(engine_class, "remove_text", recorder.wrap_remove_text(engine_class.remove_text))
    return recorder
