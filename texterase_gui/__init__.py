"""Erase text from photos. Importing this package loads no Qt, torch or OCR."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from texterase_gui.errors import Cancelled, TexteraseError

if TYPE_CHECKING:
    from texterase_gui.api import erase
    from texterase_gui.detection.api import find
    from texterase_gui.erasing.api import Result
    from texterase_gui.exporting.writer import export
    from texterase_gui.marks.labelme import load_marks, save_marks
    from texterase_gui.marks.mark import Mark, Marks, Shape
    from texterase_gui.photo.photo import Photo
    from texterase_gui.photo.reading import open_photo

# Otherwise onnxruntime stores a device id and uploads telemetry. It reads the variable once, when it is imported, and
# every entry point imports this module first. Any existing value is overwritten.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Cancelled",
    "Mark",
    "Marks",
    "Photo",
    "Result",
    "Shape",
    "TexteraseError",
    "erase",
    "export",
    "find",
    "load_marks",
    "open_photo",
    "save_marks",
]

# Imported lazily, so that `texterase --help` does not load numpy and OpenCV.
_EXPORTS_BY_MODULE = {
    "api": ("erase",),
    "erasing.api": ("Result",),
    "detection.api": ("find",),
    "marks.labelme": ("load_marks", "save_marks"),
    "marks.mark": ("Mark", "Marks", "Shape"),
    "photo.photo": ("Photo",),
    "photo.reading": ("open_photo",),
    "exporting.writer": ("export",),
}


def __getattr__(name: str) -> object:
    for module_name, exported_names in _EXPORTS_BY_MODULE.items():
        if name in exported_names:
            return getattr(import_module(f"{__name__}.{module_name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
