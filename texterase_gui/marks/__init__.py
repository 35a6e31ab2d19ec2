"""Marks: geometry, erase settings, rasterization, editing and serialization."""
