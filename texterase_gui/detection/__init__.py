"""Detection of phone numbers and other text. Only `ocr.models` loads the OCR models."""
