import pytest

from tests.scenes import save_sign_photo


@pytest.fixture
def photo_path(tmp_path):
    """The path of a 400x200 photo of a phone number."""
    path = tmp_path / "a.png"
    save_sign_photo(path)
    return path
