"""Opening and exporting photos in the editor."""
