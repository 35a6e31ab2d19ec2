"""The action definitions, and the menus and commands that use them."""
