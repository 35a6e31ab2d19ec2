"""Terminal output that does not corrupt an active progress bar."""

import sys

from tqdm import tqdm


def print_message(message: object) -> None:
    tqdm.write(_escape_control_characters(str(message)))


def print_error(message: object) -> None:
    tqdm.write(f"texterase: {_escape_control_characters(str(message))}", sys.stderr)


def _escape_control_characters(text: str) -> str:
    """Escape non-printable characters, so that a file name or recognized text cannot inject terminal sequences."""
    return "".join(
        character if character.isprintable() or character == "\N{IDEOGRAPHIC SPACE}" else ascii(character)[1:-1]
        for character in text
    )
