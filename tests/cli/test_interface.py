"""The documented commands, options, option values and measurement names, which renaming code must not change."""

import re

import pytest

EXPECTED_OPTIONS = {
    "erase": "-r --recursive -o --output --box --marks --mask --find --match --engine --finish --growth "
    "--whole-image --weights --format --quality --longest-side --srgb --metadata --for-posting --overwrite",
    "find": "-r --recursive --kinds --match -o --output --json --overwrite",
    "train": "--photos --fonts -o --output --labelled --engine --preset --minutes --steps --batch --seed --start "
    "--backbone --rate --adversarial --no-mask --threads",
    "measure": "-o --output --engine --finish --weights --samples --digits --reader-width --lama --resnet",
}
EXPECTED_CHOICES = {
    "erase": {
        "--engine": "mtrnet,window",
        "--finish": "private,detail,solid",
        "--format": "jpeg,png,tiff,webp,avif",
        "--metadata": "share,archive,none",
    },
    "find": {},
    "train": {"--engine": "mtrnet,window,sifter,matte,inpainter", "--preset": "compact,paper"},
    "measure": {"--engine": "mtrnet,window", "--finish": "private,detail,solid"},
}
EXPECTED_MEASUREMENTS = "quality, removal, sweep, grain, texture, overlay, tint, leak, identical, finding, speed"


@pytest.fixture
def get_help(run_cli, monkeypatch):
    """Return a function that returns a command's help text, without line wrapping or color."""
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.setenv("PYTHON_COLORS", "0")

    def get_command_help(*command):
        exit_code, stdout, _ = run_cli(*command, "--help")
        assert exit_code == 0
        return stdout

    return get_command_help


def parse_option_names(help_text):
    invocations = re.findall(r"^  (-.*?)(?:  |$)", help_text, re.MULTILINE)
    return {name for invocation in invocations for name in re.findall(r"(?<!\S)--?[a-z-]+", invocation)}


def test_top_level_help_lists_commands_and_editor_options(get_help):
    help_text = get_help()
    assert re.findall(r"`texterase (\w+)`", help_text) == ["erase", "find", "train", "measure"]
    assert parse_option_names(help_text) == {"-h", "--help", "--add-to-menu"}


@pytest.mark.parametrize("command", EXPECTED_OPTIONS)
def test_command_has_documented_options(get_help, command):
    assert parse_option_names(get_help(command)) == {"-h", "--help", *EXPECTED_OPTIONS[command].split()}


@pytest.mark.parametrize("command", EXPECTED_CHOICES)
def test_options_have_documented_choices(get_help, command):
    assert dict(re.findall(r"(--[a-z-]+) \{(.*?)\}", get_help(command))) == EXPECTED_CHOICES[command]


@pytest.mark.parametrize("command", ["erase", "find"])
def test_help_lists_documented_kinds(get_help, command):
    assert re.findall(r"any of ([\w,]+)", get_help(command)) == ["phone,email,url,plate,qr,text"]


def test_measure_lists_documented_measurement_names(run_cli, get_help, tmp_path):
    assert f"one of {EXPECTED_MEASUREMENTS};" in get_help("measure")
    assert f"one of {EXPECTED_MEASUREMENTS}." in run_cli("measure", tmp_path / "missing")[2]
