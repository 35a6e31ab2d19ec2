"""The editor's document model: edit history, scan results and saved marks. It does not import Qt."""
