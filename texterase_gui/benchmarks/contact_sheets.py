"""Contact sheets, for inspecting a benchmark's results."""

import numpy as np
from PIL import Image, ImageOps

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.utils.image_ops import Array

_CELL_WIDTH, _CELL_HEIGHT = 400, 300
_COLUMN_COUNT, _ROW_COUNT = 2, 6  # in pairs of cells
_BACKGROUND_COLOR = (27, 27, 27)


class ContactSheetWriter:
    """Writes before-and-after pairs, 12 per JPEG, to `config.output_directory`. If that is None, it writes nothing."""

    def __init__(self, config: BenchmarkConfig, benchmark_name: str) -> None:
        self._output_directory = config.output_directory
        self._file_prefix = "-".join([benchmark_name, *(directory.name for directory in config.directories)])
        self._pair_count = 0

    def add_pair(self, before: Array, after: Array) -> None:
        """Add two images to the current sheet and save it. An image is scaled only if it is larger than its cell."""
        if self._output_directory is None:
            return
        sheet_index, pair_index = divmod(self._pair_count, _COLUMN_COUNT * _ROW_COUNT)
        if pair_index == 0:
            sheet_size = 2 * _CELL_WIDTH * _COLUMN_COUNT, _CELL_HEIGHT * _ROW_COUNT
            self._sheet = Image.new("RGB", sheet_size, _BACKGROUND_COLOR)
        row, column = divmod(pair_index, _COLUMN_COUNT)
        for offset, pixels in enumerate((before, after)):
            image = Image.fromarray(np.ascontiguousarray(pixels))
            if image.width > _CELL_WIDTH or image.height > _CELL_HEIGHT:
                image = ImageOps.contain(image, (_CELL_WIDTH, _CELL_HEIGHT))
            self._sheet.paste(image, ((2 * column + offset) * _CELL_WIDTH, row * _CELL_HEIGHT))
        self._pair_count += 1
        self._output_directory.mkdir(parents=True, exist_ok=True)
        path = self._output_directory / f"{self._file_prefix}-{sheet_index + 1:02}.jpg"
        self._sheet.save(path, quality=95, subsampling=0)
