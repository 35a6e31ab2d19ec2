import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "deferred_modules"),
    [
        ("texterase_gui.cli", {"numpy", "cv2", "torch", "PySide6"}),
        ("texterase_gui.gui.application", {"torch", "rapidocr"}),
        ("texterase_gui.cli.erase", {"PySide6", "rapidocr"}),
    ],
)
def test_import_does_not_load_deferred_modules(module, deferred_modules):
    process = subprocess.run(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], capture_output=True, text=True, check=True
    )
    assert not deferred_modules & set(process.stdout.split())
