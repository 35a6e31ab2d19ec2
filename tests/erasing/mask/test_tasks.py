from texterase_gui import Mark
from texterase_gui.erasing.mask.tasks import plan_tasks


def test_distant_mark_does_not_change_task():
    mark, distant_mark = Mark.box(0, 0, 100, 20), Mark.box(3000, 3000, 100, 20)
    assert plan_tasks([mark])[0] in plan_tasks([mark, distant_mark])
