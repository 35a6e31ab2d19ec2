"""Word detection with the window engine."""
