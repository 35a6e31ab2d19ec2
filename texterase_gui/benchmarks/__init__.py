"""Benchmarks of quality, privacy and speed. Each `measure_*` function yields the lines of a report."""
