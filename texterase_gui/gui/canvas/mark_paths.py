"""Converts marks to cached QPainterPaths, in photo coordinates."""

from functools import lru_cache

import cv2
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPainterPathStroker, QPen, QPolygonF

from texterase_gui.gui.common import theme
from texterase_gui.marks.mark import Mark, Shape

_CACHE_SIZE = 2048


@lru_cache(_CACHE_SIZE)
def build_area_path(mark: Mark) -> QPainterPath:
    """Return a path whose interior is the area of `mark`."""
    path = QPainterPath()
    if mark.shape is Shape.BITMAP:
        contours, _ = cv2.findContours(mark.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=mark.bounds[:2])
        for contour in contours:
            path.addPolygon(QPolygonF([QPointF(x + 0.5, y + 0.5) for x, y in contour[:, 0].tolist()]))
            path.closeSubpath()
        return path
    path.addPolygon(QPolygonF([QPointF(x, y) for x, y in mark.path.tolist()]))
    if mark.shape is Shape.BRUSH:
        path.lineTo(path.currentPosition() + QPointF(0.01, 0))  # a zero-length stroke would have no area
        return _stroke_path(path, mark.width)
    path.setFillRule(Qt.FillRule.WindingFill if mark.shape is Shape.BAND else Qt.FillRule.OddEvenFill)
    path.closeSubpath()
    return path


@lru_cache(_CACHE_SIZE)
def build_margin_path(mark: Mark, radius: int) -> QPainterPath:
    """Return a path that covers the pixels within `radius` outside `mark`. It also covers part or all of `mark`."""
    if mark.shape is Shape.BRUSH:
        return build_area_path(Mark(Shape.BRUSH, mark.points, mark.width + 2 * radius))
    return _stroke_path(build_area_path(mark), 2 * radius)


@lru_cache(_CACHE_SIZE)
def build_outline_path(mark: Mark) -> QPainterPath:
    """Return the boundary of `mark`, without the self-intersections of a brush stroke."""
    return build_area_path(mark).simplified() if mark.shape is Shape.BRUSH else build_area_path(mark)


def _stroke_path(path: QPainterPath, width: float) -> QPainterPath:
    pen = QPen(theme.MARK_COLOR, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    return QPainterPathStroker(pen).createStroke(path)
