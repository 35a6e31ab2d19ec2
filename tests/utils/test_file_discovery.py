from texterase_gui.utils.file_discovery import list_photos


def test_list_photos_sorts_in_case_insensitive_natural_order(tmp_path):
    expected_names = ["img.jpg", "IMG2.jpg", "img9.png", "Img10.jpg", "street.jpg"]
    for name in expected_names:
        (tmp_path / name).touch()
    assert [path.name for path in list_photos(tmp_path)] == expected_names


def test_list_photos_omits_hidden_files_and_paired_raw_files(tmp_path):
    for name in ".hidden.jpg", "notes.txt", "a.jpg", "a.NEF", "b.nef":
        (tmp_path / name).touch()
    assert [path.name for path in list_photos(tmp_path)] == ["a.jpg", "b.nef"]
