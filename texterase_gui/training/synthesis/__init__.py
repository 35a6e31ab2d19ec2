"""Synthetic text on real and synthetic backgrounds."""
