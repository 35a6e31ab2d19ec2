"""Peak memory use, measured in a subprocess."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.scenes import make_background, save_samples
from texterase_gui import open_photo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def measure_peak_memory(script):
    """Run `script` in a subprocess, and return its lines of output and its peak resident set size in bytes."""
    script += "\nprint(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    *output_lines, peak_kibibytes = process.stdout.splitlines()
    return output_lines, int(peak_kibibytes) * 1024


def test_open_photo_rejects_oversized_header_before_decoding(tmp_path):
    Image.new("RGB", (8, 8)).save(path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 60_000, 60_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    output_lines, peak_bytes = measure_peak_memory(f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from texterase_gui import TexteraseError, open_photo
try:
    open_photo({str(path)!r})
except TexteraseError as error:
    print(error)
""")
    assert "60000x60000 pixels, and the limit is 250 megapixels" in output_lines[0]
    assert peak_bytes < 300e6


def test_erase_and_export_of_45_megapixel_16_bit_tiff_use_under_1500_megabytes(tmp_path):
    samples = np.tile(make_background(258, 172, noise=9) * np.uint16(257), (32, 32, 1))
    source_path = save_samples(tmp_path / "a.tif", samples, compression="deflate", level=1)
    output_path = tmp_path / "b.tif"
    _, peak_bytes = measure_peak_memory(f"""
from texterase_gui import Mark, erase, export, open_photo
export(erase(open_photo({str(source_path)!r}), [Mark.box(100, 100, 600, 120)]), {str(output_path)!r})
""")
    assert peak_bytes < 1.5e9
    assert open_photo(output_path).samples.shape == (5504, 8256, 3)
