"""The save file format. Its keys are derived from a model's field names, so a rename must fail here."""

import hashlib
import json
import os
import re

import pytest

from texterase_gui import Mark, TexteraseError
from texterase_gui.documents.marks_store import MarksStore, SavedDocument
from texterase_gui.documents.state import DocumentState, MarkEntry
from texterase_gui.utils.rect import Rect

ENTRIES = MarkEntry(Mark.box(10, 10, 30, 20), False), MarkEntry(Mark.box(50, 50, 30, 20), True)
PHONE_MARK = Mark.polygon([(10, 10), (90.5, 10), (90.5, 30), (10, 30)], "phone")


def make_saved_document(is_reviewed=True, is_exported=False):
    state = DocumentState(
        ENTRIES, frozenset({Rect(5, 6, 7, 8), Rect(1, 2, 3, 4)}), is_reviewed, frozenset({PHONE_MARK})
    )
    return SavedDocument(state, (400, 200), (1234, 5678), is_exported)


@pytest.mark.parametrize(("is_reviewed", "is_exported"), [(True, False), (False, True)])
def test_save_writes_version_1_keys_and_load_reads_them(tmp_path, is_reviewed, is_exported):
    store, photo_path = MarksStore(tmp_path), tmp_path / "a.png"
    saved = make_saved_document(is_reviewed, is_exported)
    store.save(photo_path, saved)
    assert json.loads(store.get_save_path(photo_path).read_text())["texterase"] == {
        "version": 1,
        "stamp": [1234, 5678],
        "erased": [1],
        "answered": [[1, 2, 3, 4], [5, 6, 7, 8]],
        "accepted": [{"label": "phone", "points": [[10, 10], [90.5, 10], [90.5, 30], [10, 30]]}],
        "reviewed": is_reviewed,
        "exported": is_exported,
    }
    assert store.load(photo_path) == saved


@pytest.mark.parametrize(("offset", "expected_accepted_marks"), [(0, {PHONE_MARK}), (20, set())])
def test_load_without_accepted_key_keeps_only_dismissed_bounds(tmp_path, offset, expected_accepted_marks):
    store, photo_path, dismissed_rect = MarksStore(tmp_path), tmp_path / "a.png", Rect(200, 100, 300, 120)
    entries = (MarkEntry(PHONE_MARK.translate(offset, 0), True),)
    state = DocumentState(entries, frozenset({PHONE_MARK.bounds, dismissed_rect}))
    store.save(photo_path, SavedDocument(state, (400, 200), (1, 2), False))
    content = json.loads(store.get_save_path(photo_path).read_text())
    del content["texterase"]["accepted"]
    store.get_save_path(photo_path).write_text(json.dumps(content))
    loaded_state = store.load(photo_path).state
    assert loaded_state.dismissed_bounds == {dismissed_rect}
    assert loaded_state.accepted_marks == expected_accepted_marks


def test_save_file_name_is_hash_of_resolved_photo_path(tmp_path):
    digest = hashlib.sha256(os.fsencode((tmp_path / "a.png").resolve())).hexdigest()
    assert MarksStore(tmp_path).get_save_path(tmp_path / "x/../a.png") == tmp_path / f"{digest[:32]}.json"


def test_load_backs_up_corrupt_save_file(tmp_path):
    store, photo_path = MarksStore(tmp_path), tmp_path / "a.png"
    store.get_save_path(photo_path).write_text("{")
    with pytest.raises(TexteraseError, match=r"a\.png: its saved marks could not be read"):
        store.load(photo_path)
    (backup_path,) = tmp_path.iterdir()
    assert re.fullmatch(r"[0-9a-f]{32}\.\d+\.set-aside\.json", backup_path.name)
    assert backup_path.read_text() == "{"
