def extract_matches(matcher, text):
    """Return the substrings of `text` that `matcher` matches."""
    return [text[start:end] for start, end in matcher(text)]
