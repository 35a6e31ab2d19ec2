#!/usr/bin/env python3
"""Install texterase into .venv beside this file, then open the editor on the sample photo or run the tests."""

# This script runs on the user's python3, so it keeps to the syntax and standard library of Python 3.8, uv's minimum.
from __future__ import annotations

import argparse
import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT_DIRECTORY = Path(__file__).resolve().parent
VENV_DIRECTORY = PROJECT_DIRECTORY / ".venv"
# uv has its own environment, because it must exist before .venv does and outlive a replacement of .venv.
UV_DIRECTORY = PROJECT_DIRECTORY / ".uv"
UV_VERSION = "0.14.1"
PYTHON_VERSION = (PROJECT_DIRECTORY / ".python-version").read_text(encoding="utf-8").strip()
FONT_DIRECTORY = Path("/usr/share/fonts")
# Each pytest-xdist worker loads torch, Qt and the OCR models, so memory limits their number.
MAX_TEST_WORKERS = 4
# The shared libraries that Qt loads, mapped to their Debian packages.
QT_LIBRARY_PACKAGES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "xkbcommon": "libxkbcommon0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-image": "libxcb-image0",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-randr": "libxcb-randr0",
    "xcb-render-util": "libxcb-render-util0",
    "xcb-shape": "libxcb-shape0",
    "xcb-xkb": "libxcb-xkb1",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true", help="run the tests instead of opening the editor")
    parser.add_argument("--only", action="store_true", help="install, and run nothing")
    arguments = parser.parse_args()
    if sys.platform == "linux":
        install_system_packages(find_missing_system_packages(include_dev=arguments.test))
    if not is_uv_installed():
        install_uv()
    if get_python_version(VENV_DIRECTORY) != PYTHON_VERSION:
        create_venv()
    install_python_packages(include_dev=arguments.test)
    if arguments.only:
        return 0
    return run_tests() if arguments.test else run_editor()


def find_missing_system_packages(include_dev: bool) -> list[str]:
    """Return the names of the Debian packages whose files are absent."""
    packages = [package for library, package in QT_LIBRARY_PACKAGES.items() if not ctypes.util.find_library(library)]
    if not any(FONT_DIRECTORY.rglob("*.[ot]tf")):
        packages.append("fonts-dejavu-core")
    # Debian packages ensurepip separately from Python, and only install_uv() needs it.
    if not importlib.util.find_spec("ensurepip") and not is_uv_installed():
        packages.append("python3-venv")
    if include_dev and not shutil.which("exiftool"):
        packages.append("libimage-exiftool-perl")
    return packages


def install_system_packages(packages: list[str]) -> None:
    """Install `packages` with apt-get, or exit with the command to run if that is not possible."""
    if not packages:
        return
    if not shutil.which("apt-get") or os.geteuid() != 0:
        sys.exit(
            "System packages are missing. Install them, or your distribution's equivalents, and run install.py again:"
            f"\n\n    sudo apt-get install {' '.join(packages)}\n"
        )
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run_command("apt-get", "update", error_message="Cannot update the apt package lists.")
    run_command(
        *("apt-get", "install", "--yes", "--no-install-recommends", *packages),
        error_message=f"Cannot install the system packages {', '.join(packages)}.",
    )


def is_uv_installed() -> bool:
    return read_command_output(get_executable(UV_DIRECTORY, "uv"), "--version").split()[:2] == ["uv", UV_VERSION]


def install_uv() -> None:
    print(f"Installing uv {UV_VERSION} into {UV_DIRECTORY.name}.", flush=True)
    run_command(sys.executable, "-m", "venv", "--clear", UV_DIRECTORY, error_message=f"Cannot create {UV_DIRECTORY}.")
    run_command(
        *(get_executable(UV_DIRECTORY, "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
        *("--only-binary", ":all:", f"uv=={UV_VERSION}"),
        error_message=f"Cannot install uv {UV_VERSION} with pip. Check the network connection.",
    )


def get_python_version(venv_directory: Path) -> str:
    """Return "major.minor" for the interpreter in `venv_directory`, or "" if it is missing or does not start."""
    code = "import sys; print(*sys.version_info[:2], sep='.')"
    return read_command_output(get_executable(venv_directory, "python"), "-c", code)


def create_venv() -> None:
    """Create or replace .venv. uv downloads PYTHON_VERSION only if it finds no installed interpreter."""
    print(f"Setting up {VENV_DIRECTORY.name}; the first installation takes a few minutes.", flush=True)
    # The running interpreter may be outside PATH, where uv does not search.
    is_required_version = f"{sys.version_info.major}.{sys.version_info.minor}" == PYTHON_VERSION
    python_request = sys.executable if is_required_version else PYTHON_VERSION
    run_command(
        *(get_executable(UV_DIRECTORY, "uv"), "venv", "--quiet", "--clear", "--python", python_request, VENV_DIRECTORY),
        error_message=f"Cannot create {VENV_DIRECTORY} with Python {PYTHON_VERSION}. "
        f"If uv cannot download that version, install it and run install.py again.",
    )


def install_python_packages(include_dev: bool) -> None:
    """Install the project in editable mode, with its dependencies at the versions in requirements.lock."""
    run_command(
        *(get_executable(UV_DIRECTORY, "uv"), "pip", "install", "--python", VENV_DIRECTORY),
        *("--constraints", "requirements.lock", "--requirements", "-"),
        *(("--group", "dev") if include_dev else ()),
        # uv rebuilds a project named on the command line on every run, which needs the network. It rebuilds one
        # named in a requirements file only after pyproject.toml changes.
        stdin_text="--editable .",
        error_message=f"Cannot install the Python packages into {VENV_DIRECTORY}.",
    )


def run_tests() -> int:
    python = get_executable(VENV_DIRECTORY, "python")
    xdist_options = ["--numprocesses=auto", f"--maxprocesses={MAX_TEST_WORKERS}", "--dist=worksteal"]
    # With torch's default of one thread per core in every worker, the OpenMP threads spin against each other.
    environment = {"OMP_NUM_THREADS": "1", **os.environ}
    return subprocess.call([python, "-m", "pytest", *xdist_options], cwd=PROJECT_DIRECTORY, env=environment)


def run_editor() -> int:
    python = get_executable(VENV_DIRECTORY, "python")
    return subprocess.call([python, "-m", "texterase_gui", PROJECT_DIRECTORY / "resources" / "sample.jpg"])


def get_executable(venv_directory: Path, name: str) -> Path:
    return venv_directory / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def read_command_output(*command: str | Path) -> str:
    """Return the stripped stdout of `command`, or "" if it cannot start or exits with a non-zero status."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def run_command(*command: str | Path, error_message: str, stdin_text: str | None = None) -> None:
    """Run `command` in PROJECT_DIRECTORY, and exit with `error_message` if its status is non-zero."""
    if subprocess.run(command, cwd=PROJECT_DIRECTORY, input=stdin_text, text=True).returncode != 0:
        sys.exit(error_message)


if __name__ == "__main__":
    sys.exit(main())
