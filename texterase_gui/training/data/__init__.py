"""Datasets, augmentation and random number generation."""
