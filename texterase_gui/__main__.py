"""The entry point of `python -m texterase_gui`."""

from texterase_gui.cli import main

raise SystemExit(main())
