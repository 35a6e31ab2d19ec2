"""`texterase measure`"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from copy import replace
from pathlib import Path

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.detection import measure_detection
from texterase_gui.benchmarks.privacy.identical import measure_identical
from texterase_gui.benchmarks.privacy.leak import measure_leak
from texterase_gui.benchmarks.quality import measure_grain, measure_quality, measure_tint
from texterase_gui.benchmarks.removal import measure_automatic_removal, measure_removal
from texterase_gui.benchmarks.speed import measure_speed
from texterase_gui.benchmarks.texture import measure_overlay, measure_texture
from texterase_gui.cli.arguments import Measurement
from texterase_gui.cli.console import print_message
from texterase_gui.errors import TexteraseError

BENCHMARKS: dict[Measurement, Callable[[BenchmarkConfig], Iterator[str]]] = {
    Measurement.QUALITY: measure_quality,
    Measurement.REMOVAL: measure_removal,
    Measurement.AUTOMATIC_REMOVAL: measure_automatic_removal,
    Measurement.GRAIN: measure_grain,
    Measurement.TEXTURE: measure_texture,
    Measurement.OVERLAY: measure_overlay,
    Measurement.TINT: measure_tint,
    Measurement.LEAK: measure_leak,
    Measurement.IDENTICAL: measure_identical,
    Measurement.DETECTION: measure_detection,
    Measurement.SPEED: measure_speed,
}


def run_measure_command(arguments: Namespace) -> int:
    config = _build_config(arguments)
    if arguments.name_or_directory in Measurement:
        runs = [(Measurement(arguments.name_or_directory), config)]
    else:
        runs = [
            (measurement, replace(config, directories=(directory,)))
            for directory in (Path(arguments.name_or_directory), *config.directories)
            for measurement in _select_measurements(directory)
        ]
    for measurement, run_config in runs:
        print_message(" ".join([measurement, *map(str, run_config.directories)]))
        for line in BENCHMARKS[measurement](run_config):
            print_message(line)
    return 0


def _build_config(arguments: Namespace) -> BenchmarkConfig:
    return BenchmarkConfig(
        directories=tuple(arguments.directories),
        output_directory=arguments.output,
        engine=arguments.engine,
        finish=arguments.finish,
        weights=arguments.weights,
        sample_count=arguments.samples,
        digits_per_row=arguments.digits,
        classifier_width=arguments.reader_width,
        lama_baseline=arguments.lama,
        resnet_weights=arguments.resnet,
    )


def _select_measurements(directory: Path) -> list[Measurement]:
    """Return the measurements that apply to the contents of `directory`."""
    if not directory.is_dir():
        raise TexteraseError(f"{directory}: expected a directory or one of {', '.join(Measurement)}.")
    if (directory / "clean").is_dir():
        return [Measurement.QUALITY, Measurement.TINT]
    if (directory / "marks").is_dir():
        labels = {mark.label for _, marks in BenchmarkConfig((directory,)).iter_marks() for mark in marks}
        if labels & {"phone", "plate"}:
            return [Measurement.DETECTION]
        return [Measurement.REMOVAL, Measurement.AUTOMATIC_REMOVAL]
    if datasets := [child for child in sorted(directory.iterdir()) if (child / "marks").is_dir()]:
        raise TexteraseError(
            f"{directory}: contains datasets in subdirectories. Pass one or more, such as {datasets[0]}."
        )
    return [Measurement.GRAIN, Measurement.DETECTION, Measurement.IDENTICAL, Measurement.OVERLAY]
