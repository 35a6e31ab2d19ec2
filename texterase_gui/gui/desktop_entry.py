"""The Linux desktop entry, which adds the editor to the application menu and the "Open with" lists."""

import re
import sys
from pathlib import Path

import platformdirs

from texterase_gui.paths import get_resource_path
from texterase_gui.utils.atomic_write import write_file_atomically


def install_desktop_entry() -> Path:
    # The Desktop Entry Specification escapes twice: once for the quoted argument, once for the value.
    escaped_executable = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    template = get_resource_path("texterase.desktop").read_text()
    entry = template.format(python=escaped_executable, icon=get_resource_path("icons/texterase.svg"))
    entry_path = platformdirs.user_data_path() / "applications" / "texterase.desktop"
    write_file_atomically(entry_path, entry.encode())
    return entry_path
