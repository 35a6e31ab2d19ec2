"""Decoding photos with their orientation and color space, and encoding them with allow-listed metadata only."""
