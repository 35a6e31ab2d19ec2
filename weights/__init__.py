"""The trained weights. README.md is their model card."""
