"""The leak benchmark: whether a trained classifier can read erased digits."""
