"""The arguments, errors and progress reporting of `erase`."""

import pytest

from texterase_gui import Cancelled, Mark, Marks, TexteraseError, erase

from .scenes import make_sign_photo


def test_erase_rejects_mark_outside_photo():
    photo, _, mark = make_sign_photo()
    with pytest.raises(TexteraseError, match="mark 2 lies wholly outside"):
        erase(photo, [mark, Mark.box(400, 0, 10, 10)])


def test_erase_rejects_marks_for_different_photo_size():
    photo, _, mark = make_sign_photo()
    with pytest.raises(TexteraseError, match="200x400 pixels, and this one is 400x200"):
        erase(photo, Marks((mark,), (200, 400)))


def test_erase_requires_marks_for_mtrnet():
    photo, _, _ = make_sign_photo()
    with pytest.raises(TexteraseError, match="needs marks"):
        erase(photo)


def test_erase_reports_monotonic_progress_up_to_one():
    photo, _, mark = make_sign_photo()
    fractions = []
    erase(photo, [mark, Mark.box(5, 5, 40, 12)], progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_progress_callback_cancels_erase():
    photo, _, mark = make_sign_photo()

    def cancel_erase(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        erase(photo, [mark], progress=cancel_erase)
