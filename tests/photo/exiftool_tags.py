"""Queries on the `group:name` dictionary that `read_exiftool_tags` returns."""

# A tag whose group or name contains one of these can hold a copy of the erased text, or identify the camera.
_SENSITIVE_KEYWORDS = (
    *("Thumbnail", "Preview", "MakerNote", "MPImage", "GainMap", "Depth", "EmbeddedVideo"),
    *("MotionPhoto", "Layer", "Trailer", "ImageData", "Comment", "Serial"),
)


def find_sensitive_tags(tags):
    return [
        key
        for key in tags
        if any(keyword in key for keyword in _SENSITIVE_KEYWORDS) and "BitDepth" not in key and "PixelDepth" not in key
    ]


def get_tag_value(tags, name):
    """Return the value of the first tag called `name` in any group, or None."""
    return next((value for key, value in tags.items() if key.endswith(f":{name}")), None)
