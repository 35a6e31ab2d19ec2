"""Progress callbacks, which are also the cancellation points of long jobs."""

from collections.abc import Callable, Iterator, Sequence

# Receives the completed fraction, from 0 to 1. It cancels the job by raising `Cancelled`.
type ProgressCallback = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """Do nothing. This is the default `ProgressCallback`."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback that maps 0 to 1 onto the range `start` to `end` of `progress`."""
    return lambda fraction: progress(start + (end - start) * fraction)


def iter_with_progress[T](items: Sequence[T], progress: ProgressCallback) -> Iterator[tuple[T, ProgressCallback]]:
    """Yield each item with a callback for an equal subrange of `progress`, after reporting the subrange's start."""
    for index, item in enumerate(items):
        progress(index / len(items))
        yield item, scale_progress(progress, index / len(items), (index + 1) / len(items))
