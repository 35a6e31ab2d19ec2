"""The documented Python API."""

from dataclasses import fields
from inspect import signature

import pytest

import texterase_gui


def test_package_exports_documented_names():
    expected = (
        "Cancelled Mark Marks Photo Result Shape TexteraseError erase export find load_marks open_photo save_marks"
    )
    assert [getattr(texterase_gui, name).__name__ for name in texterase_gui.__all__] == expected.split()


def test_package_raises_attribute_error_for_unknown_name():
    assert not hasattr(texterase_gui, "unknown_name")


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (texterase_gui.open_photo, ["path"]),
        (texterase_gui.load_marks, ["path"]),
        (texterase_gui.save_marks, ["marks", "path", "photo"]),
        (texterase_gui.Mark.box, ["x", "y", "width", "height"]),
        (texterase_gui.Mark.polygon, ["points", "label"]),
    ],
)
def test_api_function_has_documented_parameter_names(function, expected):
    assert list(signature(function).parameters) == expected


def test_mark_field_names_and_order_are_stable():
    expected = "shape points width smooth bitmap subtract label engine whole_image finish growth attempt"
    assert [field.name for field in fields(texterase_gui.Mark)] == expected.split()
