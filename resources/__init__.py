"""Icons, the style sheet, the desktop entry and the sample photo."""
