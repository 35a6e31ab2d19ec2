"""The public exception types, and the recognition of allocation failures."""

import errno
import re

# torch, OpenCV, libvips, libheif and onnxruntime raise their generic exception types when an allocation fails.
_ALLOCATION_FAILURE_PATTERN = re.compile(
    r"(out of|not enough|insufficient) memory|(can't|cannot|failed to|unable to) allocate|memory allocation"
    r"|bad[_ ]alloc|can't start new thread",
    re.IGNORECASE,
)


class TexteraseError(Exception):
    """An error that the user can fix. The message names the file and the cause, and is displayed verbatim."""


class Cancelled(Exception):  # noqa: N818
    """Raised by a progress callback to cancel the job that called it."""


def is_allocation_failure(error: BaseException) -> bool:
    """Return whether `error`, or an exception that caused it, reports a failed memory allocation."""
    if error.__cause__ and is_allocation_failure(error.__cause__):
        return True
    match error:
        case MemoryError():
            return True
        case OSError(errno=int() as error_number):
            return error_number == errno.ENOMEM
        case TexteraseError():  # its message contains a file name, which could match the pattern
            return False
        case _:
            return bool(_ALLOCATION_FAILURE_PATTERN.search(str(error)))
