"""Restoring edges, patterns and grain to a smooth fill."""
