import subprocess

import pytest
from PIL import Image

from tests.photo.exiftool_tags import find_sensitive_tags, get_tag_value
from tests.scenes import make_sign_photo, read_exiftool_tags
from texterase_gui import erase, export, open_photo
from texterase_gui.photo.metadata import Metadata
from texterase_gui.photo.profiles import DISPLAY_P3, make_profile

FILE_TYPES_BY_SUFFIX = {".jpg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".webp": "WEBP", ".avif": "AVIF"}
SHARE_LEVEL_TAGS = {
    "Model": "Z6",
    "Artist": "Zoë",
    "Copyright": "© Zoë",
    "ExposureTime": 0.004,
    "ExposureCompensation": -0.7,
    "DateTimeOriginal": "2026:05:04 03:02:01",
}


@pytest.fixture(scope="module")
def camera_result(tmp_path_factory):
    """The erase result of an unrotated 320x240 JPEG whose thumbnail, caption, comment and trailer hold the number."""
    directory = tmp_path_factory.mktemp("camera")
    path, thumbnail_path = directory / "a.jpg", directory / "thumbnail.jpg"
    photo, _, mark = make_sign_photo(size=(320, 240), noise=2)
    Image.fromarray(photo.pixels).save(path, dpi=(300, 300), icc_profile=make_profile(DISPLAY_P3, None))
    Image.fromarray(photo.pixels).resize((160, 120)).save(thumbnail_path)
    tag_arguments = [
        f"-ThumbnailImage<={thumbnail_path}",
        "-Orientation#=1",
        "-GPSLatitude=51.5",
        "-GPSLatitudeRef=N",
        "-Model=Z6",
        "-Artist=Zoë",
        "-Copyright=© Zoë",
        "-SerialNumber=123",
        "-ExposureTime=1/250",
        "-ExposureCompensation=-0.7",
        "-DateTimeOriginal=2026:05:04 03:02:01",
        "-XMP:Description=Call 555-0142",
        "-XMP:Subject=street",
        "-Comment=555-0142",
    ]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *tag_arguments, path], check=True)
    path.write_bytes(path.read_bytes() + b"trailing 555-0142")
    assert find_sensitive_tags(read_exiftool_tags(path))
    return erase(open_photo(path), [mark])


@pytest.mark.parametrize("suffix", FILE_TYPES_BY_SUFFIX)
@pytest.mark.parametrize("level", ["share", "archive", "none"])
def test_export_writes_only_metadata_allowed_at_level(camera_result, tmp_path, suffix, level):
    path = export(camera_result, tmp_path / f"a{suffix}", metadata=level)
    tags, is_archive = read_exiftool_tags(path), level == "archive"
    assert FILE_TYPES_BY_SUFFIX[suffix] in tags["File:FileType"].upper()
    assert not find_sensitive_tags(tags)
    assert get_tag_value(tags, "RedMatrixColumn") is not None
    archive_values = get_tag_value(tags, "GPSLatitude"), get_tag_value(tags, "Subject")
    assert archive_values == ((51.5, "street") if is_archive else (None, None))
    assert b"555-0142" not in path.read_bytes()
    assert get_tag_value(tags, "Description") == ("Call" if is_archive else None)
    share_values = {name: get_tag_value(tags, name) for name in SHARE_LEVEL_TAGS}
    assert share_values == (dict.fromkeys(SHARE_LEVEL_TAGS) if level == "none" else SHARE_LEVEL_TAGS)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_export_by_default_removes_gps_and_preserves_dpi(camera_result, tmp_path, suffix):
    path = export(camera_result, tmp_path / f"a{suffix}")
    assert not any("GPS" in key for key in read_exiftool_tags(path))
    with Image.open(path) as image:
        assert [round(float(dpi)) for dpi in image.info["dpi"]] == [300, 300]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_iptc_text_is_decoded_in_either_encoding(encoding):
    metadata = Metadata.from_blocks(Image.Exif(), b"", {(2, 116): "© Renée Müller".encode(encoding)})
    assert metadata.texts == {"rights": ("© Renée Müller",)}
