"""Building ICC profiles for files that specify their color space by other means: gAMA, cHRM or CICP.

Unlike a conversion, an equivalent profile leaves the samples unchanged.
"""

import struct

import numpy as np

from texterase_gui.utils.image_ops import Array

type Chromaticities = tuple[float, ...]  # the CIE x and y of white, red, green and blue

SRGB = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
DISPLAY_P3 = (0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
ADOBE_RGB = (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
ADOBE_RGB_GAMMA = 563 / 256
_REC2020 = (0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046)
# The keys are the code points of ITU-T H.273.
_CICP_PRIMARIES = {9: _REC2020, 11: (0.314, 0.351, *DISPLAY_P3[2:]), 12: DISPLAY_P3}
_CICP_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0}
_D50_WHITE = np.array([0.9642, 1, 0.8249])
_BRADFORD_MATRIX = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def make_cicp_profile(primaries: int, transfer: int, is_gray: bool) -> bytes | None:
    """Return the profile for two CICP code points, or None for sRGB.

    An HDR `transfer` gets the sRGB curve, which is what `apply_tone_mapping` outputs.
    """
    if primaries not in _CICP_PRIMARIES and transfer not in _CICP_GAMMAS:
        return None
    return make_profile(_CICP_PRIMARIES.get(primaries, SRGB), _CICP_GAMMAS.get(transfer), is_gray)


def make_profile(chromaticities: Chromaticities, gamma: float | None, is_gray: bool = False) -> bytes:
    """Return an ICC version 2 matrix profile with a power curve or, if `gamma` is None, the sRGB curve."""
    description = b"As described by the source file\0"
    tags = {
        b"desc": b"desc" + struct.pack(">II", 0, len(description)) + description + bytes(80),
        b"cprt": b"text\0\0\0\0No copyright\0\0\0\0",
        b"wtpt": _encode_xyz_tag(_D50_WHITE),
    }
    curve_tag = _encode_curve_tag(gamma)
    if is_gray:
        tags[b"kTRC"] = curve_tag
    else:
        for channel, column in zip((b"r", b"g", b"b"), _compute_rgb_to_xyz_matrix(chromaticities).T, strict=True):
            tags |= {channel + b"XYZ": _encode_xyz_tag(column), channel + b"TRC": curve_tag}
    return _serialize_profile(tags, b"GRAY" if is_gray else b"RGB ")


def _serialize_profile(tags: dict[bytes, bytes], color_space: bytes) -> bytes:
    tag_table, tag_data, data_offset = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for signature, data in tags.items():
        tag_table += signature + struct.pack(">II", data_offset + len(tag_data), len(data))
        tag_data += data
    header = struct.pack(
        ">I4xI4s4s4s6H4s28x12s48x",
        *(data_offset + len(tag_data), 0x02100000, b"mntr", color_space, b"XYZ "),
        *(2000, 1, 1, 0, 0, 0, b"acsp", _encode_xyz_tag(_D50_WHITE)[8:]),
    )
    return header + tag_table + tag_data


def _compute_rgb_to_xyz_matrix(chromaticities: Chromaticities) -> Array:
    """Return the matrix from linear RGB to XYZ, adapted to the D50 white that ICC requires."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    xyz = np.stack([x, y, 1 - x - y])
    white, primaries = xyz[:, 0] / y[0], xyz[:, 1:]
    cone_gains = _BRADFORD_MATRIX @ _D50_WHITE / (_BRADFORD_MATRIX @ white)
    adaptation = np.linalg.inv(_BRADFORD_MATRIX) @ np.diag(cone_gains) @ _BRADFORD_MATRIX
    return adaptation @ (primaries * np.linalg.solve(primaries, white))


def _encode_curve_tag(gamma: float | None) -> bytes:
    signal = np.linspace(0, 1, 1024)
    linear = signal**gamma if gamma else np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return b"curv" + struct.pack(">II", 0, len(signal)) + np.rint(linear * 65535).astype(">u2").tobytes()


def _encode_xyz_tag(values: Array) -> bytes:
    return b"XYZ \0\0\0\0" + bytes(np.rint(values * 65536).astype(">i4").tobytes())
