"""Samples and losses for the inpainting network."""
