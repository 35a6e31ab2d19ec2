from copy import replace

from hypothesis import given

from tests.marks.strategies import SQUARE_POLYGON, mark_strategy
from texterase_gui.marks.erase_settings import EraseSettings


def test_new_mark_has_default_settings():
    assert SQUARE_POLYGON.settings == EraseSettings("mtrnet", False, "private", None) == EraseSettings()


@given(mark_strategy)
def test_apply_settings_replaces_only_settings_fields(mark):
    settings = EraseSettings(engine="window", whole_image=True, finish="solid", growth=7)
    result = mark.apply_settings(settings)
    assert result == replace(mark, engine="window", whole_image=True, finish="solid", growth=7)
    assert result.settings == settings
