from PIL import Image


def test_only_current_photo_and_neighbors_are_loaded(launch_editor, tmp_path):
    for number in range(2000):
        Image.new("RGB", (8, 8)).save(tmp_path / f"{number}.png")
    editor = launch_editor(tmp_path)
    editor.press_keys("Right " * 20)
    editor.wait_until_idle()
    loaded_names = [str(document) for document in editor.controller.collection.documents if document.photo]
    assert loaded_names == ["19.png", "20.png", "21.png"]
