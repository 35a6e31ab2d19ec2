"""Background jobs. Callbacks are delivered by a queued signal, so only the GUI thread modifies a document."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from texterase_gui.errors import Cancelled, TexteraseError, is_allocation_failure

_CANCEL_POLL_SECONDS = 0.05
_MIN_PROGRESS_STEP = 0.01


class Job:
    """The handle of one submitted function. None of its callbacks run after `cancel`."""

    def __init__(self, queue: JobQueue, title: str, photo_name: str) -> None:
        self.title = title
        self.photo_name = photo_name  # the prefix of error messages that do not already name a file
        self.progress = 0.0  # the completed fraction, from 0 to 1
        self._queue = queue
        self._cancel_event = threading.Event()

    @property
    def is_cancelled(self) -> bool:
        return self._cancel_event.is_set()

    def cancel(self) -> None:
        self._cancel_event.set()

    def report_progress(self, fraction: float) -> None:
        """Called on the worker thread. Blocks while the `yields_to` queue has jobs, and raises if cancelled."""
        priority_queue = self._queue.yields_to
        while not self.is_cancelled and priority_queue and not priority_queue.idle_event.wait(_CANCEL_POLL_SECONDS):
            pass
        if self.is_cancelled:
            raise Cancelled
        if abs(fraction - self.progress) >= _MIN_PROGRESS_STEP:
            self.progress = fraction
            self.post_callback(self._queue.changed.emit)

    def post_callback(self, callback: Callable[..., object], *arguments: object) -> None:
        """Call `callback(*arguments)` on the GUI thread, unless the job is cancelled by then."""
        self._queue.callback_posted.emit(lambda: self.is_cancelled or callback(*arguments))


class JobQueue(QObject):
    """Runs jobs in submission order on one thread. They pause while the `yields_to` queue has jobs."""

    changed = Signal()  # a job was submitted, reported progress or finished
    callback_posted = Signal(object)

    def __init__(self, parent: QObject, yields_to: JobQueue | None = None) -> None:
        super().__init__(parent)
        self.yields_to = yields_to
        self.jobs: list[Job] = []
        self.idle_event = threading.Event()
        self.idle_event.set()
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._is_shut_down = False
        self.callback_posted.connect(self._run_callback, Qt.ConnectionType.QueuedConnection)

    def submit[T](
        self,
        work: Callable[[Job], T],
        on_success: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
        title: str = "",
        photo_name: str = "",
    ) -> Job:
        """Queue `work`. On the GUI thread, `on_success` gets its return value or `on_error` gets an error message."""
        job = Job(self, title, photo_name)
        if not self._is_shut_down:
            self.jobs.append(job)
            self.idle_event.clear()
            self._executor.submit(self._run_job, job, work, on_success, on_error)
            self.changed.emit()
        return job

    def cancel_all(self) -> None:
        for job in self.jobs:
            job.cancel()

    def shut_down(self) -> None:
        """Wait for the jobs that are not cancelled, and ignore later submissions."""
        self._is_shut_down = True
        self._executor.shutdown()
        self.jobs.clear()

    def _run_job(
        self,
        job: Job,
        work: Callable[[Job], Any],
        on_success: Callable[[Any], object] | None,
        on_error: Callable[[str], object] | None,
    ) -> None:
        callback, argument, unexpected_error = None, None, None
        prefix = f"{job.photo_name}: " if job.photo_name else ""
        try:
            job.report_progress(0)
            callback, argument = on_success, work(job)
        except Cancelled:
            pass
        except TexteraseError as error:
            callback, argument = on_error, str(error)
        except Exception as error:
            if is_allocation_failure(error):
                callback, argument = on_error, f"{prefix}There is not enough memory for this photo."
            else:
                callback, argument = on_error, f"{prefix}An unexpected error stopped this step."
                unexpected_error = error
        self.callback_posted.emit(partial(self._finish_job, job, callback, argument, unexpected_error))

    def _finish_job(
        self, job: Job, callback: Callable[[Any], object] | None, argument: object, unexpected_error: Exception | None
    ) -> None:
        self.jobs.remove(job)
        if not self.jobs:
            self.idle_event.set()
        if callback and not job.is_cancelled:
            callback(argument)
        self.changed.emit()
        if unexpected_error:
            raise unexpected_error  # on the GUI thread, where `sys.excepthook` logs it

    def _run_callback(self, callback: Callable[[], object]) -> None:
        if not self._is_shut_down:
            callback()
