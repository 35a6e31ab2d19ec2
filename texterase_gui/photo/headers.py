"""Format-specific header parsing, for the properties that the decoder does not report."""

import os
import re
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, BinaryIO

import pillow_heif
from PIL import Image, IptcImagePlugin, JpegImagePlugin
from PIL.ExifTags import IFD, Base, Interop

from texterase_gui.photo.formats import MAX_PIXELS
from texterase_gui.photo.metadata import parse_exif, read_ifd
from texterase_gui.photo.photo import JpegSettings
from texterase_gui.photo.profiles import ADOBE_RGB, ADOBE_RGB_GAMMA, SRGB, Chromaticities

_PHOTOSHOP_LAYERS_TAG = 37724
_PHOTOSHOP_THUMBNAIL_RESOURCE = 1036
_TIFF_JPEG_COMPRESSIONS = {6, 7}
_PNG_SRGB_GAMMA = 45_455  # 100,000 / 2.2, which encoders write in gAMA to mean sRGB
# The label of each type of embedded content, and the XMP substrings that indicate it.
_XMP_MARKERS = {
    "gain map": (b"hdrgm:", b"HDRGainMap", b"GainMap"),
    "depth map": (b"GDepth:", b'"Depth"'),
    "a copy of the original": (b"GImage:",),
    "video": (b"MotionPhoto", b"MicroVideo"),
    "thumbnail": (b"xmpGImg:", b"xapGImg:"),
}
_HEIF_CONTENT_LABELS = {"thumbnails": "thumbnail", "depth_images": "depth map", "aux": "gain map"}
_HEIF_BRAND_LABELS = {b"tmap": "gain map", b"avis": "further pages or frames"}
# The file type box of an MP4 or QuickTime video. Some phones append one to a JPEG without declaring it in XMP.
_VIDEO_SIGNATURE = re.compile(rb"ftyp(?:mp4[12]|iso[m2-6]|avc1|qt  )")
_MPF_ENTRIES_TAG = 0xB002

# Pillow's JPEG header parser warns above this limit (89 MP by default), and raises above twice the limit.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@dataclass
class Header:
    """A file's properties, populated first by the decoder and then by the `read_*_header` function of its format."""

    exif: Image.Exif = field(default_factory=Image.Exif)
    xmp: bytes = b""
    iptc: dict[tuple[int, int], Any] = field(default_factory=dict)
    profile: bytes | None = None
    cicp: tuple[int, int] | None = None  # the code points of the primaries and the transfer function
    gamma: float | None = None
    chromaticities: Chromaticities = SRGB
    dpi: tuple[float, float] | None = None
    orientation: int = 1
    is_lossless: bool = True
    page_count: int = 1
    jpeg_settings: JpegSettings | None = None
    dropped_content: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def list_dropped_content(self) -> tuple[str, ...]:
        """Return the sorted labels of `dropped_content`, and of the content that EXIF and XMP indicate."""
        presence = {label: any(marker in self.xmp for marker in markers) for label, markers in _XMP_MARKERS.items()}
        presence["thumbnail"] |= bool(read_ifd(self.exif, IFD.IFD1)) and self.page_count == 1
        presence["maker note"] = Base.MakerNote in read_ifd(self.exif, IFD.Exif)
        presence["further pages or frames"] = self.page_count > 1
        presence["editing history and other XMP"] = bool(self.xmp)
        return tuple(sorted(self.dropped_content | {label for label, is_present in presence.items() if is_present}))


def read_jpeg_header(file: BinaryIO, header: Header) -> None:
    image = JpegImagePlugin.JpegImageFile(file)
    header.is_lossless = False
    header.jpeg_settings = _get_jpeg_settings(image)
    if read_ifd(header.exif, IFD.Interop).get(Interop.InteropIndex) == "R03":  # how cameras specify Adobe RGB
        header.chromaticities, header.gamma = ADOBE_RGB, ADOBE_RGB_GAMMA
    with suppress(SyntaxError, OSError, IndexError):  # corrupt IPTC data must not prevent the photo from opening
        header.iptc = dict(IptcImagePlugin.getiptcinfo(image) or {})
    if "mp" in image.info:
        header.dropped_content |= _list_mpf_content(image)
    if _PHOTOSHOP_THUMBNAIL_RESOURCE in image.info.get("photoshop", {}):
        header.dropped_content.add("thumbnail")
    if "comment" in image.info:
        header.dropped_content.add("comments")
    file.seek(0)
    if _VIDEO_SIGNATURE.search(file.read()):
        header.dropped_content.add("video")


def _list_mpf_content(image: JpegImagePlugin.JpegImageFile) -> set[str]:
    """Return the labels of the secondary images in the Multi-Picture Format index."""
    try:
        entries = (image._getmp() or {})[_MPF_ENTRIES_TAG][1:]
    except SyntaxError, TypeError, LookupError:  # the index is corrupt, so the images may be of any type
        return {"further pictures"}
    return {"previews" if "Thumbnail" in entry["Attribute"]["MPType"] else "further pictures" for entry in entries}


def _get_jpeg_settings(image: JpegImagePlugin.JpegImageFile) -> JpegSettings:
    if image.mode == "CMYK":  # its quantization tables do not apply to RGB, so use a step of 1
        return JpegSettings(((1,) * 64,), subsampling=0, is_progressive=False)
    tables = [tuple(image.quantization[layer[3]]) for layer in image.layer]
    has_shared_chroma_table = tables[2:] == tables[1:2]
    # Pillow writes 4:4:4, 4:2:2 and 4:2:0, and reports any other subsampling as -1. Of those, 4:4:4 loses least.
    subsampling = max(0, JpegImagePlugin.get_sampling(image))
    return JpegSettings(
        tuple(tables[:2] if has_shared_chroma_table else tables), subsampling, "progressive" in image.info
    )


def read_png_header(file: BinaryIO, header: Header) -> None:
    chunks = _read_png_chunks(file)
    if b"cICP" in chunks:
        header.cicp, header.profile = (chunks[b"cICP"][0], chunks[b"cICP"][1]), None
    elif b"sRGB" not in chunks:
        (stored_gamma,) = struct.unpack(">I", chunks.get(b"gAMA", bytes(4)))
        header.gamma = 100_000 / stored_gamma if stored_gamma and abs(stored_gamma - _PNG_SRGB_GAMMA) > 500 else None
        if b"cHRM" in chunks:
            chromaticities = tuple(value / 100_000 for value in struct.unpack(">8I", chunks[b"cHRM"]))
            if all(chromaticities[:3]) and any(abs(a - b) > 0.002 for a, b in zip(chromaticities, SRGB, strict=True)):
                header.chromaticities = chromaticities
    if b"acTL" in chunks:
        header.page_count = int.from_bytes(chunks[b"acTL"][:4])
    if chunks.keys() & {b"tEXt", b"zTXt", b"iTXt"}:
        header.dropped_content.add("comments")


def _read_png_chunks(file: BinaryIO) -> dict[bytes, bytes]:
    """Return the data of each chunk before the first IDAT, by chunk type."""
    chunks: dict[bytes, bytes] = {}
    file.seek(8)
    while True:
        length, chunk_type = struct.unpack(">I4s", file.read(8))
        if chunk_type == b"IDAT":
            return chunks
        chunks[chunk_type] = file.read(length + 4)[:-4]  # without the CRC


def read_tiff_header(file: BinaryIO, header: Header) -> None:
    header.exif = read_tiff_tags(file)
    header.is_lossless = header.exif.get(Base.Compression) not in _TIFF_JPEG_COMPRESSIONS
    if _PHOTOSHOP_LAYERS_TAG in header.exif:
        header.dropped_content.add("Photoshop layers")
    if Base.ImageResources in header.exif:
        header.dropped_content.add("thumbnail")


def read_tiff_tags(file: BinaryIO) -> Image.Exif:
    """Return the tags of the first page. Sub-IFDs are read lazily, so `file` must stay open."""
    file_header = file.read(16)
    tags = Image.Exif()
    tags.endian = "<" if file_header[:2] == b"II" else ">"
    tags.bigtiff = 43 in file_header[2:4]
    (ifd_offset,) = struct.unpack_from(tags.endian + ("8xQ" if tags.bigtiff else "4xI"), file_header)
    tags.load_from_fp(file, ifd_offset)
    return tags


def read_webp_header(file: BinaryIO, header: Header) -> None:
    file.seek(12)
    while True:
        chunk_type, length = struct.unpack("<4sI", file.read(8))
        if chunk_type in {b"VP8 ", b"VP8L", b"ANMF"}:
            break
        file.seek(length + length % 2, os.SEEK_CUR)
    header.is_lossless = chunk_type == b"VP8L"


def read_heif_header(file: BinaryIO, header: Header) -> pillow_heif.HeifFile:
    """Read the header of a HEIC or AVIF file, and return the file, not yet decoded."""
    data = file.read()
    heif_file = pillow_heif.open_heif(BytesIO(data), convert_hdr_to_8bit=False)
    info = heif_file.info
    header.exif = parse_exif(info.get("exif") or b"")
    header.xmp = info.get("xmp") or b""
    header.profile = info.get("icc_profile")
    header.is_lossless = False
    header.orientation = 1  # the decoder applies the rotation
    header.page_count = len(heif_file)
    if nclx := info.get("nclx_profile"):
        header.cicp = nclx["color_primaries"], nclx["transfer_characteristics"]
    header.dropped_content |= {label for key, label in _HEIF_CONTENT_LABELS.items() if info.get(key)}
    brands = data[8 : int.from_bytes(data[:4])]  # the first box is the file type box
    header.dropped_content |= {label for brand, label in _HEIF_BRAND_LABELS.items() if brand in brands}
    return heif_file
