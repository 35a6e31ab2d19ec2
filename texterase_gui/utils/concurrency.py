"""A thread pool that returns results in input order, and the two map functions built on it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from threading import Event
from traceback import extract_tb

from texterase_gui.errors import Cancelled, TexteraseError, is_allocation_failure
from texterase_gui.utils.progress import ProgressCallback, iter_with_progress

BATCH_THREAD_COUNT = 2  # one photo is decoded or encoded while another is erased; more threads only add memory use
_PROGRESS_POLL_SECONDS = 0.03


@contextmanager
def submit_in_order[T, R](
    function: Callable[[T], R], items: Iterable[T], *, thread_count: int, max_pending: int | None = None
) -> Iterator[Iterator[tuple[T, Future[R]]]]:
    """Run `function` on each item in a thread pool, and provide an iterator of `(item, future)` in input order.

    Items are submitted as the iterator advances: all at once, or `max_pending` at a time, including the one just
    yielded. On exit, calls that have not started are canceled, and running calls are joined.
    """
    executor = ThreadPoolExecutor(thread_count)

    def iter_futures() -> Iterator[tuple[T, Future[R]]]:
        pending: deque[tuple[T, Future[R]]] = deque()
        for item in items:
            pending.append((item, executor.submit(function, item)))
            if len(pending) == max_pending:
                yield pending.popleft()
        while pending:
            yield pending.popleft()

    try:
        yield iter_futures()
    finally:
        executor.shutdown(cancel_futures=True)


def map_with_progress[T, R](
    function: Callable[[T, ProgressCallback], R], items: Sequence[T], progress: ProgressCallback, thread_count: int
) -> Iterator[R]:
    """Yield `function(item, item_progress)` for each item, in order. `progress` runs only on the calling thread.

    If `progress` or `function` raises, or the iterator is closed, running calls stop at their next progress report.
    """
    if min(thread_count, len(items)) < 2:
        yield from (function(item, item_progress) for item, item_progress in iter_with_progress(items, progress))
        return
    fractions = [0.0] * len(items)
    stop_event = Event()

    def record_progress(index: int, fraction: float) -> None:
        if stop_event.is_set():
            raise Cancelled
        fractions[index] = fraction

    def process_item(index: int) -> R:
        return function(items[index], partial(record_progress, index))

    with submit_in_order(process_item, range(len(items)), thread_count=thread_count) as futures:
        try:
            for (index, future), item_progress in iter_with_progress(list(futures), progress):
                while not wait([future], timeout=_PROGRESS_POLL_SECONDS).done:
                    item_progress(fractions[index])
                yield future.result()
        finally:
            stop_event.set()  # before the pool joins its threads


def map_batch[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | TexteraseError]]:
    """Yield each item, in order, with the result of `function` or its error. Only `Cancelled` stops the batch."""

    def process_item(item: T) -> R | TexteraseError:
        try:
            return function(item)
        except Cancelled:
            raise
        except Exception as error:
            # A new exception has no traceback, whose frames would reference the decoded photo.
            return TexteraseError(_describe_failure(item, error))

    with submit_in_order(
        process_item, items, thread_count=BATCH_THREAD_COUNT, max_pending=BATCH_THREAD_COUNT
    ) as futures:
        for item, future in futures:
            yield item, future.result()


def _describe_failure(item: object, error: Exception) -> str:
    if is_allocation_failure(error):
        return f"{item}: there is not enough memory for this photo. Close other programs, or resize the photo."
    if isinstance(error, TexteraseError):
        return str(error)
    frame = extract_tb(error.__traceback__)[-1]
    return f"{item}: unexpected {type(error).__name__} in {frame.name} ({' '.join(str(error).split())})."
