"""Background decoding. Only the current photo and its two neighbors are kept in memory."""

from PySide6.QtCore import QObject

from texterase_gui.documents.document import Document
from texterase_gui.documents.marks_store import FileStamp, get_file_stamp
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.job_queue import Job, JobQueue
from texterase_gui.gui.common.tile_cache import TileCache
from texterase_gui.photo.reading import open_photo


class LoadWorker(QObject):
    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.queue = JobQueue(self)
        self._controller = controller
        self._tile_caches: dict[Document, TileCache] = {}
        self._jobs: dict[Document, Job] = {}
        controller.current_changed.connect(self.sync_loaded_photos)

    @property
    def tile_cache(self) -> TileCache | None:
        """The current document's tile cache, or None if its photo is not loaded."""
        document = self._controller.current_document
        return self._tile_caches.get(document) if document and document.photo else None

    def sync_loaded_photos(self) -> None:
        """Load the current photo and its neighbors, and unload all others.

        Also called when the window is activated, because another program may have modified a file.
        """
        documents, current_index = self._controller.collection.documents, self._controller.current_index
        indices = current_index, current_index + 1, current_index - 1
        required_documents = [documents[index] for index in indices if 0 <= index < len(documents)]
        for document in [*self._tile_caches, *self._jobs]:
            if document not in required_documents or self._is_tile_cache_stale(document):
                self._unload_photo(document)
        for document in required_documents:
            if document not in self._tile_caches and document not in self._jobs:
                self._load_photo(document)

    def _is_tile_cache_stale(self, document: Document) -> bool:
        if document not in self._tile_caches:
            return False
        path = document.path
        is_file_modified = path is not None and get_file_stamp(path) != document.file_stamp and path.exists()
        return is_file_modified or document.photo is None

    def _unload_photo(self, document: Document) -> None:
        if job := self._jobs.pop(document, None):
            job.cancel()
        self._tile_caches.pop(document, None)
        self._controller.unload_photo(document)

    def _load_photo(self, document: Document) -> None:
        path = document.path
        pasted_photo = None if path else document.photo

        def decode_photo(_: Job) -> tuple[TileCache, FileStamp]:
            file_stamp = get_file_stamp(path)
            return TileCache(pasted_photo or open_photo(path or "")), file_stamp

        def handle_success(decoded: tuple[TileCache, FileStamp]) -> None:
            tile_cache, file_stamp = decoded
            del self._jobs[document]
            self._tile_caches[document] = tile_cache
            self._controller.set_photo(document, tile_cache.photo, file_stamp)

        def handle_error(message: str) -> None:
            del self._jobs[document]
            self._controller.set_error(document, message)

        self._jobs[document] = self.queue.submit(decode_photo, handle_success, handle_error, photo_name=str(document))
