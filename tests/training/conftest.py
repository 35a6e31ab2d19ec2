import pytest
from PIL import Image, ImageFont

from tests.scenes import make_background, make_sign_photo
from texterase_gui import Marks, save_marks
from texterase_gui.training.data.datasets import load_backgrounds, load_labeled_photos
from texterase_gui.training.sampler import Sampler
from texterase_gui.training.synthesis.generator import SampleGenerator
from texterase_gui.training.synthesis.text_renderer import TextRenderer


@pytest.fixture(scope="session")
def dataset_directory(tmp_path_factory):
    """A minimal training set: two backgrounds in `photos/`, one font in `fonts/` and one photo in `labeled/`."""
    directory = tmp_path_factory.mktemp("dataset")
    for name in "photos", "fonts", "labeled/images", "labeled/strokes":
        (directory / name).mkdir(parents=True)
    for noise in 2, 12:
        Image.fromarray(make_background(300, 200, noise)).save(directory / "photos" / f"{noise}.jpg")
    (directory / "fonts" / "default.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    photo, ground_truth, mark = make_sign_photo()
    Image.fromarray(photo.pixels).save(directory / "labeled/images/a.png")
    Image.fromarray((photo.pixels != ground_truth).any(2)).save(directory / "labeled/strokes/a.png")
    save_marks(Marks((mark,)), directory / "labeled/marks/a.json")
    return directory


@pytest.fixture(scope="session")
def sampler(dataset_directory):
    generator = SampleGenerator(
        load_backgrounds(dataset_directory / "photos"),
        load_labeled_photos(dataset_directory / "labeled", mask_guided=True),
        TextRenderer(dataset_directory / "fonts"),
        sample_size=128,
        mask_guided=True,
    )
    return Sampler(generator, seed=0)
