"""The decisions of install.py, with its commands recorded instead of run, and the files that it reads."""

import ast
import re
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import install

PYPROJECT = tomllib.loads((install.PROJECT_DIRECTORY / "pyproject.toml").read_text(encoding="utf-8"))
LOCK_TEXT = (install.PROJECT_DIRECTORY / "requirements.lock").read_text(encoding="utf-8")


@pytest.fixture
def commands(monkeypatch):
    """The commands passed to `install.run_command`, each as a list of strings."""
    recorded = []
    monkeypatch.setattr(install, "run_command", lambda *command, **_: recorded.append(list(map(str, command))))
    return recorded


@pytest.fixture
def run_installer(commands, monkeypatch):
    """Run `install.py --only` in the given state, and return its commands."""

    def run_main(*arguments, venv_version=install.PYTHON_VERSION, uv_version=install.UV_VERSION):
        def read_command_output(_executable, option, *_):
            return f"uv {uv_version} (target)" if option == "--version" else venv_version

        monkeypatch.setattr(install, "read_command_output", read_command_output)
        monkeypatch.setattr(install, "find_missing_system_packages", lambda include_dev: [])
        monkeypatch.setattr(sys, "argv", ["install.py", "--only", *arguments])
        assert install.main() == 0
        return commands

    return run_main


def test_installer_parses_on_python_3_8():
    ast.parse((install.PROJECT_DIRECTORY / "install.py").read_text(encoding="utf-8"), feature_version=(3, 8))


def test_python_version_file_matches_requires_python():
    assert re.fullmatch(r"3\.\d+", install.PYTHON_VERSION)
    assert PYPROJECT["project"]["requires-python"] == f">={install.PYTHON_VERSION}"


def test_lock_file_pins_every_declared_dependency():
    pins = [Requirement(line) for line in LOCK_TEXT.splitlines() if not line.startswith("#")]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    for requirement in map(Requirement, PYPROJECT["project"]["dependencies"] + PYPROJECT["dependency-groups"]["dev"]):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_lock_file_contains_no_index_address():
    assert not re.search(r"://|index-url|find-links", LOCK_TEXT)


def test_installer_reuses_current_uv_and_venv(run_installer):
    (command,) = run_installer()
    assert command[1:3] == ["pip", "install"]
    assert "requirements.lock" in command


@pytest.mark.parametrize(("arguments", "expected"), [((), False), (("--test",), True)])
def test_installer_adds_dev_group_only_for_tests(run_installer, arguments, expected):
    assert ("dev" in run_installer(*arguments)[-1]) == expected


@pytest.mark.parametrize("venv_version", ["", "3.11", "3.15"])
def test_installer_replaces_missing_or_mismatched_venv(run_installer, venv_version):
    venv_command, _ = run_installer(venv_version=venv_version)
    assert {"venv", "--clear", str(install.VENV_DIRECTORY)} <= set(venv_command)


def test_installer_replaces_outdated_uv(run_installer):
    _, pip_command, _ = run_installer(uv_version="0.1.0")
    assert pip_command[-1] == f"uv=={install.UV_VERSION}"


@pytest.mark.parametrize(("minor_version", "expected"), [(11, "3.14"), (14, "/custom/python"), (15, "3.14")])
def test_create_venv_uses_running_interpreter_only_if_version_matches(commands, monkeypatch, minor_version, expected):
    version_info = SimpleNamespace(major=3, minor=minor_version)
    monkeypatch.setattr(install, "sys", SimpleNamespace(version_info=version_info, executable="/custom/python"))
    monkeypatch.setattr(install, "PYTHON_VERSION", "3.14")
    install.create_venv()
    (command,) = commands
    assert command[command.index("--python") + 1] == expected


def test_get_python_version_queries_venv_interpreter(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    assert install.get_python_version(tmp_path) == f"{sys.version_info.major}.{sys.version_info.minor}"
    install.get_executable(tmp_path, "python").unlink()
    assert install.get_python_version(tmp_path) == ""


@pytest.mark.parametrize(("include_dev", "dev_packages"), [(False, []), (True, ["libimage-exiftool-perl"])])
def test_find_missing_system_packages_lists_only_absent_ones(monkeypatch, tmp_path, include_dev, dev_packages):
    monkeypatch.setattr(install.ctypes.util, "find_library", lambda library: library != "EGL")
    monkeypatch.setattr(install.shutil, "which", lambda _: None)
    monkeypatch.setattr(install, "is_uv_installed", lambda: True)
    monkeypatch.setattr(install, "FONT_DIRECTORY", tmp_path)
    assert install.find_missing_system_packages(include_dev) == ["libegl1", "fonts-dejavu-core", *dev_packages]


def test_install_system_packages_prints_apt_command_without_root(commands, monkeypatch):
    monkeypatch.setattr(install.shutil, "which", lambda name: name)
    monkeypatch.setattr(install.os, "geteuid", lambda: 1000, raising=False)
    with pytest.raises(SystemExit, match="sudo apt-get install libegl1 libgl1"):
        install.install_system_packages(["libegl1", "libgl1"])
    assert commands == []


def test_run_command_exits_with_error_message_on_failure():
    with pytest.raises(SystemExit, match="Cannot install"):
        install.run_command(sys.executable, "-c", "raise SystemExit(2)", error_message="Cannot install.")
