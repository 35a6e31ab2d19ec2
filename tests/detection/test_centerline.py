import numpy as np

from texterase_gui.detection.ocr.line_geometry import fit_horizontal_centerline


def test_centerline_of_three_columns_is_fitted_without_warning():
    centerline, thickness = fit_horizontal_centerline(np.argwhere(np.ones((3, 12))).astype(float))
    assert np.allclose(centerline[:, 1], 5.5)
    assert 10 < thickness < 14
