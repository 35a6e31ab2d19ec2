"""The editor's colors and icons. Backgrounds are neutral gray, so they do not bias the photo's perceived color."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from texterase_gui.paths import get_resource_path

CANVAS_COLOR = QColor("#1b1b1b")
TEXT_COLOR = QColor("#e4e4e4")
MUTED_COLOR = QColor("#9c9c9c")
ACCENT_COLOR = QColor("#3f8cff")
MARK_COLOR = QColor("#ff3b5c")
SUGGESTION_COLOR = QColor("#ffc53d")
SUCCESS_COLOR = QColor("#4cc38a")
_DISABLED_ICON_SIZE = 80
_DISABLED_ICON_OPACITY = 0.3


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setPalette(_create_palette())
    style_sheet = get_resource_path("style.qss").read_text()
    application.setStyleSheet(style_sheet.replace("ICONS", get_resource_path("icons").as_posix()))
    application.setWindowIcon(load_icon("texterase"))


@cache
def load_icon(name: str) -> QIcon:
    icon = QIcon(str(get_resource_path(f"icons/{name}.svg")))
    # On a dark background, the disabled pixmap that Qt generates is barely distinguishable from the normal one.
    disabled_pixmap = QPixmap(_DISABLED_ICON_SIZE, _DISABLED_ICON_SIZE)
    disabled_pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(disabled_pixmap) as painter:
        painter.setOpacity(_DISABLED_ICON_OPACITY)
        icon.paint(painter, disabled_pixmap.rect())
    icon.addPixmap(disabled_pixmap, QIcon.Mode.Disabled)
    return icon


def _create_palette() -> QPalette:
    palette = QPalette(QColor("#383838"), QColor("#282828"))
    roles = QPalette.ColorRole
    for role in roles.Text, roles.WindowText, roles.ButtonText, roles.ToolTipText:
        palette.setColor(role, TEXT_COLOR)
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#707070"))
    palette.setColor(roles.Base, QColor("#1f1f1f"))
    palette.setColor(roles.Highlight, ACCENT_COLOR)
    palette.setColor(roles.Accent, ACCENT_COLOR)
    palette.setColor(roles.PlaceholderText, MUTED_COLOR)
    palette.setColor(roles.HighlightedText, QColor("white"))
    return palette
