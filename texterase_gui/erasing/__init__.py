"""Converts marks to patches. `api`, `patch` and `mask` can be imported without importing torch."""
