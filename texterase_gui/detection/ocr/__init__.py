"""Text detection and recognition with PP-OCR."""
