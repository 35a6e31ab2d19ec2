"""Standard streams whose write errors, such as a pipe that `head` closed, do not abort a batch."""

import errno
import os
from collections.abc import Callable
from io import TextIOWrapper
from typing import Any, TextIO

_CLOSED_PIPE_ERRNOS = {errno.EPIPE, errno.EINVAL}  # Windows reports EINVAL


class FailSafeStream:
    """A proxy for `stream` that discards all output after the first write error."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream  # None if the descriptor was closed at startup, and under pythonw
        self.error: OSError | None = None  # excludes a closed pipe, whose reader needs no more output
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for file names that the stream cannot encode

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._call_stream(lambda stream: stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._call_stream(lambda stream: stream.flush())

    def _call_stream(self, operation: Callable[[TextIO], object]) -> None:
        if self._stream is None:
            return
        try:
            operation(self._stream)
        except OSError as error:
            if error.errno not in _CLOSED_PIPE_ERRNOS:
                self.error = error
            # Redirect the descriptor itself, because the interpreter flushes the buffer again on exit.
            with open(os.devnull, "wb") as null_file:
                os.dup2(null_file.fileno(), self._stream.fileno())
