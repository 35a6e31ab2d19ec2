import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    """Redirect the XDG directories, so that no test reads or changes the user's marks, settings or trash."""
    home_directory = tmp_path_factory.mktemp("home")
    for variable in "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME":
        monkeypatch.setenv(variable, str(home_directory))
    return home_directory


@pytest.fixture
def shared_directory():
    """The directory of development data. The test is skipped if it does not exist."""
    directory = Path(__file__).parents[2] / "shared"
    if not (directory / "eval").is_dir():
        pytest.skip("the development data is not in ../shared")
    return directory


@pytest.fixture
def run_cli(capsys):
    """A function that runs the command line in this process, and returns its exit code, stdout and stderr."""
    from texterase_gui.cli import main

    def run_command(*arguments):
        try:
            exit_code = main([str(argument) for argument in arguments])
        except SystemExit as system_exit:
            exit_code = system_exit.code
        return exit_code, *capsys.readouterr()

    return run_command
