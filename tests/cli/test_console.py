from tests.cli.helpers import TEXT_BOX


def test_cli_escapes_control_characters_in_file_names(run_cli, tmp_path):
    path = tmp_path / "a\x1b[2J.jpg"
    path.touch()
    assert "a\\x1b[2J.jpg" in run_cli("erase", path, "--box", TEXT_BOX, "-o", tmp_path / "out")[2]
