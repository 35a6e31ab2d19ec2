"""The image view and the tools that edit marks on it."""
