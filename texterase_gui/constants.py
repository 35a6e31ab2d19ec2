"""Option values, limits and file suffixes. This module has no imports, so argument parsing can use it cheaply."""

ENGINES = ("mtrnet", "window")
FINISHES = ("private", "detail", "solid")
KINDS = ("phone", "email", "url", "plate", "qr", "text")
METADATA_LEVELS = ("share", "archive", "none")

# Limits on a mark, in pixels.
MAX_GROWTH = 200
MAX_COORDINATE = 1_000_000
MAX_WIDTH = 20_000

# The first suffix of each format is its default.
EXPORT_FORMAT_SUFFIXES = {
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "png": (".png",),
    "tiff": (".tif", ".tiff"),
    "webp": (".webp",),
    "avif": (".avif",),
}
READABLE_SUFFIXES = (
    *(suffix for suffixes in EXPORT_FORMAT_SUFFIXES.values() for suffix in suffixes),
    *(".heic", ".heif", ".hif", ".mpo", ".bmp", ".gif"),
)
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".iiq", ".nef"),
    *(".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw", ".x3f"),
)
