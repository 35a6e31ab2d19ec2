from PySide6.QtWidgets import QMenu


def test_menus_contain_every_action(editor):
    menu_actions = {action for menu in editor.window.findChildren(QMenu) for action in menu.actions()}
    assert set(editor.window.action_registry.values()) <= menu_actions
