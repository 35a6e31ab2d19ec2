"""Paths of the data files that are installed with the package."""

from importlib.resources import files
from pathlib import Path


def get_resource_path(name: str) -> Path:
    return Path(str(files("texterase_gui.resources"))) / name


def get_sample_path() -> Path:
    return get_resource_path("sample.jpg")


def is_sample_path(path: Path) -> bool:
    return path.resolve() == get_sample_path().resolve()


def get_bundled_weights_path(name: str) -> Path:
    return Path(str(files("texterase_gui.weights"))) / f"{name}.safetensors"
