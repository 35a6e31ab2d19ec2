"""Background loading, erasing and scanning."""
