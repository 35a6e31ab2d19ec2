"""The tools, engines, finishes and detection kinds that the user can choose. Each key is also an action name."""

from collections.abc import Mapping
from typing import NamedTuple


class ToolChoice(NamedTuple):
    label: str
    shortcut: str


class SettingsChoice(NamedTuple):
    label: str
    field_values: Mapping[str, str | bool]  # keyed by `EraseSettings` field name


TOOL_CHOICES = {
    "brush": ToolChoice("Brush", "B"),
    "box": ToolChoice("Box", "M"),
    "polygon": ToolChoice("Polygon", "L"),
    "band": ToolChoice("Curved band", "P"),
    "word": ToolChoice("Word", "W"),
    "subtract": ToolChoice("Subtract", "E"),
    "select": ToolChoice("Select and edit", "V"),
}
ENGINE_CHOICES = {
    "mtrnet": SettingsChoice("MTRNet", {"engine": "mtrnet", "whole_image": False}),
    "whole_image": SettingsChoice("MTRNet, whole image", {"engine": "mtrnet", "whole_image": True}),
    "window": SettingsChoice("Sliding window", {"engine": "window", "whole_image": False}),
}
FINISH_CHOICES = {
    "private": SettingsChoice("Private", {"finish": "private"}),
    "detail": SettingsChoice("Detail (not for secrets)", {"finish": "detail"}),
    "solid": SettingsChoice("Solid", {"finish": "solid"}),
}
KIND_LABELS = {
    "phone": "Phone number",
    "email": "E-mail address",
    "url": "Web address",
    "plate": "Number plate",
    "qr": "QR code",
    "text": "Text",
}
