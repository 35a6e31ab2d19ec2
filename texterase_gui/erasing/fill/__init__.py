"""Computing the pixels that replace the text."""
