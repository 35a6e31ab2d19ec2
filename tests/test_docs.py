"""The examples in the documentation run, its links resolve, and a wheel of the project is complete."""

import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copy, copytree, ignore_patterns

import pytest

from texterase_gui.paths import get_sample_path

PROJECT_DIRECTORY = Path(__file__).parents[1]
PAGES = [
    PROJECT_DIRECTORY / "README.md",
    PROJECT_DIRECTORY / "weights/README.md",
    *sorted((PROJECT_DIRECTORY / "docs").glob("*.md")),
]
# Each source directory, mapped to its path inside a wheel.
WHEEL_DIRECTORIES = {
    "texterase_gui": "texterase_gui",
    "resources": "texterase_gui/resources",
    "weights": "texterase_gui/weights",
}


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def run_python(code, working_directory):
    """Run `code` in a new interpreter, and return its stripped stdout."""
    process = subprocess.run([sys.executable, "-c", code], cwd=working_directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if extract_code_blocks(page, "sh")], ids=lambda page: page.name
)
def test_documented_examples_succeed(page, run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shoot").mkdir()
    for destination in "photo.jpg", "shoot/a.jpg":
        copy(get_sample_path(), destination)
    for command_line in "".join(extract_code_blocks(page, "sh")).splitlines():
        exit_code, _, stderr = run_cli(*shlex.split(command_line)[1:])
        assert exit_code == 0, command_line
        assert "unerased" not in stderr, command_line
    for code in extract_code_blocks(page, "python"):
        exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target_path = page.parent / target if target else page
        assert target_path.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target_path.read_text(encoding="utf-8").lower()


def test_wheel_contains_all_package_files_and_resolves_bundled_weights(tmp_path):
    ignore = ignore_patterns(".*", "build", "runs", "*.egg-info", "__pycache__")
    source_directory = copytree(PROJECT_DIRECTORY, tmp_path / "source", ignore=ignore)
    install_directory = tmp_path / "site-packages"
    run_python("from setuptools.build_meta import build_wheel; build_wheel('..')", source_directory)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(install_directory)

    expected_paths = [
        install_directory / wheel_directory / path.relative_to(source_directory / name)
        for name, wheel_directory in WHEEL_DIRECTORIES.items()
        for path in (source_directory / name).rglob("*.*")
    ]
    assert [path for path in expected_paths if not path.exists()] == []

    code = "from texterase_gui.paths import get_bundled_weights_path; print(get_bundled_weights_path('window'))"
    weights_path = Path(run_python(code, install_directory))
    assert weights_path.resolve() == (install_directory / "texterase_gui/weights/window.safetensors").resolve()
