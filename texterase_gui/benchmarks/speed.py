"""Timings of the API, the command line and the editor, compared with Telea and LaMa."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from copy import replace
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from statistics import median

import numpy as np

from texterase_gui.api import erase
from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.drawing import draw_text, generate_phone_number, render_text
from texterase_gui.benchmarks.quality import inpaint_telea
from texterase_gui.benchmarks.removal import recognize_text
from texterase_gui.constants import ENGINES, FINISHES
from texterase_gui.detection.api import scan_in_passes
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.labelme import save_marks
from texterase_gui.marks.mark import Mark, Marks
from texterase_gui.marks.raster import rasterize_marks
from texterase_gui.paths import get_sample_path
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.formats import ExportOptions
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.photo.writing import write_photo
from texterase_gui.utils.image_ops import Array
from texterase_gui.utils.progress import ignore_progress

SIZES_BY_MEGAPIXELS = {0.3: (720, 420), 24: (6000, 4000), 45: (8256, 5504), 100: (12_240, 8160)}
_REPEAT_COUNT = 21  # the number of erases in a median time


def measure_speed(config: BenchmarkConfig) -> Iterator[str]:
    """Report timings on photos made by tiling the first photo in `config.directories`, or else the sample photo."""
    lama_seconds = _resolve_lama_seconds(config.lama_baseline)
    if config.directories:
        photos = config.iter_backgrounds()
    else:
        photos = iter([Photo(open_photo(get_sample_path()).pixels[:190, :1600].copy())])
    background = flatten_to_srgb(next(photos))
    yield f"LaMa, one 600x120 mark: {lama_seconds * 1000:.0f} ms" if lama_seconds else "LaMa was not timed; see --lama."
    yield from _measure_erase_speed(config, background, islice(photos, 3), lama_seconds)
    yield from _measure_mark_count_scaling(config, background)
    yield from _measure_scan_speed(background)
    with tempfile.TemporaryDirectory() as directory:
        yield from _measure_cli_speed(background, Path(directory))
        yield from _measure_editor_speed(background, Path(directory))


def _measure_erase_speed(
    config: BenchmarkConfig, background: Array, other_photos: Iterator[Photo], lama_seconds: float | None
) -> Iterator[str]:
    format_duration = partial(_format_duration, lama_seconds=lama_seconds)
    for megapixels in 0.3, 100, 24:  # 24 is last because the remaining timings reuse its photo
        photo, marks = _generate_test_photo(background, megapixels, _REPEAT_COUNT)
        yield f"API, one 600x120 mark on {megapixels} MP: {format_duration(_time_single_mark(config, photo, marks))}"
    for other_photo in other_photos:  # textured backgrounds are slower
        seconds = _time_single_mark(config, *_generate_test_photo(flatten_to_srgb(other_photo), 24, _REPEAT_COUNT))
        yield f"API, the same on {other_photo.name}: {format_duration(seconds)}"
    crop_rect = marks[0].bounds.expand(16)
    seconds = _time_call(inpaint_telea, photo.pixels[crop_rect.slices], rasterize_marks(marks[:1], crop_rect))
    yield f"Telea, the same mark: {format_duration(seconds)}"
    for engine, finish in product(ENGINES, FINISHES):
        seconds = _time_single_mark(replace(config, engine=engine, finish=finish), photo, marks)
        yield f"API, {engine}, {finish}: {format_duration(seconds)}"
    yield f"API, mtrnet, whole image: {format_duration(_time_call(erase, photo, marks[:1], whole_image=True))}"
    large_mark = Mark.box(1000, 500, 4000, 3000)
    yield f"API, one 4000x3000 mark: {format_duration(_time_call(config.erase_marks, photo, [large_mark]))}"
    progress_times = [time.perf_counter()]
    erase(photo, None, engine="window", progress=lambda _: progress_times.append(time.perf_counter()))
    seconds, cancel_latency = progress_times[-1] - progress_times[0], np.diff(progress_times).max()
    yield f"API, window engine over 24 MP: {format_duration(seconds)}; cancels within {cancel_latency:.2f} s"


def _measure_mark_count_scaling(config: BenchmarkConfig, background: Array) -> Iterator[str]:
    photo, marks = _generate_test_photo(background, 24, 200, mark_height=40)
    config.erase_marks(photo, marks[:1])  # warm-up
    for mark_count in 1, 20, 200:
        seconds = _time_call(config.erase_marks, photo, marks[:mark_count])
        yield f"API, {mark_count} marks of 200x40: {seconds * 1000:.0f} ms"


def _measure_scan_speed(background: Array) -> Iterator[str]:
    photo, _ = _generate_test_photo(background, 24, 5, mark_height=60)
    # These two calls load the models, so that loading is not timed.
    recognize_text(background[:64, :64])
    next(scan_in_passes(Photo(background[:64, :64].copy()), ignore_progress))
    baseline_seconds = _time_call(recognize_text, photo.pixels)
    start_time = time.perf_counter()
    first_seconds, total_seconds = (time.perf_counter() - start_time for _ in scan_in_passes(photo, ignore_progress))
    yield (
        f"API, scan of 24 MP: first suggestions {first_seconds:.2f} s, all {total_seconds:.2f} s; "
        f"plain rapidocr {baseline_seconds:.2f} s"
    )


def _measure_cli_speed(background: Array, directory: Path) -> Iterator[str]:
    yield f"Command line, --help: {min(_time_command('--help') for _ in range(3)) * 1000:.0f} ms"
    photo, marks = _generate_test_photo(background, 24, 3)
    write_photo(photo, directory / "photo.jpg", ExportOptions(quality=88))
    save_marks(Marks(tuple(marks)), directory / "marks.json")
    save_marks(Marks(()), directory / "empty.json")
    for photo_count in 1, 4, 40:
        (input_directory := directory / str(photo_count)).mkdir()
        for index in range(photo_count):
            (directory / "photo.jpg").copy(input_directory / f"{index}.jpg")
        erase_seconds, baseline_seconds = (
            _time_command("erase", input_directory, "--marks", directory / name, "-o", directory / "out", "--overwrite")
            for name in ("marks.json", "empty.json")
        )
        yield (
            f"Command line, {photo_count} x 24 MP, 3 marks each: {erase_seconds:.1f} s, "
            f"{erase_seconds / baseline_seconds:.2f}x unerased"
        )


def _measure_editor_speed(background: Array, directory: Path) -> Iterator[str]:
    (photo_directory := directory / "editor").mkdir()
    for file_name in "a.jpg", "b.jpg":
        photo, marks = _generate_test_photo(background, 45, 5)
        write_photo(photo, photo_directory / file_name, ExportOptions(quality=88))
    arguments = photo_directory, time.time(), *marks[0].points[0]
    command = [sys.executable, "-m", "texterase_gui.gui.benchmark", *map(str, arguments)]
    yield from subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def _generate_test_photo(
    background: Array, megapixels: float, max_mark_count: int, mark_height: int = 120
) -> tuple[Photo, list[Mark]]:
    """Return a photo with up to `max_mark_count` numbers on it, and a box with a 5:1 aspect ratio around each."""
    width, height = SIZES_BY_MEGAPIXELS[megapixels]
    padding = [(0, max(0, height - background.shape[0])), (0, max(0, width - background.shape[1])), (0, 0)]
    pixels = np.pad(background[:height, :width], padding, "symmetric")
    rng, mark_width, marks = np.random.default_rng(), 5 * mark_height, []
    lefts = range(mark_height // 2, width - mark_width + 1, 6 * mark_height)
    tops = range(mark_height, height - mark_height, 2 * mark_height)
    for left, top in rng.permutation(list(product(lefts, tops)))[:max_mark_count].tolist():
        text_mask = render_text(generate_phone_number(rng)[4:], round(0.7 * mark_height))[:mark_height, :mark_width]
        text_height, text_width = text_mask.shape
        draw_text(pixels, text_mask, left + (mark_width - text_width) // 2, top + (mark_height - text_height) // 2)
        marks.append(Mark.box(left, top, mark_width, mark_height))
    return Photo(pixels), marks


def _time_call(function: Callable[..., object], *args: object, **kwargs: object) -> float:
    """Return the wall-clock duration of the call, in seconds."""
    start_time = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start_time


def _time_single_mark(config: BenchmarkConfig, photo: Photo, marks: list[Mark]) -> float:
    """Return the median time to erase one of `marks`, in seconds."""
    return median(_time_call(config.erase_marks, photo, [mark]) for mark in islice(cycle(marks), _REPEAT_COUNT))


def _time_command(*arguments: object) -> float:
    command = [sys.executable, "-m", "texterase_gui", *map(str, arguments)]
    return _time_call(subprocess.run, command, check=True, capture_output=True)


def _format_duration(seconds: float, lama_seconds: float | None) -> str:
    comparison = f", LaMa takes {lama_seconds / seconds:.3g}x as long" if lama_seconds else ""
    return f"{seconds * 1000:.1f} ms{comparison}"


def _resolve_lama_seconds(lama_baseline: str | None) -> float | None:
    """Parse `lama_baseline` as seconds or, if it is a script's path, run it and parse the last word that it prints."""
    if lama_baseline is None:
        return None
    try:
        if Path(lama_baseline).is_file():
            command = [sys.executable, lama_baseline, "600x120"]
            return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()[-1])
        return float(lama_baseline)
    except (ValueError, IndexError, subprocess.CalledProcessError) as error:
        raise TexteraseError(f"{lama_baseline}: --lama takes seconds, or a script that prints them.") from error
