"""The horizontal list of the open photos, each with its thumbnail, name and status."""

from typing import override

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from texterase_gui.documents.document import DocumentStatus
from texterase_gui.gui.common import theme
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.job_queue import JobQueue
from texterase_gui.gui.panels.thumbnail_cache import ThumbnailCache

type _ModelIndex = QModelIndex | QPersistentModelIndex

_CELL_SIZE = QSize(124, 104)
_STATUS_COLORS = {
    DocumentStatus.SCANNING: theme.MUTED_COLOR,
    DocumentStatus.TO_REVIEW: theme.SUGGESTION_COLOR,
    DocumentStatus.DONE: theme.SUCCESS_COLOR,
    DocumentStatus.FAILED: theme.MARK_COLOR,
    DocumentStatus.EXPORTED: theme.ACCENT_COLOR,
}


class Filmstrip(QListView):
    def __init__(self, controller: EditorController) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, uniformItemSizes=True)
        self._controller = controller
        self.job_queue = JobQueue(self, yields_to=controller.work_queue)
        self._thumbnail_cache = ThumbnailCache(self, self.job_queue)
        self.setObjectName("filmstrip")
        self.setAccessibleName("Photos in the shoot")
        self.setModel(_DocumentListModel(controller))
        self.setItemDelegate(_DocumentDelegate(self, controller, self._thumbnail_cache))
        self.setFixedHeight(_CELL_SIZE.height() + 12)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()
        controller.collection_opened.connect(self._handle_collection_opened)
        controller.current_changed.connect(self._select_current_document)
        controller.document_changed.connect(self._update_cells)
        self._thumbnail_cache.thumbnail_ready.connect(self._update_cells)

    def _handle_collection_opened(self) -> None:
        self._thumbnail_cache.clear_thumbnails()
        self.setVisible(len(self._controller.collection.documents) > 1)

    def _select_current_document(self) -> None:
        self.setCurrentIndex(self.model().index(self._controller.current_index, 0))

    def _update_cells(self) -> None:
        self.viewport().update()


class _DocumentListModel(QAbstractListModel):
    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._controller = controller
        controller.collection_opened.connect(self._reset_model)

    @override
    def rowCount(self, parent: _ModelIndex | None = None) -> int:
        return len(self._controller.collection.documents)

    @override
    def data(self, index: _ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        document = self._controller.collection.documents[index.row()]
        return f"{document}, {document.status}" if role == Qt.ItemDataRole.AccessibleTextRole else None

    def _reset_model(self) -> None:
        self.beginResetModel()
        self.endResetModel()


class _DocumentDelegate(QStyledItemDelegate):
    """Requests a thumbnail when its cell is painted, so that only visible photos are decoded."""

    def __init__(self, parent: QObject, controller: EditorController, thumbnail_cache: ThumbnailCache) -> None:
        super().__init__(parent)
        self._controller = controller
        self._thumbnail_cache = thumbnail_cache

    @override
    def sizeHint(self, option: QStyleOptionViewItem, index: _ModelIndex) -> QSize:
        return _CELL_SIZE

    @override
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _ModelIndex) -> None:
        document = self._controller.collection.documents[index.row()]
        is_current = document is self._controller.current_document
        cell_rect = option.rect.adjusted(3, 4, -3, -1)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(theme.ACCENT_COLOR, 2) if is_current else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor("#303030"))
        painter.drawRoundedRect(cell_rect, 5, 5)

        image_rect = cell_rect.adjusted(4, 4, -4, -34)
        if thumbnail := self._thumbnail_cache.request_thumbnail(document):
            target_size = thumbnail.size().scaled(image_rect.size(), Qt.AspectRatioMode.KeepAspectRatio)
            target_rect = QRect(image_rect.topLeft(), target_size)
            target_rect.moveCenter(image_rect.center())
            painter.drawImage(target_rect, thumbnail)

        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        name = painter.fontMetrics().elidedText(str(document), Qt.TextElideMode.ElideMiddle, image_rect.width())
        lines = (name, theme.TEXT_COLOR), (str(document.status), _STATUS_COLORS[document.status])
        for line_index, (text, color) in enumerate(lines):
            painter.setPen(color)
            line_rect = QRect(image_rect.left(), image_rect.bottom() + 3 + 14 * line_index, image_rect.width(), 15)
            painter.drawText(line_rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
