"""The widget that displays the current photo, with zoom, pan and comparison against the original."""

import math
from enum import StrEnum
from functools import cache
from typing import NamedTuple, override

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.documents.document import Document
from texterase_gui.erasing.patch import Patch
from texterase_gui.gui.canvas import overlay
from texterase_gui.gui.canvas.viewport import Viewport
from texterase_gui.gui.common import theme
from texterase_gui.gui.common.controller import EditorController
from texterase_gui.gui.common.tile_cache import TileCache
from texterase_gui.gui.workers.load_worker import LoadWorker
from texterase_gui.utils.rect import Rect

_MIN_NEAREST_NEIGHBOR_ZOOM = 3


class CompareMode(StrEnum):
    """Each value except "off" is also an icon name."""

    OFF = "off"
    SIDE_BY_SIDE = "side_by_side"
    WIPE = "wipe"
    ORIGINAL = "original"


class _PaintRegion(NamedTuple):
    pane: QRectF
    clip_rect: QRectF
    is_original: bool


class ImageView(QWidget):
    view_changed = Signal()

    def __init__(self, controller: EditorController, load_worker: LoadWorker) -> None:
        super().__init__()
        self.controller = controller
        self._load_worker = load_worker
        self.viewport = Viewport()
        self.compare_mode = CompareMode.OFF
        self.wipe_fraction = 0.5  # the divider's x coordinate, as a fraction of the widget's width
        self.tile_cache: TileCache | None = None
        self._patches: list[Patch] = []
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(240, 160)
        controller.current_changed.connect(self._update_photo)
        controller.document_changed.connect(self._handle_document_change)
        controller.selection_changed.connect(self.update)

    @property
    def panes(self) -> list[QRectF]:
        """One rectangle, or two in side-by-side mode. The last one shows the result."""
        if self.compare_mode is not CompareMode.SIDE_BY_SIDE:
            return [QRectF(self.rect())]
        left_pane = QRectF(0, 0, self.width() // 2 - 1, self.height())
        return [left_pane, left_pane.translated(left_pane.width() + 2, 0)]

    def set_compare_mode(self, mode: CompareMode) -> None:
        self.compare_mode = mode
        self._resize_viewport()

    def show_result(self) -> None:
        """Leave `CompareMode.ORIGINAL`, the only mode that hides the result."""
        if self.compare_mode is CompareMode.ORIGINAL:
            self.set_compare_mode(CompareMode.OFF)

    def zoom_to_fit(self) -> None:
        self.viewport.zoom_to_fit()
        self._notify_view_changed()

    def set_zoom(self, zoom: float, anchor: QPointF | None = None) -> None:
        self.viewport.set_zoom(zoom, anchor)
        self._notify_view_changed()

    def pan_by_offset(self, offset: QPointF) -> None:
        self.viewport.pan_by_offset(offset)
        self._notify_view_changed()

    def center_on_rect(self, rect: Rect, zoom: float | None = None) -> None:
        self.viewport.set_center(QPointF(rect.left + rect.right, rect.top + rect.bottom) / 2)
        self.set_zoom(zoom or self.viewport.zoom)

    def ensure_rect_visible(self, rect: Rect) -> None:
        if rect & self.viewport.get_visible_rect(self.panes[-1]) != rect:
            self.center_on_rect(rect)

    def highlight_suggestion(self, suggestion: Suggestion) -> None:
        self.ensure_rect_visible(suggestion.mark.bounds)
        self.controller.highlight_suggestion(suggestion)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_viewport()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        if self.viewport.device_pixel_ratio != self.devicePixelRatioF():  # the window moved to another screen
            self._resize_viewport()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.CANVAS_COLOR)
            if self.tile_cache is None:
                return
            for region in self._compute_paint_regions():
                self._paint_region(painter, self.tile_cache, region)
            painter.setClipping(False)
            if self.compare_mode is CompareMode.WIPE:
                self._paint_divider(painter)
            self._paint_cursor(painter)

    def _paint_overlay(self, painter: QPainter, pane: QRectF) -> None:
        """Subclass hook, called after the result is painted in `pane`."""

    def _paint_cursor(self, painter: QPainter) -> None:
        """Subclass hook, called last and without clipping."""

    def _notify_view_changed(self) -> None:
        self.view_changed.emit()
        self.update()

    def _handle_document_change(self, document: Document) -> None:
        if document is self.controller.current_document:
            self._update_photo()

    def _update_photo(self) -> None:
        tile_cache = self._load_worker.tile_cache
        self._patches = self.controller.document.patches if tile_cache else []
        if tile_cache is not self.tile_cache:
            self.tile_cache = tile_cache
            self.viewport.photo_size = QSizeF(*tile_cache.photo.size) if tile_cache else QSizeF(1, 1)
            self.zoom_to_fit()
        self.update()

    def _resize_viewport(self) -> None:
        self.viewport.resize_pane(self.panes[-1].size(), self.devicePixelRatioF())
        self._notify_view_changed()

    def _compute_paint_regions(self) -> list[_PaintRegion]:
        original_pane, result_pane = self.panes[0], self.panes[-1]
        match self.compare_mode:
            case CompareMode.WIPE:
                divider_x = round(self.width() * self.wipe_fraction)
                return [
                    _PaintRegion(original_pane, QRectF(0, 0, divider_x, self.height()), is_original=True),
                    _PaintRegion(result_pane, result_pane.adjusted(divider_x, 0, 0, 0), is_original=False),
                ]
            case CompareMode.SIDE_BY_SIDE:
                return [
                    _PaintRegion(original_pane, original_pane, is_original=True),
                    _PaintRegion(result_pane, result_pane, is_original=False),
                ]
            case _:
                return [_PaintRegion(result_pane, result_pane, is_original=self.compare_mode is CompareMode.ORIGINAL)]

    def _paint_region(self, painter: QPainter, tile_cache: TileCache, region: _PaintRegion) -> None:
        painter.setClipRect(region.clip_rect)
        self._paint_photo(painter, tile_cache, region.pane, [] if region.is_original else self._patches)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if region.is_original:
            overlay.paint_badge(painter, "Original", region.clip_rect.topLeft(), align_right=False)
        else:
            self._paint_overlay(painter, region.pane)
            if self.compare_mode is not CompareMode.OFF:
                overlay.paint_badge(painter, "Result", region.clip_rect.topRight(), align_right=True)

    def _paint_photo(self, painter: QPainter, tile_cache: TileCache, pane: QRectF, patches: list[Patch]) -> None:
        zoom, ratio = self.viewport.zoom, self.viewport.device_pixel_ratio
        level = min(max(0, math.floor(-math.log2(zoom))), len(tile_cache.levels) - 1)
        transform = self.viewport.get_transform(pane)
        visible_rect = self.viewport.get_visible_rect(pane) & tile_cache.photo.rect
        painter.save()
        # Tile edges are rounded to device pixels, because fractional edges leave visible seams.
        painter.scale(1 / ratio, 1 / ratio)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, zoom < _MIN_NEAREST_NEIGHBOR_ZOOM)
        for tile_rect, tile in tile_cache.get_tiles(level, visible_rect, patches):
            left, top = _map_to_device(transform, tile_rect.left, tile_rect.top, ratio)
            right, bottom = _map_to_device(transform, tile_rect.right, tile_rect.bottom, ratio)
            target_rect = QRect(left, top, right - left, bottom - top)
            if tile_cache.photo.has_alpha:
                painter.fillRect(target_rect, _create_checkerboard_brush())
            painter.drawPixmap(target_rect, tile)
        painter.restore()

    def _paint_divider(self, painter: QPainter) -> None:
        center = QPointF(round(self.width() * self.wipe_fraction), self.height() / 2)
        painter.setPen(QPen(QColor("white"), 2))
        painter.setBrush(QColor(20, 20, 20))
        painter.drawLine(QPointF(center.x(), 0), QPointF(center.x(), self.height()))
        painter.drawEllipse(center, 14, 14)
        theme.load_icon("divider").paint(painter, QRect(-9, -9, 18, 18).translated(center.toPoint()))


def _map_to_device(transform: QTransform, x: int, y: int, device_pixel_ratio: float) -> tuple[int, int]:
    """Return the device pixel nearest to (`x`, `y`), which is in photo coordinates."""
    point = (transform.map(QPointF(x, y)) * device_pixel_ratio).toPoint()
    return point.x(), point.y()


@cache
def _create_checkerboard_brush() -> QBrush:
    pattern = QPixmap(16, 16)
    pattern.fill(QColor("#999"))
    with QPainter(pattern) as painter:
        for offset in 0, 8:
            painter.fillRect(offset, offset, 8, 8, QColor("#777"))
    return QBrush(pattern)
