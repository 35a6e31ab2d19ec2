"""Detects and removes text effects that extend beyond the grown mark: glows and soft shadows."""
