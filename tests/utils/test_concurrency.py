import threading

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from texterase_gui.errors import Cancelled, TexteraseError
from texterase_gui.photo.vips import pyvips
from texterase_gui.utils.concurrency import BATCH_THREAD_COUNT, map_batch, map_with_progress


@given(st.lists(st.integers(), max_size=12), st.integers(1, 4))
def test_map_with_progress_preserves_order_and_reports_on_calling_thread(items, thread_count):
    reports = []

    def negate_item(item, progress):
        progress(0.5)
        return -item

    def record_progress(fraction):
        reports.append((fraction, threading.get_ident()))

    assert list(map_with_progress(negate_item, items, record_progress, thread_count)) == [-item for item in items]
    assert reports == sorted(reports)
    assert {thread_id for _, thread_id in reports} <= {threading.get_ident()}


def test_map_with_progress_stops_running_calls_on_cancellation():
    started_items, initial_thread_count = [], threading.active_count()

    def run_until_cancelled(item, progress):
        started_items.append(item)
        while True:
            progress(0.5)

    def cancel_after_start(fraction):
        if fraction:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(map_with_progress(run_until_cancelled, range(50), cancel_after_start, 2))
    assert len(started_items) < 50
    assert threading.active_count() == initial_thread_count


def test_map_batch_yields_errors_in_order_and_continues():
    def process_name(name):
        if name == "corrupt":
            raise TexteraseError("corrupt: cannot be read.")
        if name == "large":
            raise MemoryError
        return name.upper()

    names = ["a", "corrupt", "large", "b"]
    items, (first, read_error, memory_error, last) = zip(*map_batch(process_name, names), strict=True)
    assert (list(items), first, last) == (names, "A", "B")
    assert isinstance(read_error, TexteraseError)
    assert (str(read_error), read_error.__traceback__) == ("corrupt: cannot be read.", None)
    assert isinstance(memory_error, TexteraseError)
    assert str(memory_error).startswith("large: there is not enough memory")


def fail_libvips_allocation():
    cause = pyvips.Error("unable to write to memory", "vips_tracked: out of memory --- size == 800MB")
    raise TexteraseError("the file is damaged") from cause


@pytest.mark.parametrize(
    ("function", "expected_message"),
    [
        (lambda: torch.empty(2**60, dtype=torch.uint8), "not enough memory"),
        (lambda: np.empty(2**60, np.uint8), "not enough memory"),
        (lambda: cv2.resize(np.zeros((1, 1), np.uint8), (2**30, 2**30)), "not enough memory"),
        (fail_libvips_allocation, "not enough memory"),
        (lambda: 1 / 0, "unexpected ZeroDivisionError in <lambda> (division by zero)"),
    ],
    ids=["torch", "numpy", "opencv", "libvips", "other"],
)
def test_map_batch_reports_library_errors_and_continues(function, expected_message):
    results = dict(map_batch(lambda name: function() if name == "a.jpg" else "done", ["a.jpg", "b.jpg"]))
    assert str(results["a.jpg"]).startswith("a.jpg: ")
    assert expected_message in str(results["a.jpg"])
    assert results["b.jpg"] == "done"


def test_map_batch_propagates_cancellation():
    def cancel_item(item):
        raise Cancelled

    with pytest.raises(Cancelled):
        list(map_batch(cancel_item, range(3)))


def test_map_batch_limits_pending_items():
    items = iter(range(50))
    results = map_batch(str, items)
    assert next(results) == (0, "0")
    results.close()
    assert next(items) == BATCH_THREAD_COUNT
