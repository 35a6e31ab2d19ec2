"""Paints marks, handles, suggestions and the brush cursor over the photo. `transform` maps photo to widget."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from texterase_gui.detection.ocr.results import Suggestion
from texterase_gui.erasing.mask.tasks import get_max_change_radius
from texterase_gui.gui.canvas.mark_paths import build_area_path, build_margin_path, build_outline_path
from texterase_gui.gui.common import theme
from texterase_gui.marks.editing import get_handles
from texterase_gui.marks.mark import Mark, Shape
from texterase_gui.utils.rect import Rect

_BUTTON_SIZE = 22  # logical pixels
_MARK_TINT_ALPHA = 125
_MARGIN_TINT_ALPHA = 55


def paint_tint(
    painter: QPainter,
    marks: Sequence[Mark],
    transform: QTransform,
    visible_rect: Rect,
    device_pixel_ratio: float,
    has_subsampled_chroma: bool,
) -> None:
    """Tint `marks` and, at a lower alpha, the margin in which erasing may change pixels."""

    def get_radius(mark: Mark) -> int:
        return get_max_change_radius(mark, has_subsampled_chroma)

    visible_marks = [mark for mark in marks if mark.bounds.expand(get_radius(mark)).overlaps(visible_rect)]
    tinted_rects = [mark.bounds.expand(get_radius(mark) + 2) for mark in visible_marks if not mark.subtract]
    if not tinted_rects:
        return
    photo_rect = Rect.from_union(tinted_rects) & visible_rect
    widget_rect = transform.mapRect(
        QRectF(photo_rect.left, photo_rect.top, photo_rect.width, photo_rect.height)
    ).toAlignedRect()
    # A separate layer in Source composition mode, so that alpha does not accumulate where marks overlap.
    layer = QImage(widget_rect.size() * device_pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
    layer.setDevicePixelRatio(device_pixel_ratio)
    layer.fill(0)
    with QPainter(layer) as layer_painter:
        layer_painter.setTransform(transform * QTransform.fromTranslate(-widget_rect.x(), -widget_rect.y()))
        layer_painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
        for is_margin, alpha in (True, _MARGIN_TINT_ALPHA), (False, _MARK_TINT_ALPHA):
            color = QColor(theme.MARK_COLOR)
            color.setAlpha(alpha)
            for mark in visible_marks:
                if mark.subtract:
                    layer_painter.fillPath(build_area_path(mark), Qt.GlobalColor.transparent)
                elif is_margin:
                    layer_painter.fillPath(build_margin_path(mark, get_radius(mark)), color)
                else:
                    layer_painter.fillPath(build_area_path(mark), color)
    painter.drawImage(widget_rect.topLeft(), layer)


def paint_outlines(painter: QPainter, marks: Iterable[Mark], transform: QTransform, color: QColor) -> None:
    """Paint 1 px outlines, with a drop shadow for contrast on any background. Subtractive marks are dashed."""
    for mark in marks:
        path = transform.map(build_outline_path(mark))
        painter.strokePath(path.translated(1, 1), QPen(QColor(0, 0, 0, 120), 0))
        painter.strokePath(path, QPen(color, 0, Qt.PenStyle.DashLine if mark.subtract else Qt.PenStyle.SolidLine))


def paint_handles(painter: QPainter, mark: Mark, transform: QTransform, active_index: int | None) -> None:
    """Paint corner points as squares, and smooth points as circles."""
    painter.setPen(QPen(theme.ACCENT_COLOR, 1.5))
    for index, point in enumerate(get_handles(mark)):
        painter.setBrush(theme.ACCENT_COLOR if index == active_index else QColor("white"))
        handle_rect = QRectF(-4, -4, 8, 8).translated(transform.map(QPointF(*point)))
        if index in mark.smooth or mark.shape in {Shape.BAND, Shape.BRUSH}:
            painter.drawEllipse(handle_rect)
        else:
            painter.drawRect(handle_rect)


def get_suggestion_button_rects(suggestion: Suggestion, transform: QTransform) -> tuple[QRectF, QRectF]:
    """Return the accept and dismiss buttons of `suggestion`, in widget coordinates."""
    bounds = transform.mapRect(build_area_path(suggestion.mark).boundingRect())
    top = max(0, bounds.top() - _BUTTON_SIZE - 3) if bounds.bottom() > 0 else bounds.top()
    accept_rect = QRectF(bounds.right() - 2 * _BUTTON_SIZE, top, _BUTTON_SIZE, _BUTTON_SIZE)
    return accept_rect, accept_rect.translated(_BUTTON_SIZE + 2, 0)


def paint_suggestions(
    painter: QPainter, suggestions: Iterable[Suggestion], highlighted: Suggestion | None, transform: QTransform
) -> None:
    for suggestion in suggestions:
        path = transform.map(build_area_path(suggestion.mark))
        painter.strokePath(path, QPen(QColor(0, 0, 0, 150), 4))
        painter.strokePath(path, QPen(QColor("white") if suggestion == highlighted else theme.SUGGESTION_COLOR, 2))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(20, 20, 20, 225))
        button_rects = get_suggestion_button_rects(suggestion, transform)
        for button_rect, icon_name in zip(button_rects, ("accept", "dismiss"), strict=True):
            painter.drawEllipse(button_rect)
            theme.load_icon(icon_name).paint(painter, button_rect.toRect().adjusted(3, 3, -3, -3))


def paint_badge(painter: QPainter, text: str, corner: QPointF, *, align_right: bool) -> None:
    """Paint `text` inset from `corner`, which is a top right corner if `align_right`, else a top left one."""
    badge_rect = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 20, 24)
    badge_rect.moveTopLeft(corner + QPointF(-badge_rect.width() - 10 if align_right else 10, 10))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 170))
    painter.drawRoundedRect(badge_rect, 12, 12)
    painter.setPen(theme.TEXT_COLOR)
    painter.drawText(badge_rect, Qt.AlignmentFlag.AlignCenter, text)


def paint_brush_cursor(painter: QPainter, center: QPointF, diameter: float, *, is_subtractive: bool) -> None:
    """Paint a circle around a minus sign if `is_subtractive`, else around a plus sign."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in QPen(QColor(0, 0, 0, 170), 3), QPen(QColor("white"), 1):
        painter.setPen(pen)
        painter.drawEllipse(center, diameter / 2, diameter / 2)
        painter.drawLine(center - QPointF(3, 0), center + QPointF(3, 0))
        if not is_subtractive:
            painter.drawLine(center - QPointF(0, 3), center + QPointF(0, 3))
