"""One training sample."""

from typing import NamedTuple

from texterase_gui.utils.image_ops import Array


class Sample(NamedTuple):
    """An 8-bit RGB image with and without its text, and the boolean masks that label it."""

    pixels: Array
    ground_truth: Array  # `pixels` without the text
    grown_mask: Array  # `drawn_mask` after dilation
    drawn_mask: Array  # the mark as a user would draw it
    stroke_mask: Array
    word_mask: Array
    valid_mask: Array  # false on words outside the size range that the window network must erase
    word_valid_mask: Array  # false on words whose size is ambiguous between two pyramid levels
