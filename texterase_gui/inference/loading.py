"""Creates engines from weight files, and caches them."""

from functools import cache, lru_cache
from pathlib import Path

from texterase_gui.errors import TexteraseError
from texterase_gui.inference.engine import Engine
from texterase_gui.inference.mtrnet_engine import MtrnetEngine
from texterase_gui.inference.runner import NetworkRunner
from texterase_gui.inference.window_engine import WindowEngine
from texterase_gui.networks.mtrnet import Generator
from texterase_gui.networks.weights import load_weights
from texterase_gui.networks.window import WindowEraser
from texterase_gui.paths import get_bundled_weights_path


def load_engine(name: str, weights: Path | None = None) -> Engine:
    """Return the engine `name` with `weights`, by default the bundled ones. Weights of another engine are an error."""
    engine = load_engine_from_weights(weights or get_bundled_weights_path(name))
    if engine.name != name:
        raise TexteraseError(f"{weights}: these weights are for the {engine.name} engine, not {name}.")
    return engine


def load_window_engine(weights: Path | None = None) -> WindowEngine:
    """Return the window engine with `weights`, by default the bundled ones."""
    engine = load_engine(WindowEngine.name, weights)
    assert isinstance(engine, WindowEngine)
    return engine


def select_engine(name: str, weights: Path | None) -> Engine:
    """Return the engine `name`, with `weights` if they are for that engine, and otherwise with the bundled ones."""
    if weights and (engine := load_engine_from_weights(weights)).name == name:
        return engine
    return load_engine(name)


@cache
def load_bundled_runner(name: str) -> NetworkRunner:
    """Return a runner for the bundled network `name`, which is not an engine."""
    return NetworkRunner(load_weights(get_bundled_weights_path(name)))


def load_engine_from_weights(path: Path) -> Engine:
    """Return the engine that the weights at `path` are for. It is cached until the file is modified."""
    return _load_cached_engine(path, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(4)
def _load_cached_engine(path: Path, modification_time: int | None) -> Engine:
    """`modification_time` is only part of the cache key."""
    network = load_weights(path)
    if isinstance(network, WindowEraser):
        return WindowEngine(NetworkRunner(network))
    if isinstance(network, Generator):
        return MtrnetEngine(NetworkRunner(network), network.size_multiple)
    raise TexteraseError(f"{path}: these weights are for another network, not for an erase engine (mtrnet or window).")
