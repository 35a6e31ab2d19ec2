"""Reading and writing marks files: labelme JSON, extended by a `texterase` object in the file and in each shape."""

import base64
import json
import math
import os
from collections.abc import Mapping
from copy import replace
from dataclasses import asdict
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from texterase_gui.constants import ENGINES, FINISHES, MAX_COORDINATE, MAX_GROWTH, MAX_WIDTH
from texterase_gui.errors import TexteraseError
from texterase_gui.marks.mark import Mark, Marks, Shape
from texterase_gui.utils.atomic_write import write_file_atomically

FORMAT_VERSION = 1
MAX_FILE_BYTES = 512 * 2**20  # labelme embeds the photo in the file by default
MAX_SHAPE_COUNT = 20_000
MAX_POINT_COUNT = 20_000
_DEFAULT_LINE_WIDTH = 10  # the width at which labelme rasterizes lines and points
_LABELME_SHAPE_TYPES = {
    Shape.BOX: "rectangle",
    Shape.POLYGON: "polygon",
    Shape.BRUSH: "linestrip",
    Shape.BAND: "linestrip",
    Shape.BITMAP: "mask",
}
_MIN_POINT_COUNTS = {"oriented_rectangle": 3, "rectangle": 2, "circle": 2, "mask": 2}
_Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE, allow_inf_nan=False)]


# The field names of these models are the JSON keys: renaming one changes the file format.
class _ShapeExtension(BaseModel):
    width: float = Field(default=_DEFAULT_LINE_WIDTH, gt=0, le=MAX_WIDTH)
    curved: bool = False
    smooth: list[int] = []
    subtract: bool = False
    engine: str = Field(default=ENGINES[0], pattern=f"^({'|'.join(ENGINES)})$")
    whole_image: bool = False
    finish: str = Field(default=FINISHES[0], pattern=f"^({'|'.join(FINISHES)})$")
    growth: int | None = Field(default=None, ge=0, le=MAX_GROWTH)
    attempt: int = Field(default=0, ge=0, le=10**6)


class _LabelmeShape(BaseModel, coerce_numbers_to_str=True):
    label: str | None = None
    points: list[tuple[_Coordinate, _Coordinate]] = Field(max_length=MAX_POINT_COUNT, fail_fast=True)
    shape_type: (
        Literal["polygon", "rectangle", "oriented_rectangle", "circle", "line", "linestrip", "point", "points", "mask"]
        | None
    ) = None
    mask: str | None = None
    texterase: _ShapeExtension = _ShapeExtension()


class _FileExtension(BaseModel, extra="allow"):
    version: int = FORMAT_VERSION


class _LabelmeFile(BaseModel):
    shapes: list[_LabelmeShape] = Field(max_length=MAX_SHAPE_COUNT, fail_fast=True)
    width: int | None = Field(None, alias="imageWidth")
    height: int | None = Field(None, alias="imageHeight")
    texterase: _FileExtension = _FileExtension()


def load_marks(path: str | os.PathLike[str]) -> Marks:
    """Read a marks file. Every shape becomes a mark, regardless of its label."""
    return read_marks_file(Path(path))[0]


def save_marks(marks: Marks, path: str | os.PathLike[str], photo: str | os.PathLike[str] = "") -> None:
    """Write a marks file. `photo` is labelme's `imagePath`, which is relative to the directory of `path`."""
    write_marks_file(marks, Path(path), os.fspath(photo), {})


def read_marks_file(path: Path) -> tuple[Marks, dict[str, Any]]:
    """Return the marks, and the fields other than `version` of the top-level `texterase` object."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
        content = _LabelmeFile.model_validate(json.loads(path.read_bytes()))
        if content.texterase.version > FORMAT_VERSION:
            raise ValueError("it was written by a newer texterase")
        # labelme also skips a shape that has no points.
        marks = tuple(_parse_shape(shape, index) for index, shape in enumerate(content.shapes) if shape.points)
    except OSError as error:
        raise TexteraseError(f"{path}: cannot be read ({error.strerror or error}).") from error
    except ValidationError as error:
        raise TexteraseError(f"{path}: not a usable marks file ({_format_validation_error(error)}).") from error
    except RecursionError as error:
        raise TexteraseError(f"{path}: not a usable marks file (its nesting exceeds the recursion limit).") from error
    except (ValueError, Image.DecompressionBombError) as error:
        raise TexteraseError(f"{path}: not a usable marks file ({error}).") from error
    size = (content.width, content.height) if content.width and content.height else None
    return Marks(marks, size, path), content.texterase.model_extra or {}


def write_marks_file(marks: Marks, path: Path, photo_path: str, extra_fields: Mapping[str, object]) -> None:
    """Write `marks`, with `extra_fields` in the top-level `texterase` object."""
    width, height = marks.size or (None, None)
    content = {
        "version": "5.5.0",
        "flags": {},
        "shapes": [_serialize_mark(mark) for mark in marks],
        "imagePath": photo_path,
        "imageData": None,
        "imageWidth": width,
        "imageHeight": height,
        "texterase": {"version": FORMAT_VERSION, **extra_fields},
    }
    write_file_atomically(path, json.dumps(content).encode())


def _format_validation_error(error: ValidationError) -> str:
    first_error = error.errors()[0]
    if not first_error["loc"]:
        return "it is not a JSON object"
    return f"{'.'.join(map(str, first_error['loc']))}: {first_error['msg']}"


def _parse_shape(shape: _LabelmeShape, shape_index: int) -> Mark:
    shape_type, points, extension = shape.shape_type or "polygon", tuple(shape.points), shape.texterase
    min_point_count = _MIN_POINT_COUNTS.get(shape_type, 2 if extension.curved else 1)
    if len(points) < min_point_count:
        raise ValueError(f"shapes.{shape_index}: a {shape_type} needs at least {min_point_count} points")
    if shape.shape_type is None and len(points) < 3:  # two points could be a line or a rectangle
        raise ValueError(f"shapes.{shape_index}: a shape needs a shape_type, or at least 3 points")
    match shape_type:
        case "polygon" if len(points) < 3:  # labelme saves these, and draws them as a line or a point
            mark = Mark(Shape.BRUSH, points, extension.width)
        case "mask":
            with Image.open(BytesIO(base64.b64decode(shape.mask or "")), formats=["PNG"]) as image:
                mark = Mark.from_mask(np.asarray(image.convert("L")) > 0, int(points[0][0]), int(points[0][1]))
        case "circle":
            mark = Mark(Shape.BRUSH, points[:1], min(MAX_WIDTH, max(1, 2 * math.dist(*points[:2]))))
        case "rectangle" if len(points) == 2:
            mark = Mark(Shape.BOX, points)
        case "line" | "linestrip" | "point" | "points":
            mark = Mark(Shape.BAND if extension.curved else Shape.BRUSH, points, extension.width)
        case _:
            mark = Mark(Shape.POLYGON, points, smooth=frozenset(extension.smooth) & frozenset(range(len(points))))
    return replace(mark, label=shape.label or "text", **extension.model_dump(exclude={"width", "curved", "smooth"}))


def _serialize_mark(mark: Mark) -> dict[str, object]:
    extension = _ShapeExtension.model_construct(
        width=float(mark.width or _DEFAULT_LINE_WIDTH),
        curved=mark.shape is Shape.BAND,
        smooth=sorted(mark.smooth),
        subtract=mark.subtract,
        attempt=mark.attempt,
        **asdict(mark.settings),
    )
    points, encoded_mask = [[float(x), float(y)] for x, y in mark.points], None
    if mark.shape is Shape.BITMAP:
        points[1] = [points[1][0] - 1, points[1][1] - 1]  # labelme's bottom right corner is inclusive
        buffer = BytesIO()
        Image.fromarray(mark.mask).save(buffer, "PNG")
        encoded_mask = base64.b64encode(buffer.getvalue()).decode()
    return {
        "label": mark.label,
        "points": points,
        "group_id": None,
        "description": "",
        "shape_type": _LABELME_SHAPE_TYPES[mark.shape],
        "flags": {},
        "mask": encoded_mask,
        "texterase": extension.model_dump(exclude_defaults=True),
    }
