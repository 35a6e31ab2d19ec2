"""The accuracy with which a classifier trained on exported files identifies the digits erased from them."""

import itertools
import math
import tempfile
from collections.abc import Callable, Iterator
from copy import replace
from functools import partial
from pathlib import Path

import numpy as np

from texterase_gui.benchmarks.config import BenchmarkConfig
from texterase_gui.benchmarks.privacy.attack_classifier import compute_attack_accuracy, extract_features
from texterase_gui.benchmarks.privacy.cases import LeakCase, build_leak_cases
from texterase_gui.constants import ENGINES
from texterase_gui.exporting.writer import export
from texterase_gui.marks.mark import Mark
from texterase_gui.photo.color import flatten_to_srgb
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.image_ops import Array, blur_image
from texterase_gui.utils.rect import Rect

type Redactor = Callable[[Path, Rect], Array]  # returns the pixels of a photo with one region redacted


def erase_region(config: BenchmarkConfig, source: Path, rect: Rect) -> Array:
    """Erase `rect` from the photo at `source`, export it to the same directory, and return the decoded export."""
    result = config.erase_marks(open_photo(source), [Mark.box(rect.left, rect.top, rect.width, rect.height)])
    file_name = "export" + source.suffix.replace(".heic", ".jpg")  # HEIC export is not supported
    return open_photo(export(result, source.with_name(file_name), overwrite=True)).pixels


def blur_region(source: Path, rect: Rect) -> Array:
    """Blur `rect` in the photo at `source`. This is the positive control, which the classifier must defeat."""
    pixels = open_photo(source).pixels.copy()
    pixels[rect.slices] = blur_image(pixels, rect.height / 4)[rect.slices]
    return pixels


def collect_samples(
    case: LeakCase, redact: Redactor, sample_count: int, digits_per_row: int = 10
) -> tuple[Array, Array]:
    """Return the features and the labels of enough redacted rows to contain `sample_count` digits."""
    rng, rect = np.random.default_rng(case.height), case.get_row_rect(digits_per_row)
    digits = rng.integers(10, size=(math.ceil(sample_count / digits_per_row), digits_per_row))
    margin = 3 * case.height // 4
    context_rect = Rect(rect.left - case.pitch, rect.top - margin, rect.right + case.pitch, rect.bottom + margin)
    inset = case.height // 10 if case.clipped else 0
    mark_rect = Rect(rect.left, rect.top + inset, rect.right, rect.bottom - inset)
    features = []
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, "source" + case.suffix)
        for row_digits in digits:
            case.write_photo(row_digits, source, rng)
            features.append(extract_features(redact(source, mark_rect)[context_rect.slices], digits_per_row + 2))
    return np.stack(features), digits


def measure_leak(config: BenchmarkConfig) -> Iterator[str]:
    """Report the attack classifier's accuracy on two blurred controls, and on every case with each engine."""
    backgrounds = itertools.islice(config.iter_backgrounds(), 300)
    textures = [flatten_to_srgb(photo)[:1024, :1024].copy() for photo in backgrounds]

    def evaluate_case(case: LeakCase, redact: Redactor) -> float:
        features, digits = collect_samples(case, redact, config.sample_count, config.digits_per_row)
        return compute_attack_accuracy(features, digits, config.classifier_width)

    yield f"Digits named, of {round(0.3 * config.sample_count)} held out from {config.sample_count}; chance is 10%"
    for case in LeakCase(12, ".jpg"), LeakCase(50, ".jpg", textures):
        yield f"  blur (control), {case}: {evaluate_case(case, blur_region):.1%}"
    max_accuracy = 0.0
    for engine, case in itertools.product([config.engine] if config.engine else ENGINES, build_leak_cases(textures)):
        accuracy = evaluate_case(case, partial(erase_region, replace(config, engine=engine)))
        max_accuracy = max(max_accuracy, accuracy)
        yield f"  {engine}, {case}: {accuracy:.1%}"
    yield f"Worst case: {max_accuracy:.1%}"
