"""The editor settings that persist between runs."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic_core import PydanticUseDefault
from PySide6.QtCore import QSettings

from texterase_gui.constants import ENGINES, KINDS

MAX_RECENT_PATHS = 10
_SETTINGS_KEY = "preferences"


class Preferences(BaseModel):
    """The field names are stored keys: do not rename them. An invalid value resets only its own field."""

    geometry: str = ""  # `QWidget.saveGeometry`, in Base64
    recent: list[str] = []  # the most recently opened path is first
    tool: Literal["brush", "box", "polygon", "band", "subtract", "select", "word"] = "brush"
    size: int = Field(default=36, ge=2, le=600)  # of the brush, in screen pixels
    engine: str = Field(default=ENGINES[0], pattern=f"^({'|'.join(ENGINES)})$")
    finish: Literal["private", "solid"] = "private"  # never `detail`, which is unsafe for sensitive text
    kinds: list[Annotated[str, Field(pattern=f"^({'|'.join(KINDS)})$")]] = ["phone"]

    @field_validator("*", mode="wrap")
    @classmethod
    def _use_default_if_invalid(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValidationError as error:
            raise PydanticUseDefault from error

    @classmethod
    def load(cls) -> Self:
        try:
            return cls.model_validate_json(str(_open_settings().value(_SETTINGS_KEY, "{}")))
        except ValidationError:
            return cls()

    def save(self) -> None:
        _open_settings().setValue(_SETTINGS_KEY, self.model_dump_json())

    def add_recent_path(self, path: Path) -> None:
        resolved_path = str(path.resolve())
        if resolved_path.isprintable():  # a path that is not valid Unicode cannot be serialized
            other_paths = [other for other in self.recent if other != resolved_path]
            self.recent = [resolved_path, *other_paths][:MAX_RECENT_PATHS]
            self.save()


def _open_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "texterase", "texterase")
