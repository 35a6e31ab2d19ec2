"""`texterase [PHOTO|DIRECTORY ...]`"""

import sys
from argparse import Namespace


def run_edit_command(arguments: Namespace) -> int:
    if arguments.add_to_menu:
        from texterase_gui.gui.desktop_entry import install_desktop_entry

        print(install_desktop_entry())
        return 0
    if sys.platform == "win32":
        import onnxruntime  # noqa: F401 (its DLLs fail to load after Qt's)
    from texterase_gui.gui.application import run_editor

    return run_editor(arguments.input_paths)
