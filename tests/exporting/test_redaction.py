"""Erased text in metadata. The results have no patches, because redaction reads only the source and the marks."""

from copy import replace

import cv2
import pytest
from PIL import Image
from PIL.ExifTags import Base

from tests.scenes import make_background, make_box_mark, make_sign_photo, read_exiftool_tags, save_sign_photo
from texterase_gui import Mark, Photo, Result, export
from texterase_gui.benchmarks.drawing import draw_text, render_text
from texterase_gui.exporting import redaction
from texterase_gui.marks.raster import convert_mask_to_marks
from texterase_gui.photo.metadata import Metadata
from texterase_gui.utils.progress import ignore_progress

COPYRIGHT = "© Zoë, example.org, (202) 555 0142"
REDACTED_COPYRIGHT = "© Zoë, example.org"


def redact_copyright(photo, marks):
    photo = replace(photo, metadata=Metadata(texts={"rights": (COPYRIGHT,)}))
    metadata, notes = redaction.redact_metadata(Result(photo, tuple(marks), ()), "share", ignore_progress)
    return metadata.texts["rights"][0], notes


def test_export_removes_erased_number_from_every_field_and_logs_field_names(tmp_path, caplog):
    photo, _, mark = make_sign_photo()
    metadata = Metadata(
        camera={Base.Copyright: COPYRIGHT.encode(), Base.Artist: "555.0142", Base.Make: "Nikon"},
        exposure={Base.LensModel: "50 mm, return to 5550142"},
        texts={"title": ("555 0142",), "description": ("Call +1 202 555 0142 now",), "subject": ("5550142", "sign")},
    )
    path = export(Result(replace(photo, metadata=metadata), (mark,), ()), tmp_path / "a.jpg", metadata="archive")
    tags = read_exiftool_tags(path)
    assert b"0142" not in path.read_bytes()
    assert (tags["EXIF:Copyright"], tags["EXIF:Make"]) == (REDACTED_COPYRIGHT, "Nikon")
    assert (tags["XMP:Description"], tags["XMP:Subject"]) == ("Call now", "sign")
    assert "metadata: Artist, Caption, Copyright, Keywords, LensModel, Title." in caplog.text
    assert "0142" not in caplog.text


def test_cli_find_removes_number_from_copyright(run_cli, tmp_path, caplog):
    exif = Image.Exif()
    exif[Base.Copyright] = "Example Studio 2025550142"
    save_sign_photo(tmp_path / "a.jpg", exif=exif)
    _, _, stderr = run_cli("erase", tmp_path / "a.jpg", "--find", "phone", "-o", tmp_path / "b.jpg")
    assert read_exiftool_tags(tmp_path / "b.jpg")["EXIF:Copyright"] == "Example Studio"
    assert "metadata: Copyright" in stderr + caplog.text


@pytest.mark.parametrize("text_height", [12, 250])
def test_redaction_recognizes_text_of_any_size(text_height):
    photo, _, mark = make_sign_photo(height=text_height, size=(2400, 600))
    assert redact_copyright(photo, [mark])[0] == REDACTED_COPYRIGHT


def test_redaction_recognizes_text_under_stroke_mask():
    photo, background, _ = make_sign_photo()
    assert redact_copyright(photo, convert_mask_to_marks((photo.pixels != background).any(2)))[0] == REDACTED_COPYRIGHT


def test_redaction_decodes_erased_qr_code():
    pixels, code = make_background(), cv2.QRCodeEncoder.create().encode("tel:+12025550142")
    pixels[20:170, 20:170] = cv2.resize(code, (150, 150), interpolation=cv2.INTER_NEAREST)[..., None]
    assert redact_copyright(Photo(pixels), [Mark.box(20, 20, 150, 150)])[0] == REDACTED_COPYRIGHT


def test_redaction_preserves_text_that_was_not_erased():
    pixels = make_background()
    draw_text(pixels, render_text("555-0142", 30), 90, 60)
    mark = make_box_mark(draw_text(pixels, render_text("FOR SALE", 30), 90, 105))
    assert redact_copyright(Photo(pixels), [mark]) == (COPYRIGHT, [])


def test_redaction_removes_all_contact_details_if_erased_text_is_illegible():
    photo, _, mark = make_sign_photo()
    copyright_text, notes = redact_copyright(Photo(cv2.GaussianBlur(photo.pixels, (0, 0), 12)), [mark])
    assert copyright_text == "© Zoë"
    assert "could not be recognised" in notes[0]


def test_redaction_skips_ocr_for_camera_written_metadata(monkeypatch):
    photo, _, mark = make_sign_photo()
    metadata = Metadata({Base.Model: "NIKON Z 6"}, {Base.DateTimeOriginal: "2026:05:04 03:02:01"})
    monkeypatch.delattr(redaction, "recognize_erased_text")
    result = Result(replace(photo, metadata=metadata), (mark,), ())
    assert redaction.redact_metadata(result, "archive", ignore_progress) == (metadata, [])
