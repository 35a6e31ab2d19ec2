from texterase_gui.exporting.output_paths import OutputPaths


def test_output_paths_resolve_name_collisions(tmp_path):
    source_paths = [tmp_path / name for name in ("x/a.heic", "x/a.JPG", "y/a.jpg", "x/a.png", "x/b.png")]

    def get_output_names(file_format):
        output_paths = OutputPaths(tmp_path, source_paths, file_format)
        return [output_paths.get_candidate_paths(source_path)[0].name for source_path in source_paths]

    assert get_output_names(None) == ["a.heic.jpg", "a.JPG", "a-2.jpg", "a.png", "b.png"]
    assert len({name.casefold() for name in get_output_names("webp")}) == 5
