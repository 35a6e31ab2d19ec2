"""Loads the trained networks and runs them on NumPy images of any size."""
