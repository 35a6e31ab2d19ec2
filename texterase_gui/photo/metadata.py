"""The metadata allow-list. Only these values pass from a source to an export, and each is parsed and reserialized."""

import struct
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import replace
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

type Tags = Mapping[int, Any]

MAX_TEXT_LENGTH = 2000  # IPTC's limit for a caption, and too short to hold an encoded image
_MAX_VALUE_COUNT = 4  # in a numeric tag
_CAMERA_TAGS = (Base.Make, Base.Model, Base.Artist, Base.Copyright)
_CAPTURE_TIME_TAGS = (Base.DateTimeOriginal, Base.OffsetTimeOriginal, Base.SubsecTimeOriginal, Base.DateTimeDigitized)
_EXPOSURE_TAGS = (
    *_CAPTURE_TIME_TAGS,
    *(Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.ExposureProgram, Base.ExposureBiasValue),
    *(Base.MeteringMode, Base.Flash, Base.FocalLength, Base.FocalLengthIn35mmFilm, Base.LensMake, Base.LensModel),
)
_GPS_TAGS = (
    *(GPS.GPSVersionID, GPS.GPSLatitudeRef, GPS.GPSLatitude, GPS.GPSLongitudeRef, GPS.GPSLongitude),
    *(GPS.GPSAltitudeRef, GPS.GPSAltitude, GPS.GPSTimeStamp, GPS.GPSDateStamp, GPS.GPSMapDatum),
    *(GPS.GPSImgDirectionRef, GPS.GPSImgDirection),
)


class _TextField(NamedTuple):
    xmp_container: str
    iptc_dataset: int  # in record 2
    label: str  # for messages


# The keys are Dublin Core property names.
_TEXT_FIELDS = {
    "creator": _TextField("Seq", 80, "Artist"),
    "rights": _TextField("Alt", 116, "Copyright"),
    "title": _TextField("Alt", 5, "Title"),
    "description": _TextField("Alt", 120, "Caption"),
    "subject": _TextField("Bag", 25, "Keywords"),
}
# The fields that people write, as opposed to cameras. The EXIF tags Artist and Copyright have the same labels.
AUTHORED_FIELD_LABELS = frozenset(spec.label for spec in _TEXT_FIELDS.values())
_SHARE_LEVEL_TEXT_FIELDS = ("creator", "rights")
_RDF, _DC = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://purl.org/dc/elements/1.1/"
for _prefix, _uri in ("rdf", _RDF), ("dc", _DC), ("x", "adobe:ns:meta/"):
    ElementTree.register_namespace(_prefix, _uri)
# Pillow warns about other programs' nonconforming tags. The filter is permanent, because `warnings.catch_warnings`
# swaps process-wide state and photos are opened on several threads.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


@dataclass(frozen=True)
class Metadata:
    camera: Tags = field(default_factory=dict)
    exposure: Tags = field(default_factory=dict)
    gps: Tags = field(default_factory=dict)
    texts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by Dublin Core property name
    dpi: tuple[float, float] | None = None

    @classmethod
    def from_blocks(cls, exif: Image.Exif, xmp: bytes, iptc: Mapping[tuple[int, int], Any]) -> Self:
        """Extract the allowed values. For a text field, XMP overrides EXIF, which overrides IPTC."""
        texts = {name: _parse_iptc_texts(iptc.get((2, spec.iptc_dataset))) for name, spec in _TEXT_FIELDS.items()}
        if caption := _sanitize_text(_filter_tags(exif, [Base.ImageDescription]).get(Base.ImageDescription, "")):
            texts["description"] = (caption,)
        texts |= _parse_xmp_texts(xmp)
        return cls(
            camera=_filter_tags(exif, _CAMERA_TAGS),
            exposure=_filter_tags(read_ifd(exif, IFD.Exif), _EXPOSURE_TAGS),
            gps=_filter_tags(read_ifd(exif, IFD.GPSInfo), _GPS_TAGS),
            texts={name: values for name, values in texts.items() if values},
        )

    def filter_by_level(self, level: str) -> Metadata:
        """Return the values that are exported at `level`, which is one of `METADATA_LEVELS`."""
        if level == "share":
            texts = {name: values for name, values in self.texts.items() if name in _SHARE_LEVEL_TEXT_FIELDS}
            return replace(self, gps={}, texts=texts)
        return self if level == "archive" else Metadata()

    def list_dropped_items(self, level: str) -> list[str]:
        """Return user-facing labels for the values that `filter_by_level(level)` removes."""
        retained = self.filter_by_level(level)
        conditions = {
            "GPS position": GPS.GPSLatitude in self.gps and not retained.gps,
            "captions and keywords": bool(self.texts.keys() - {*retained.texts, *_SHARE_LEVEL_TEXT_FIELDS}),
            "date, camera, artist and copyright": level == "none" and bool(self.camera or self.exposure or self.texts),
        }
        return [label for label, is_dropped in conditions.items() if is_dropped]

    def map_texts(self, function: Callable[[str, str], str]) -> Metadata:
        """Return a copy with each text, other than timestamps, replaced by `function(field_label, text)`.

        An empty result removes the value.
        """
        texts = {
            name: tuple(filter(None, (function(_TEXT_FIELDS[name].label, value) for value in values)))
            for name, values in self.texts.items()
        }
        return replace(
            self,
            camera=_map_text_tags(self.camera, Base, function),
            exposure=_map_text_tags(self.exposure, Base, function),
            gps=_map_text_tags(self.gps, GPS, function),
            texts={name: values for name, values in texts.items() if values},
        )

    def list_texts(self) -> list[tuple[str, str]]:
        """Return the field label and the text of every value that `map_texts` visits."""
        items = []

        def record_text(label: str, text: str) -> str:
            items.append((label, text))
            return text

        self.map_texts(record_text)
        return items

    def build_exif(self) -> Image.Exif:
        exif = Image.Exif()
        exif.update(self.camera)
        if captions := self.texts.get("description"):
            exif[Base.ImageDescription] = captions[0].encode()
        if self.exposure:
            exif[IFD.Exif] = {Base.ExifVersion: b"0232", **self.exposure}
        if self.gps:
            exif[IFD.GPSInfo] = {GPS.GPSVersionID: bytes((2, 3, 0, 0)), **self.gps}
        return exif

    def build_xmp(self) -> bytes:
        if not self.texts:
            return b""
        root = ElementTree.Element("{adobe:ns:meta/}xmpmeta")
        rdf = ElementTree.SubElement(root, f"{{{_RDF}}}RDF")
        description = ElementTree.SubElement(rdf, f"{{{_RDF}}}Description", {f"{{{_RDF}}}about": ""})
        for name, values in self.texts.items():
            container_type = _TEXT_FIELDS[name].xmp_container
            property_element = ElementTree.SubElement(description, f"{{{_DC}}}{name}")
            container = ElementTree.SubElement(property_element, f"{{{_RDF}}}{container_type}")
            is_localized = container_type == "Alt"
            attributes = {"xml:lang": "x-default"} if is_localized else {}
            for value in values[:1] if is_localized else values:
                ElementTree.SubElement(container, f"{{{_RDF}}}li", attributes).text = value
        return ElementTree.tostring(root, encoding="unicode").encode()


def parse_exif(data: bytes) -> Image.Exif:
    """Parse `data`, ignoring errors: corrupt EXIF is common, and must not prevent a photo from opening."""
    exif = Image.Exif()
    with suppress(SyntaxError, struct.error, OSError, ValueError):
        exif.load(data)
    return exif


def read_ifd(exif: Image.Exif, ifd_tag: int) -> Tags:
    """Return the tags of a sub-IFD, or no tags if it is missing or corrupt."""
    with suppress(struct.error, OSError, ValueError, TypeError, KeyError):
        return exif.get_ifd(ifd_tag)
    return {}


def _filter_tags(tags: Tags, allowed_tags: Iterable[int]) -> dict[int, Any]:
    """Return the `allowed_tags` whose values are serializable, and are text or at most `_MAX_VALUE_COUNT` numbers."""
    retained: dict[int, Any] = {}
    for tag in allowed_tags:
        value = tags.get(tag)
        if isinstance(value, str):
            if text := value.split("\0")[0].strip()[:MAX_TEXT_LENGTH]:
                # Pillow decodes text as Latin-1 but encodes only ASCII. Passing the bytes preserves UTF-8.
                retained[tag] = text if text.isascii() else text.encode("latin-1")
        else:
            items = value if isinstance(value, tuple | bytes) else (value,)
            # `item == item` is false for NaN.
            if 0 < len(items) <= _MAX_VALUE_COUNT and all(isinstance(item, Real) and item == item for item in items):
                retained[tag] = value
    return {tag: value for tag, value in retained.items() if _is_serializable(tag, value)}


def _map_text_tags(tags: Tags, tag_names: type[Base | GPS], function: Callable[[str, str], str]) -> Tags:
    mapped_tags = dict(tags)
    for tag, value in tags.items():
        if isinstance(value, str | bytes) and tag not in {*_CAPTURE_TIME_TAGS, GPS.GPSDateStamp}:
            text = _decode_text(value)
            mapped_text = function(tag_names(tag).name, text)
            if not mapped_text:
                del mapped_tags[tag]
            elif mapped_text != text:
                mapped_tags[tag] = mapped_text if mapped_text.isascii() else mapped_text.encode()
    return mapped_tags


def _is_serializable(tag: int, value: object) -> bool:
    exif = Image.Exif()
    exif[IFD.GPSInfo if tag in _GPS_TAGS else IFD.Exif] = {tag: value}
    try:
        exif.tobytes()
    except struct.error, TypeError, ValueError, AttributeError:  # the type of `value` is wrong for `tag`
        return False
    return True


def _decode_text(value: str | bytes) -> str:
    """Decode bytes as UTF-8 or, if they are invalid, as Windows-1252, which older EXIF and IPTC writers use."""
    if isinstance(value, str):
        return value
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", errors="replace")


def _sanitize_text(value: object) -> str:
    """Decode `value`, remove control characters other than newline, and truncate it to `MAX_TEXT_LENGTH`."""
    text = _decode_text(value) if isinstance(value, bytes) else str(value)
    characters = (char for char in text if char.isprintable() or (char.isspace() and char >= " ") or char == "\n")
    return "".join(characters).strip()[:MAX_TEXT_LENGTH]


def _parse_iptc_texts(dataset: bytes | list[bytes] | None) -> tuple[str, ...]:
    return tuple(_sanitize_text(value) for value in (dataset if isinstance(dataset, list) else [dataset]) if value)


def _parse_xmp_texts(xmp: bytes) -> dict[str, tuple[str, ...]]:
    try:
        root = ElementTree.fromstring(xmp.strip(b"\0 \r\n"))
    except ElementTree.ParseError:
        return {}
    texts = {
        name: [_sanitize_text(item.text or "") for item in root.iterfind(f".//{{{_DC}}}{name}//{{{_RDF}}}li")]
        for name in _TEXT_FIELDS
    }
    return {name: tuple(filter(None, values)) for name, values in texts.items() if any(values)}
