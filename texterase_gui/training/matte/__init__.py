"""Samples and losses for the matting network."""
