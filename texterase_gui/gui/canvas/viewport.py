"""The zoom and pan state, which maps photo coordinates to widget coordinates."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

from texterase_gui.utils.rect import Rect

_MAX_SCALE = 32
_MAX_FIT_SCALE = 2
_FIT_MARGIN = 16  # logical pixels


class Viewport:
    """Both panes of a comparison use one instance, which links their zoom and pan."""

    def __init__(self) -> None:
        self.photo_size = QSizeF(1, 1)
        self.pane_size = QSizeF(1, 1)
        self.device_pixel_ratio = 1.0  # device pixels per logical pixel
        self.scale = 1.0  # logical pixels per photo pixel
        self.center = QPointF()  # in photo coordinates
        self.is_fitted = True

    @property
    def zoom(self) -> float:
        """Device pixels per photo pixel: 1 is 100%."""
        return self.scale * self.device_pixel_ratio

    def resize_pane(self, pane_size: QSizeF, device_pixel_ratio: float) -> None:
        self.pane_size, self.device_pixel_ratio = pane_size, device_pixel_ratio
        if self.is_fitted:
            self.zoom_to_fit()

    def zoom_to_fit(self) -> None:
        self.scale, self.is_fitted = self._compute_fit_scale(), True
        self.center = QPointF(self.photo_size.width(), self.photo_size.height()) / 2

    def set_zoom(self, zoom: float, anchor: QPointF | None = None) -> None:
        """Keep `anchor`, a point in photo coordinates, at the same screen position. It defaults to `center`."""
        min_scale = min(self._compute_fit_scale() / 2, 1 / self.device_pixel_ratio)
        scale = min(max(zoom / self.device_pixel_ratio, min_scale), _MAX_SCALE)
        anchor = self.center if anchor is None else anchor
        self.set_center(anchor + (self.center - anchor) * (self.scale / scale))
        self.scale = scale

    def pan_by_offset(self, offset: QPointF) -> None:
        """Move the photo by `offset` logical pixels."""
        self.set_center(self.center - offset / self.scale)

    def set_center(self, center: QPointF) -> None:
        """Set `center`, clamped to the photo."""
        self.center = QPointF(
            min(max(center.x(), 0), self.photo_size.width()), min(max(center.y(), 0), self.photo_size.height())
        )
        self.is_fitted = False

    def get_transform(self, pane: QRectF) -> QTransform:
        """Return the photo-to-widget transform. The origin is rounded to a device pixel, so that 100% is sharp."""
        ratio = self.device_pixel_ratio
        origin = (pane.center() - self.center * self.scale) * ratio
        return QTransform(self.scale, 0, 0, self.scale, round(origin.x()) / ratio, round(origin.y()) / ratio)

    def get_visible_rect(self, pane: QRectF) -> Rect:
        """Return `pane` in photo coordinates. The result may extend beyond the photo."""
        rect = self.get_transform(pane).inverted()[0].mapRect(pane)
        return Rect.from_float_edges(rect.left(), rect.top(), rect.right(), rect.bottom())

    def _compute_fit_scale(self) -> float:
        available_width = max(1, self.pane_size.width() - 2 * _FIT_MARGIN)
        available_height = max(1, self.pane_size.height() - 2 * _FIT_MARGIN)
        return min(
            available_width / self.photo_size.width(), available_height / self.photo_size.height(), _MAX_FIT_SCALE
        )
