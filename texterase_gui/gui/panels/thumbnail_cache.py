"""Creates thumbnails on demand in the background, and keeps the most recently used ones."""

from collections import OrderedDict

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage

from texterase_gui.documents.document import Document
from texterase_gui.gui.common.job_queue import Job, JobQueue
from texterase_gui.gui.common.qimage import convert_to_qimage
from texterase_gui.photo.photo import Photo
from texterase_gui.photo.reading import open_photo
from texterase_gui.utils.image_ops import resize_image

_THUMBNAIL_SIZE = 224
_MAX_THUMBNAIL_COUNT = 120
_MAX_PENDING_JOB_COUNT = 32


class ThumbnailCache(QObject):
    """An LRU cache, so that memory use does not depend on the size of the collection."""

    thumbnail_ready = Signal()

    def __init__(self, parent: QObject, job_queue: JobQueue) -> None:
        super().__init__(parent)
        self._job_queue = job_queue
        self._thumbnails: OrderedDict[Document, QImage | None] = OrderedDict()  # None if decoding failed
        self._pending_jobs: OrderedDict[Document, Job] = OrderedDict()

    def request_thumbnail(self, document: Document) -> QImage | None:
        """Return the cached thumbnail of `document`. On a cache miss, submit a job for it and return None."""
        if document in self._thumbnails:
            self._thumbnails.move_to_end(document)
        elif document not in self._pending_jobs:
            photo, path = document.photo, document.path
            self._pending_jobs[document] = self._job_queue.submit(
                lambda _: _create_thumbnail(photo or open_photo(path or "")),
                on_success=lambda thumbnail: self._store_thumbnail(document, thumbnail),
                on_error=lambda _: self._store_thumbnail(document, None),
            )
            if len(self._pending_jobs) > _MAX_PENDING_JOB_COUNT:
                _, oldest_job = self._pending_jobs.popitem(last=False)
                oldest_job.cancel()  # its cell has been scrolled out of view
        return self._thumbnails.get(document)

    def clear_thumbnails(self) -> None:
        self._job_queue.cancel_all()
        self._pending_jobs.clear()
        self._thumbnails.clear()

    def _store_thumbnail(self, document: Document, thumbnail: QImage | None) -> None:
        del self._pending_jobs[document]
        self._thumbnails[document] = thumbnail
        if len(self._thumbnails) > _MAX_THUMBNAIL_COUNT:
            self._thumbnails.popitem(last=False)
        self.thumbnail_ready.emit()


def _create_thumbnail(photo: Photo) -> QImage:
    stride = max(1, max(photo.size) // (4 * _THUMBNAIL_SIZE))
    size = QSize(*photo.size).scaled(_THUMBNAIL_SIZE, _THUMBNAIL_SIZE, Qt.AspectRatioMode.KeepAspectRatio)
    size = size.expandedTo(QSize(1, 1))
    samples = resize_image(photo.samples[::stride, ::stride], size.width(), size.height())
    return convert_to_qimage(samples, photo.profile)
